"""What the flags ask to have played. Every mistake is found before the first match."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from google.protobuf.message import Message
from msgspec import Struct

from tablefold._input.complaints import warn
from tablefold._input.names import names_any
from tablefold._input.options import read_options
from tablefold._input.pairs import split_pairs
from tablefold.cli.commands.simulate.pins import check_pins, pin_cards
from tablefold.cli.failure import WrongCall
from tablefold.engine import AnyGame, check_range, listed
from tablefold.search.headless import full_lobby
from tablefold.search.simulation import Plan

_SETTINGS = ("players", "turn_seconds")
_MOST_VARIANTS = 12


class Variant(Struct, frozen=True):
    """One column of a comparison, or the whole of a plain run."""

    name: str
    """As in "decks=2", or empty if nothing is compared."""
    plan: Plan
    config: Message
    """With its defaults filled in."""


def variants_of(
    game: AnyGame,
    *,
    players: int | None,
    seed: int,
    bots: Sequence[str],
    options: Sequence[str],
    file: Path | None,
    compare: Sequence[str],
    pins: Sequence[str],
) -> list[Variant]:
    variants = []
    warn_once = cache(warn)
    for name in _compared(compare, players):
        pairs = [*options, name] if name else options
        config, settings = read_options(game, pairs, file, players, warn_once)
        if unused := _drop_server_settings(settings, pairs):
            warn_once(f"{file}: left out, as only a match on a server has them: {listed(unused)}.")
        seats = settings.players or max(game.min_players, len(bots))
        check_range("players", seats, game.min_players, game.max_players)
        if len(bots) > seats:
            raise WrongCall(f"You named {len(bots)} bots, but there are {seats} seats.")
        pin_cards(config, pins)
        lobby = full_lobby(game, seats, seed, config, settings)
        lineup = (*bots, *[bots[-1]] * (seats - len(bots)))
        plan = Plan(game, config, lineup, seed, settings.turn_seconds)
        variants.append(Variant(name, plan, lobby.codec.config(lobby.charter.config)))
    check_pins([variant.config for variant in variants], pins)
    return variants


def _drop_server_settings(settings: Message, pairs: Sequence[str]) -> list[str]:
    """A file may also serve `tablefold new`, but what is typed was meant for this run."""
    typed = [key.partition(".")[0] for key in split_pairs(pairs, "-o")]
    names = [field.name for field, _ in settings.ListFields() if field.name not in _SETTINGS]
    for name in names:
        if names_any(typed, [name]):
            raise WrongCall(f"{name} is for matches on a server, not for a simulation.")
        settings.ClearField(name)
    return names


def _compared(compare: Sequence[str], players: int | None) -> list[str]:
    """A KEY=VALUE for each value."""
    if not compare:
        return [""]
    if len(compare) > 1:
        raise WrongCall("Give --compare once: it varies one option at a time.")
    key, _, text = (part.strip() for part in compare[0].partition("="))
    values = [value.strip() for value in text.split(",")]
    if not key or not all(values) or not 2 <= len(set(values)) == len(values) <= _MOST_VARIANTS:
        raise WrongCall(
            f"--compare takes KEY=A,B with 2 to {_MOST_VARIANTS} different values,"
            f" not '{compare[0]}'."
        )
    if players and key.lower() == "players":
        raise WrongCall("Give either --players or --compare players=A,B.")
    return [f"{key}={value}" for value in values]
