"""The names that players are shown by: no two alike, and none blank."""

import re
from collections.abc import Iterable
from itertools import chain, count

from disarm import skeleton_key
from google.protobuf.message import Message

from tablefold.api.v1 import event_pb2
from tablefold.engine.rules.wording import plain


def look_of(name: str) -> str:
    """Names that a reader could take for each other have the same, and a blank one has none."""
    return skeleton_key(name)


def unlike(name: str, others: Iterable[str]) -> str:
    """The name, with the lowest number after it that tells it from the others, if it needs one."""

    def looks(shown: str) -> set[str]:
        # A frontend drops what can't be printed, and our own texts write it out.
        return {look_of(shown), look_of(plain(shown))}

    taken = set().union(*map(looks, others))
    candidates = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in candidates if taken.isdisjoint(looks(each)))


def rename(fact: Message, names: dict[int, str]) -> None:
    """Put these seats' names into a fact of the referee's, for those that were stored."""
    match fact:
        case event_pb2.PlayerJoined(player=player) | event_pb2.PlayerLeft(player=player):
            player.name = names[player.seat]
        case event_pb2.PlayerTalked() | event_pb2.PlayerMuted():
            fact.name = names[fact.seat]
        case event_pb2.MatchStarted():
            for player in fact.players:
                player.name = names[player.seat]


def is_shown_as(given: str, shown: str) -> bool:
    """Whether a player who gave this name could be the one shown by that. A blank fits anyone."""
    return not look_of(given) or bool(re.fullmatch(rf"{re.escape(given)}( \(\d+\))?", shown))
