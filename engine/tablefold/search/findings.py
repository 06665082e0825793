"""What a simulation keeps of each match, and what those add up to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import StrEnum
from math import isfinite
from statistics import fmean

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.match_pb2 import Outcome
from tablefold.engine import AnyGame
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.differences import Difference, PairedTally
from tablefold.search.estimates import Estimate, Measure, Share, is_of_a_rate, rate_of
from tablefold.search.headless import facts_in

Observations = list[tuple[str, float]]


class Title(StrEnum):
    """The measures that every game has."""

    WINS_BY_BOT = "Wins, by bot"
    WINS_BY_SEAT = "Wins, by seat"
    WINS_BY_ORDER = "Wins, by order of play"
    SCORES_BY_BOT = "Mean score, by bot"
    SCORES_BY_SEAT = "Mean score, by seat"
    LENGTH = "Length"
    ENDINGS = "Endings"
    ENDED = "Matches that ended"


def title_of(games_measure: str) -> str:
    return f"{games_measure} (the game's own)" if games_measure in list(Title) else games_measure


class Summary(Struct, frozen=True):
    """What a simulation keeps of one match."""

    ending: str
    events: int
    measures: dict[Title, Observations]
    figures: dict[str, Observations]
    """The game's own measures."""


def shares_of_first_place(outcome: Outcome) -> dict[int, Share]:
    winners = sum(standing.rank == 1 for standing in outcome.standings)
    return {each.seat: Share((each.rank == 1) / winners) for each in outcome.standings}


def summary_of(match: FoldedMatch, seating: Sequence[str]) -> Summary:
    game, table, outcome = match.game, match.table, match.table.outcome
    assert outcome is not None
    facts = facts_in(match, match.entries_after(0))
    wins = shares_of_first_place(outcome)
    scores = {standing.seat: standing.score for standing in outcome.standings}
    seats_of = {bot: [seat for seat in wins if seating[seat - 1] == bot] for bot in sorted(seating)}
    order = enumerate(game.order_of_play(facts, len(seating)), start=1)
    seconds = match.history.clocks[table.ended_seq - 1] / 1_000_000
    measures: dict[Title, Observations] = {
        Title.WINS_BY_BOT: [
            (bot, Share(sum(wins[seat] for seat in seats))) for bot, seats in seats_of.items()
        ],
        Title.WINS_BY_SEAT: [(str(seat), share) for seat, share in wins.items()],
        Title.WINS_BY_ORDER: [(str(place), wins[seat]) for place, seat in order],
        Title.SCORES_BY_BOT: [
            (bot, fmean(scores[seat] for seat in seats)) for bot, seats in seats_of.items()
        ],
        Title.SCORES_BY_SEAT: [(str(seat), score) for seat, score in scores.items()],
        Title.LENGTH: [("events", match.seq), ("seconds", seconds)],
        Title.ENDED: [
            ("by a limit or stalemate", outcome.reason in game.limit_endings),
            ("with a shared first place", max(wins.values()) < 1),
        ],
    }
    return Summary(outcome.reason, match.seq, measures, _figures(game, table.state, facts, outcome))


def _figures(
    game: AnyGame, state: object, facts: Sequence[Message], outcome: Outcome
) -> dict[str, Observations]:
    figures: dict[str, Observations] = {}
    for figure in game.figures(state, facts, outcome):
        if not isfinite(figure.value):
            raise ValueError(f"{figure} is not a finite number")
        figures.setdefault(figure.measure, []).append((figure.label, figure.value))
    return figures


class Findings(Struct, frozen=True):
    """A first place that several seats share is split among them, so wins add up to 100%."""

    games: int
    wins_by_bot: list[Estimate]
    wins_by_seat: list[Estimate]
    wins_by_order: list[Estimate]
    scores_by_bot: list[Estimate]
    scores_by_seat: list[Estimate]
    shared_wins: Estimate
    length: list[Estimate]
    endings: list[Estimate]
    limit_endings: Estimate
    figures: dict[str, list[Estimate]]
    matches: dict[str, int]
    """The numbers of the `shortest` and `longest` matches, and of the first with each ending."""
    events: list[int]
    """Each match's length."""


class Totals:
    """One run's matches, added in their order."""

    def __init__(self, bots: Sequence[str]) -> None:
        self._bots = bots
        self._measures: defaultdict[Title, Measure] = defaultdict(Measure)
        self._figures: defaultdict[str, Measure] = defaultdict(Measure)
        self._endings: Counter[str] = Counter()
        self._examples: dict[str, int] = {}
        self._events: list[int] = []

    def add(self, match: Summary) -> None:
        for title, observations in match.measures.items():
            self._measures[title].add(observations)
        for measure, observations in match.figures.items():
            self._figures[measure].add(observations)
        self._events.append(match.events)
        self._endings[match.ending] += 1
        self._examples.setdefault(match.ending, len(self._events))

    def findings(self) -> Findings:
        events, games = self._events, len(self._events)
        found = {title: measure.estimates() for title, measure in self._measures.items()}
        for title in (Title.WINS_BY_BOT, Title.SCORES_BY_BOT):
            found[title].sort(key=lambda estimate: self._bots.index(estimate.label))
        at_limit, shared = found[Title.ENDED]
        shortest, longest = (events.index(extreme(events)) + 1 for extreme in (min, max))
        return Findings(
            games=games,
            wins_by_bot=found[Title.WINS_BY_BOT],
            wins_by_seat=found[Title.WINS_BY_SEAT],
            wins_by_order=found[Title.WINS_BY_ORDER],
            scores_by_bot=found[Title.SCORES_BY_BOT],
            scores_by_seat=found[Title.SCORES_BY_SEAT],
            shared_wins=shared,
            length=found[Title.LENGTH],
            endings=[rate_of(why, count, games) for why, count in self._endings.most_common()],
            limit_endings=at_limit,
            figures={measure: tallies.estimates() for measure, tallies in self._figures.items()},
            matches={"shortest": shortest, "longest": longest} | self._examples,
            events=events,
        )


class Comparison:
    """Two runs' matches, added seed by seed."""

    def __init__(self) -> None:
        self._tallies: defaultdict[tuple[str, str], PairedTally] = defaultdict(PairedTally)
        self._endings: Counter[tuple[str, str]] = Counter()

    def add(self, first: Summary, second: Summary) -> None:
        before, after = _by_row(first), _by_row(second)
        for row in before | after:
            values = before.get(row, []), after.get(row, [])
            is_rate = all(is_of_a_rate(value) for run in values for value in run)
            self._tallies[row].add(*values, is_rate=is_rate)
        self._endings[first.ending, second.ending] += 1

    def differences(self) -> list[Difference]:
        tallies = dict(self._tallies)
        # A match counts against every ending but its own, and those are known only now.
        for reason in sorted({reason for pair in self._endings for reason in pair}):
            tally = tallies[Title.ENDINGS.value, reason] = PairedTally()
            for first, second in self._endings.elements():
                tally.add([first == reason], [second == reason], is_rate=True)
        return [found for row, tally in tallies.items() if (found := tally.difference(*row))]


def _by_row(match: Summary) -> dict[tuple[str, str], list[float]]:
    measures = {title.value: observations for title, observations in match.measures.items()}
    if len(match.measures[Title.WINS_BY_BOT]) == 1:
        del measures[Title.WINS_BY_BOT]
    measures |= {title_of(measure): figures for measure, figures in match.figures.items()}
    rows: dict[tuple[str, str], list[float]] = {}
    for title, observations in measures.items():
        for label, value in observations:
            rows.setdefault((title, label), []).append(value)
    return rows
