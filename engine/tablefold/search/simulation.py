"""Playtesting: bots play many matches through the real engine, and the results are summed up."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing, redirect_stdout
from functools import partial
from itertools import islice

from google.protobuf.message import Message
from msgspec import Struct

from tablefold._input.game_files import typed_name
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.bots import RandomBot, sensible_bot
from tablefold.engine import AnyGame, Chance, write_archive
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import GameFault
from tablefold.search.blame import BotFault, watched
from tablefold.search.differences import Difference, judged, precedence
from tablefold.search.findings import Comparison, Findings, Summary, Totals, summary_of
from tablefold.search.headless import play
from tablefold.search.lookup import find_bot
from tablefold.search.workers import in_order

_OUR_BOTS = ("sensible", "random")


class SimulationFailed(Exception):
    """A game or a bot failed in one of the matches."""


class Plan(Struct, frozen=True):
    """Matches are numbered from 1, and each depends on this and its number alone."""

    game: AnyGame
    config: Message
    bots: tuple[str, ...]
    """A name that `find_bot` knows, for each seat of the first match."""
    seed: int
    turn_seconds: float = 0

    def seating(self, number: int) -> tuple[str, ...]:
        """The bots move one seat to the left for each match."""
        cut = -(number - 1) % len(self.bots)
        return self.bots[cut:] + self.bots[:cut]

    def replay(self, number: int) -> bytes:
        """The match as the content of a .tfm file."""
        return write_archive(self._play(number).entries_after(0))

    def summary(self, number: int) -> Summary:
        try:
            return summary_of(self._play(number), self.seating(number))
        except BotFault as fault:
            name = self.seating(number)[fault.seat - 1]
            raise SimulationFailed(
                f"In match {number}, the bot {name} in seat {fault.seat} {fault}"
            ) from fault
        except Exception as error:
            cause = error.__cause__ if isinstance(error, GameFault) else error
            raise SimulationFailed(
                f"Match {number} failed with {cause!r}."
                f" `python -m tablefold.testing check {typed_name(self.game)}` may tell you more."
            ) from error

    def _play(self, number: int) -> FoldedMatch:
        seed, game_id = seed_of_match(self.seed, number), self.game.id
        # All at one pace, so that a race goes to the better player and not the quicker one.
        pace = RandomBot() if set(self.bots) == {"random"} else sensible_bot(game_id)
        settings = MatchSettings(turn_seconds=self.turn_seconds)
        # What a bot prints must stay out of the results.
        with redirect_stdout(sys.stderr):
            bots = []
            for seat, name in enumerate(self.seating(number), start=1):
                bot = find_bot(name, game_id)
                bots.append(bot if name in _OUR_BOTS else watched(bot, seat))
            return play(self.game, bots, seed, self.config, settings, pace.reaction_seconds)


def seed_of_match(seed: int, number: int) -> int:
    """Hashed, so that runs from neighbouring seeds have no match in common."""
    return Chance.from_seed("simulation", seed, number).below(2**64)


def compare(
    plans: Sequence[Plan], games: int, workers: int, on_match: Callable[[], object]
) -> list[tuple[Findings, list[Difference]]]:
    """Each plan's findings, and how they differ from the first plan's.

    Results are added up in the order of the matches, so `workers` changes nothing in them.
    """
    totals = [Totals(plan.bots) for plan in plans]
    comparisons = [Comparison() for _ in plans[1:]]
    tasks = range(games * len(plans))
    with closing(in_order(partial(_summary, plans), tasks, workers)) as summaries:
        for _ in range(games):
            same_seed = []
            for total, summary in zip(totals, summaries, strict=False):
                total.add(summary)
                same_seed.append(summary)
                on_match()
            for comparison, summary in zip(comparisons, same_seed[1:], strict=True):
                comparison.add(same_seed[0], summary)
    columns = [[], *(comparison.differences() for comparison in comparisons)]
    # They are judged together, since each further row is one more chance of a fluke.
    rows = iter(judged([row for column in columns for row in column]))
    return [
        (total.findings(), sorted(islice(rows, len(column)), key=precedence))
        for total, column in zip(totals, columns, strict=True)
    ]


def _summary(plans: Sequence[Plan], task: int) -> Summary:
    earlier, which = divmod(task, len(plans))
    return plans[which].summary(earlier + 1)
