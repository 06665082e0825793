"""An event's facts as a line of plain English."""

import logging
from collections.abc import Sequence
from itertools import groupby

from google.protobuf.message import Message

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.match_pb2 import Origin, Outcome
from tablefold.api.v1.move_pb2 import RaceLost
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.rules.game import AnyGame, Names
from tablefold.engine.rules.wording import duration, listed, plain

log = logging.getLogger(__name__)

_WITHOUT_FACTS: dict[int, str] = {
    event_pb2.EVENT_KIND_CLAIM: "{who} makes a claim.",
    event_pb2.EVENT_KIND_VOID: "{who}'s move comes to nothing.",
    event_pb2.EVENT_KIND_TIMEOUT: "Time passes.",
}


def narrate(
    game: AnyGame,
    kind: int,
    seat: int,
    facts: Sequence[Message],
    names: Names,
    by_operator: bool = False,
) -> str:
    """It is given only what one viewer may see, so the text can't say more than their facts."""
    if REFEREE_FACTS.isdisjoint(map(type, facts)):
        sentences = _games_sentences(game, facts, names)
    else:
        sentences = []
        for is_referees, run in groupby(facts, lambda fact: type(fact) in REFEREE_FACTS):
            if is_referees:
                sentences += (_sentence(game, fact, names, by_operator) for fact in run)
            else:
                sentences += _games_sentences(game, list(run), names)
    if text := " ".join(filter(None, sentences)):
        return text if text.isprintable() else plain(text)
    who = names.get(seat, "The table")
    return _WITHOUT_FACTS.get(kind, "{who} acts.").format(who=who)


def _games_sentences(game: AnyGame, facts: Sequence[Message], names: Names) -> list[str]:
    try:
        return list(game.describe(facts, names)) if facts else []
    except Exception:
        # The event is decided, and its facts still say what happened.
        log.exception("%s failed to describe an event", game.id)
        return []


def _sentence(game: AnyGame, fact: Message, names: Names, by_operator: bool) -> str:
    remover = "The operator" if by_operator else "The host"
    match fact:
        case event_pb2.MatchCreated(match=info):
            seeded = ", with a chosen seed" if info.seeded else ""
            said = f"A match of {game.title} is set up for {info.settings.players} players{seeded}."
            return f"{said} {origin_in_words(info.origin)}" if info.HasField("origin") else said
        case event_pb2.PlayerJoined(player=player):
            return f"{player.name} takes seat {player.seat}."
        case event_pb2.PlayerLeft(player=player, removed=removed):
            return f"{remover} removes {player.name}." if removed else f"{player.name} leaves."
        case event_pb2.MatchStarted():
            return "The match starts."
        case event_pb2.PlayerResigned(seat=seat, out_of_time=True):
            return f"{names[seat]} forfeits."
        case event_pb2.PlayerResigned(seat=seat, removed=removed):
            return f"{remover} removes {names[seat]}." if removed else f"{names[seat]} resigns."
        case event_pb2.PlayerTalked():
            return f'{fact.name} says: "{fact.text}"'
        case event_pb2.PlayerMuted():
            return f"The host {'mutes' if fact.muted else 'unmutes'} {fact.name}."
        case event_pb2.StandInSeated(seat=seat):
            return f"A bot stands in for {names[seat]}."
        case event_pb2.PlayerReturned(seat=seat):
            return f"{names[seat]} is back, and takes over from the bot."
        case event_pb2.OutageEnded():
            length = duration((fact.until_micros - fact.from_micros) / 1e6)
            return f"No server could take a move for {length}, so the clocks stood still."
        case event_pb2.PromptExpired(seat=seat, bank_empty=True):
            return f"{names[seat]}'s time bank is empty."
        # Nobody is late for a timer of the table, and the game says what it brings.
        case event_pb2.PromptExpired(seat=seat) if seat:
            return f"Time runs out for {names[seat]}."
        case event_pb2.MatchPaused():
            return "The host pauses the match."
        case event_pb2.MatchResumed():
            return "The host resumes the match."
        case event_pb2.TokenReplaced():
            return f"The host gives seat {fact.seat} a new token."
        case event_pb2.ClaimDropped(result=result):
            why = result.refused.message or result.error.message or "It lost a race."
            return f"The claim comes to nothing. {why}"
        case RaceLost():
            winner = names.get(fact.winning_seat, "the table")
            return (
                f"{names[fact.seat]} loses the race to {winner} (event {fact.winning_seq})"
                f" by {fact.margin_micros / 1000:,.1f} ms."
            )
        case event_pb2.MatchEnded(outcome=outcome):
            return f"{outcome.text} {_winners(outcome, names)}".strip()
        case event_pb2.MatchClosed():
            return "The match is closed, and its secret revealed."
    return ""


def origin_in_words(origin: Origin) -> str:
    if not origin.parent_match_id:
        return f"Its position was given{', and its dice are loaded' if origin.loaded_dice else ''}."
    redealt = ", with what was hidden dealt again" if origin.redealt else ""
    parent = plain(origin.parent_match_id)
    return f"It is a fork of match {parent} at event {origin.cursor.seq}{redealt}."


def _winners(outcome: Outcome, names: Names) -> str:
    first = [names[standing.seat] for standing in outcome.standings if standing.rank == 1]
    if not first:
        return ""
    return f"{first[0]} wins." if len(first) == 1 else f"{listed(first)} share first place."
