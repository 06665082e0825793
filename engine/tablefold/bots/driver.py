"""Asking bots for their moves. The server, the command line and simulations all do it here."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from google.protobuf.message import Message

from tablefold.bots.base import AnyBot
from tablefold.engine import AnyGame, Chance, Legal
from tablefold.engine.rules.prompts import to_micros


class Player(NamedTuple):
    seat: int
    bot: AnyBot
    is_asked: bool
    reaction_seconds: float | None = None


class Plan(NamedTuple):
    delay_micros: int
    """From the last event of play."""
    seat: int
    action: Message


def plan(
    player: Player, view: Message, legal: Sequence[Legal], seed: int | str, played_seq: int
) -> Plan | None:
    """What a bot will do, if anything. The same seed and event always give the same."""
    seat, bot, is_asked, reaction_seconds = player
    chance = Chance.from_seed("bot", seed, played_seq, seat)
    if (choice := bot.choose(seat, view, legal, is_asked, chance)) is None:
        return None
    # How many numbers the choice drew may depend on the bot's cards, which its delay must not.
    pace = Chance.from_seed("bot's delay", seed, played_seq, seat)
    return Plan(to_micros(bot.delay_seconds(choice, reaction_seconds, pace)), seat, choice.action)


def quickest_first(plans: Iterable[Plan | None]) -> list[Plan]:
    return sorted(filter(None, plans), key=lambda each: (each.delay_micros, each.seat))


def plans_at(
    game: AnyGame, state: Any, players: Iterable[Player], seed: int | str, played_seq: int
) -> list[Plan]:
    """For a caller that has the game's state. Each bot still sees only its own view."""
    return quickest_first(
        plan(player, game.view(state, player.seat), legal, seed, played_seq)
        for player in players
        if (legal := list(game.legal_actions(state, player.seat)))
    )
