"""The checker that every game must pass."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count, islice
from typing import Any

from google.protobuf.message import Message

from tablefold.engine import AnyGame, OptionError, check_range
from tablefold.search.headless import full_lobby
from tablefold.search.options import config_with
from tablefold.testing.checker.checked_match import Terms, check_match
from tablefold.testing.checker.report import CheckFailed, CheckReport, Law

MAX_EVENTS = 20_000
THOROUGHNESS = 0.05
_SEEDS = 5
_TRIES_TO_CHANGE_A_PART = 30


def check_game(
    game: AnyGame,
    *,
    players: int | Iterable[int] | None = None,
    seeds: int | Iterable[int] | None = None,
    matches: int | None = None,
    thoroughness: float = THOROUGHNESS,
    max_events: int = MAX_EVENTS,
    observe: Callable[[Message], object] | None = None,
    config: Message | None = None,
    **options: Any,
) -> CheckReport:
    """Play a game from seeds, and raise `CheckFailed` if it breaks a law that all games keep.

    Each seed is played at each number of `players`, by default all that the options allow. `seeds`
    is a list, or how many from 1: by default 5, enough to cover random play, resignations,
    timeouts, the game's bot and defaults only. Or give `matches`, the number to play in all.

    `thoroughness` is the share of positions, from 0 to 1, at which the costly checks run. A kind of
    position that is new to a match gets more. `observe` is called with each of the game's facts.
    Options are keywords, or a whole `config`: `check_game(Takeover(), jokers_per_deck=0)`.
    """
    check_range("thoroughness", thoroughness, 0, 1)
    whole = config_with(game, config, options)
    if seeds is None:
        seeds = _SEEDS if matches is None else count(1)
    if isinstance(seeds, int):
        seeds = range(1, seeds + 1)
    terms = Terms(game, whole, thoroughness, max_events, observe)
    chosen = tables(player_counts(game, whole, players), seeds, matches)
    return add_up(game, (check_match(terms, table) for table in chosen))


def player_counts(game: AnyGame, config: Message, asked: int | Iterable[int] | None) -> list[int]:
    """The counts that were asked for, or else all that the config suits."""
    every = range(game.min_players, game.max_players + 1)
    counts, errors = [], []
    for players in every if asked is None else [asked] if isinstance(asked, int) else asked:
        try:
            check_range("players", players, game.min_players, game.max_players)
            full_lobby(game, players, 1, config)
            counts.append(players)
        except OptionError as error:
            errors.append(error)
    if errors and (asked is not None or not counts):
        raise errors[0]
    return counts


def tables(counts: Sequence[int], seeds: Iterable[int], most: int | None) -> list[tuple[int, int]]:
    """The number of players and the seed of each match."""
    pairs = ((players, seed) for seed in seeds for players in counts)
    if not counts or not (chosen := list(islice(pairs, most))):
        raise ValueError("There is no match to check: players, seeds or matches is empty.")
    return chosen


def add_up(game: AnyGame, reports: Iterable[CheckReport]) -> CheckReport:
    """One report for the run, which must show that the leak check had two worlds to compare."""
    total = CheckReport()
    for report in reports:
        total += report
    lazy = [n for n in total.never_changed if total.resampled[n] >= _TRIES_TO_CHANGE_A_PART]
    if lazy:
        why = f"resample_hidden never changed '{lazy[0]}', in {total.resampled[lazy[0]]:,} tries."
    elif total.secret_facts and not total.resampled:
        why = "It has facts that are not for everyone, but hidden_parts names nothing."
    else:
        return total
    law = Law.RESAMPLING
    where = f"over all {total.matches:,} matches of this run"
    raise CheckFailed(str(law), f"{game.id} breaks the law '{law}', {where}.\n{why}")
