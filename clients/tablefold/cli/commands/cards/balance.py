"""How strong cards are: playing their trials, and judging the results."""

from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from functools import partial
from itertools import islice

from msgspec import Struct

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.api.domination.v1.card_set_pb2 import Card
from tablefold.cli.commands.cards.choosing import yardstick_for
from tablefold.cli.commands.cards.trials import SEATS, Played, Trial, trial_of
from tablefold.cli.terminal.progress import playing
from tablefold.search.differences import Difference, PairedTally, judged
from tablefold.search.estimates import DIGITS, Estimate, rate_of
from tablefold.search.simulation import seed_of_match
from tablefold.search.workers import in_order

TOO_MANY_WINS = 2 / 3
TOO_FEW_PURCHASES = 1 / 4


class Verdict(StrEnum):
    TOO_STRONG = "too strong"
    STRONGER = "stronger"
    NO_DIFFERENCE = "no difference"
    WEAKER = "weaker"
    RARELY_BOUGHT = "rarely bought"
    NEVER_BOUGHT = "never bought"


class Strength(Struct, frozen=True):
    card: str
    verdict: Verdict
    wins: Estimate
    bought: Estimate
    yardstick: str | None
    """With none, `difference` is from an even share of the wins."""
    difference: Difference


def measure(
    cards: Sequence[Card], config: pb.Config, seed: int, seeds: int, workers: int
) -> list[Strength]:
    """Strongest first. Each trial is played twice on each seed, with the seats swapped."""
    yardsticks = [yardstick_for(card, config.card_set) for card in cards]
    trials = []
    for card, yardstick in zip(cards, yardsticks, strict=True):
        trials.append(trial_of(card.name, config))
        if yardstick is not None:
            trials.append(trial_of(card.name, config, yardstick))
    runs = iter(_play_all(trials, seed, seeds, workers))
    owns, differences = [], []
    for card, yardstick in zip(cards, yardsticks, strict=True):
        owns.append(own := next(runs))
        differences.append(_difference(card.name, own, None if yardstick is None else next(runs)))
    strengths = map(strength_of, owns, yardsticks, judged(differences))
    return sorted(strengths, key=lambda each: -each.wins.value)


def _play_all(trials: Sequence[Trial], seed: int, seeds: int, workers: int) -> list[list[Played]]:
    games = seeds * len(SEATS)
    runs: list[list[Played]] = [[] for _ in trials]
    tasks, work = range(games * len(trials)), partial(_play, trials, seed, games)
    with playing(len(tasks)) as advance, closing(in_order(work, tasks, workers)) as matches:
        for run in runs:
            for played in islice(matches, games):
                run.append(played)
                advance()
    return runs


def _play(trials: Sequence[Trial], seed: int, games: int, task: int) -> Played:
    which, match = divmod(task, games)
    earlier, place = divmod(match, len(SEATS))
    return trials[which].play(seed_of_match(seed, earlier + 1), SEATS[place])


def _difference(card: str, own: Sequence[Played], other: Sequence[Played] | None) -> Difference:
    tally = PairedTally()
    before = [0.5] * len(own) if other is None else [each.wins for each in other]
    after = [each.wins for each in own]
    for first in range(0, len(own), len(SEATS)):
        same_seed = slice(first, first + len(SEATS))
        tally.add(before[same_seed], after[same_seed], is_rate=True)
    difference = tally.difference("Wins, for its only buyer", card)
    assert difference is not None
    return difference


def strength_of(own: Sequence[Played], yardstick: Card | None, difference: Difference) -> Strength:
    card, edge = difference.label, _difference(difference.label, own, None)
    assert edge.low is not None and edge.high is not None
    low, high = (round(min(1, max(0, 0.5 + end)), DIGITS) for end in (edge.low, edge.high))
    wins = Estimate("wins", "rate", edge.after, low, high, len(own))
    bought = rate_of("bought", sum(each.bought for each in own), len(own))
    verdict = verdict_on(low, bought.value, difference.value if difference.stands_out else 0)
    name = None if yardstick is None else yardstick.name
    return Strength(card, verdict, wins, bought, name, difference)


def verdict_on(fewest_wins: float, bought: float, clear_difference: float) -> Verdict:
    """A card that stays in the Supply splits the wins evenly, which says nothing of its balance."""
    if not bought:
        return Verdict.NEVER_BOUGHT
    if clear_difference > 0 and fewest_wins > TOO_MANY_WINS:
        return Verdict.TOO_STRONG
    if bought < TOO_FEW_PURCHASES:
        return Verdict.RARELY_BOUGHT
    if clear_difference:
        return Verdict.STRONGER if clear_difference > 0 else Verdict.WEAKER
    return Verdict.NO_DIFFERENCE
