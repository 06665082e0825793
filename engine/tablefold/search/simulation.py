"""Playtesting: bots play many matches through the real engine, and the results are summed up."""

from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from math import isfinite

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.bots import AnyBot, RandomBot, sensible_bot
from tablefold.engine import AnyGame, Chance, Figure, write_archive
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import GameFault
from tablefold.search.estimates import Estimate, Measure, rate_of
from tablefold.search.headless import facts_in, play
from tablefold.search.workers import in_order

BOTS: dict[str, Callable[[str], AnyBot]] = {
    "sensible": sensible_bot,
    "random": lambda _: RandomBot(),
}


class SimulationFailed(Exception):
    """A game or a bot failed in one of the matches."""


class Summary(Struct, frozen=True):
    """What a simulation keeps of one match."""

    wins: dict[int, float]
    """Each seat's share of first place."""
    order: list[int]
    ending: str
    events: int
    seconds: float
    figures: list[Figure]


class Plan(Struct, frozen=True):
    """Matches are numbered from 1, and each depends on this and its number alone."""

    game: AnyGame
    config: Message
    bots: tuple[str, ...]
    """One of `BOTS` for each seat of the first match."""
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
            return _summary_of(self._play(number))
        except Exception as error:
            cause = error.__cause__ if isinstance(error, GameFault) else error
            raise SimulationFailed(
                f"Match {number} failed with {cause!r}."
                f" `python -m tablefold.testing check {self.game.id}` may tell you more."
            ) from error

    def _play(self, number: int) -> FoldedMatch:
        # Hashed, so that runs from neighbouring seeds have no match in common.
        seed = Chance.from_seed("simulation", self.seed, number).below(2**64)
        bots = [BOTS[name](self.game.id) for name in self.seating(number)]
        # All at one pace, so that a race goes to the better player and not the quicker one.
        pace = sensible_bot(self.game.id) if "sensible" in self.bots else bots[0]
        settings = MatchSettings(turn_seconds=self.turn_seconds)
        return play(self.game, bots, seed, self.config, settings, pace.reaction_seconds)


def _summary_of(match: FoldedMatch) -> Summary:
    game, table = match.game, match.table
    assert table.outcome is not None
    facts = facts_in(match, match.entries_after(0))
    winners = [standing.seat for standing in table.outcome.standings if standing.rank == 1]
    figures = list(game.figures(table.state, facts, table.outcome))
    if odd := [figure for figure in figures if not isfinite(figure.value)]:
        raise ValueError(f"{odd[0]} is not a finite number")
    return Summary(
        wins={seat: 1 / len(winners) if seat in winners else 0 for seat in table.seats},
        order=list(game.order_of_play(facts, len(table.seats))),
        ending=table.outcome.reason,
        events=match.seq,
        seconds=match.history.clocks[table.ended_seq - 1] / 1_000_000,
        figures=figures,
    )


class Findings(Struct, frozen=True):
    """A first place that several seats share is split among them, so wins add up to 100%."""

    games: int
    wins_by_bot: list[Estimate]
    wins_by_seat: list[Estimate]
    wins_by_order: list[Estimate]
    shared_wins: Estimate
    length: list[Estimate]
    endings: list[Estimate]
    limit_endings: Estimate
    figures: dict[str, list[Estimate]]
    matches: dict[str, int]
    """The numbers of the `shortest` and `longest` matches, and of the first with each ending."""
    events: list[int]
    """Each match's length."""


def simulate(plan: Plan, games: int, workers: int, on_match: Callable[[], object]) -> Findings:
    """Results are added up in the order of the matches, so `workers` changes nothing in them."""
    by_bot, by_seat, by_order, length = Measure(), Measure(), Measure(), Measure()
    figures: defaultdict[str, Measure] = defaultdict(Measure)
    endings: Counter[str] = Counter()
    examples: dict[str, int] = {}
    events: list[int] = []
    shared = 0
    with closing(in_order(plan.summary, range(1, games + 1), workers)) as summaries:
        for number, match in enumerate(summaries, start=1):
            wins, bots = match.wins, dict.fromkeys(plan.bots, 0.0)
            for seat, bot in enumerate(plan.seating(number), start=1):
                bots[bot] += wins[seat]
            by_bot.add(bots.items(), are_rates=True)
            by_seat.add(((str(seat), share) for seat, share in wins.items()), are_rates=True)
            places = enumerate(match.order, start=1)
            by_order.add(((str(place), wins[seat]) for place, seat in places), are_rates=True)
            shared += max(wins.values()) < 1
            length.add([("events", match.events), ("seconds", match.seconds)])
            events.append(match.events)
            endings[match.ending] += 1
            examples.setdefault(match.ending, number)
            for measure in dict.fromkeys(figure.measure for figure in match.figures):
                figures[measure].add(
                    (f.label, f.value) for f in match.figures if f.measure == measure
                )
            on_match()
    at_limit = sum(endings[reason] for reason in plan.game.limit_endings)
    extremes = {"shortest": events.index(min(events)) + 1, "longest": events.index(max(events)) + 1}
    return Findings(
        games=games,
        wins_by_bot=by_bot.estimates(),
        wins_by_seat=by_seat.estimates(),
        wins_by_order=by_order.estimates(),
        shared_wins=rate_of("with a shared first place", shared, games),
        length=length.estimates(),
        endings=[rate_of(reason, count, games) for reason, count in endings.most_common()],
        limit_endings=rate_of("by a limit or stalemate", at_limit, games),
        figures={measure: tallies.estimates() for measure, tallies in figures.items()},
        matches=extremes | examples,
        events=events,
    )
