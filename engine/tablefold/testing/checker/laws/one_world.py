"""The laws that need only one world: what holds after an event, and which actions are accepted."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from google.protobuf.message import Message

from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.bots import action_of, any_of
from tablefold.engine import ALL, Chance, Ranged
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.present.position import legal_for
from tablefold.engine.referee.folded import FoldedMatch, clone
from tablefold.testing.checker.laws.unlisted_actions import Listing, ends_of, just_outside, mutated
from tablefold.testing.checker.report import CheckFailed, Law, brief, difference
from tablefold.testing.checker.steps import (
    Step,
    facts_seen,
    playing,
    take,
    trying,
    viewer_name,
    viewers,
)

_LISTED_SAMPLES = 4
_UNLISTED_SAMPLES = 12


def check_invariants(match: FoldedMatch, law: Law = Law.INVARIANTS, after: object = "") -> None:
    try:
        match.game.check_invariants(match.table.state)
    except AssertionError as error:
        when = f" after {after}" if after else ""
        raise CheckFailed(law, f"check_invariants fails{when}: {error}") from error


def check_same_state(folded: object, live: object) -> None:
    if folded != live:
        raise CheckFailed(
            Law.FOLD,
            "The stored facts fold to another state than the live one. Only `evolve` may change"
            f" state, and states must compare with ==.\n{difference(folded, live)}",
        )


def check_outcome(match: FoldedMatch) -> None:
    """C4, C7"""
    outcome, left = match.table.outcome, playing(match)
    if outcome is None:
        if len(left) < min(2, len(match.table.seats)):
            raise CheckFailed(Law.OUTCOME, "All the other seats have resigned, but play goes on.")
        return
    ranks = {standing.seat: standing.rank for standing in outcome.standings}
    resigned = [rank for seat, rank in ranks.items() if seat not in left]
    if sorted(standing.seat for standing in outcome.standings) != sorted(match.table.seats):
        problem = "It must have one standing for each seat"
    elif not outcome.reason or not outcome.text:
        problem = "It must say why the match ended, as a reason and as text"
    elif any(rank != 1 + sum(r < rank for r in ranks.values()) for rank in ranks.values()):
        problem = "A seat's rank must be one more than the number of seats above it"
    elif resigned and any(ranks[seat] >= min(resigned) for seat in left):
        problem = "A seat that resigned must rank below all who didn't"
    else:
        return
    raise CheckFailed(Law.OUTCOME, f"{problem}: {brief(outcome)}")


def check_text(match: FoldedMatch, audience: Iterable[int]) -> None:
    """Call `describe` as narration does, since that only logs what it raises."""
    for viewer in audience:
        runs = groupby(facts_seen(match, viewer), lambda fact: type(fact) in REFEREE_FACTS)
        for is_referees, run in runs:
            if not is_referees:
                " ".join(filter(None, match.game.describe(list(run), match.table.names)))


def check_views(match: FoldedMatch) -> None:
    for viewer in (ALL, *viewers(match)):
        view = match.game.view(match.table.state, viewer)
        if not isinstance(view, match.game.view_type):
            why = f"The view for {viewer_name(viewer)} is not of the game's view_type."
            raise CheckFailed(Law.NEVER_RAISES, why)


def check_prompts(match: FoldedMatch) -> None:
    """C3: whoever play waits for can answer, and their default is one of the answers."""
    if match.table.outcome is not None:
        return
    for prompt in match.game.prompts(match.table.state):
        if not prompt.seat or prompt.optional:
            continue
        asked = f"Play waits for seat {prompt.seat}'s {prompt.kind}"
        if prompt.seat not in playing(match):
            raise CheckFailed(Law.PROMPTS_ANSWERABLE, f"{asked}, but that seat is not playing.")
        default = match.game.default_action(match.table.state, prompt)
        if default not in Listing(legal_for(match, prompt.seat)):
            why = f"{asked}, but its default, {brief(default)}, is not a listed action."
            raise CheckFailed(Law.PROMPTS_ANSWERABLE, why)


def check_repeatable(fork: FoldedMatch, step: Step) -> None:
    """First of the costly checks, since the others would take a game's own whims for leaks."""

    def look() -> list[object]:
        state = fork.table.state
        seen: list[object] = []
        if state is not None:
            seen += [fork.game.view(state, ALL), list(fork.game.prompts(state))]
            seen += [legal_for(fork, seat) for seat in playing(fork)]
        with trying(fork, step):
            return [*seen, *facts_seen(fork, ALL), None]

    for first, second in zip(look(), look(), strict=False):
        if first != second:
            why = f"The same position and {step} gave two results:\n{difference(first, second)}"
            raise CheckFailed(Law.DETERMINISM, why)


def require_accepted(step: Step, result: MoveResult) -> None:
    if not result.HasField("accepted"):
        why = f"The game should accept {step}, but the verdict is {brief(result)}."
        raise CheckFailed(Law.LISTED_ACCEPTED, why)


def check_listed(fork: FoldedMatch, seat: int, chance: Chance) -> None:
    """Each action has a label, and a sample of them, with one of each type, is accepted."""
    legal = chance.shuffled(legal_for(fork, seat))
    view = fork.game.view(fork.table.state, seat)
    for listed in legal:
        if not fork.game.describe_action(action_of(listed), view):
            raise CheckFailed(Law.NEVER_RAISES, f"{brief(action_of(listed))} has no label.")
        if isinstance(listed, Ranged) and not (
            getattr(listed.action, listed.field) == listed.min <= listed.max
        ):
            why = f"A range must hold its min, which is at most its max: {listed}"
            raise CheckFailed(Law.LISTED_ACCEPTED, why)
    one_of_each = {type(action_of(listed)): listed for listed in legal[_LISTED_SAMPLES:]}
    for listed in (*legal[:_LISTED_SAMPLES], *one_of_each.values()):
        for action in ends_of(listed):
            _try_legal(fork, Step(seat, action))


def check_resigning(fork: FoldedMatch, seat: int) -> None:
    """C4, at moments that real resignations would seldom hit."""
    _try_legal(fork, Step(seat), check_prompts, check_views)


def _try_legal(fork: FoldedMatch, step: Step, *more_checks: Callable[[FoldedMatch], None]) -> None:
    seq = fork.seq
    require_accepted(step, take(fork, step))
    try:
        for check in (check_invariants, check_outcome, *more_checks):
            check(fork)
        check_text(fork, [ALL])
        live = fork.table.state
        # Rewinding starts from a copy, and folds the events up to there from their bytes.
        fork.rewind(fork.seq)
        check_same_state(fork.table.state, live)
    except CheckFailed as failure:
        raise CheckFailed(failure.law, f"On trying {step}: {failure}") from failure.__cause__
    fork.rewind(seq)


def strays(fork: FoldedMatch, seat: int, earlier: Sequence[Step], chance: Chance) -> Iterator[Step]:
    """Steps for `seat` that are not listed: old ones, other seats', near misses and garbage."""
    listing = Listing(legal_for(fork, seat))
    others = legal_for(fork, chance.choice(playing(fork)))
    ranges = [listed for listed in listing.legal if isinstance(listed, Ranged)]
    steps = [Step(seat, action) for action in just_outside(chance.choice(ranges))] if ranges else []
    for _ in range(_UNLISTED_SAMPLES):
        source, seen = chance.below(6), None
        action: Message | None
        if source <= 2 and listing.legal:
            action = mutated(any_of(listing.legal, chance), chance)
        elif source == 3 and others:
            action = any_of(others, chance)
        elif source <= 4 and earlier:
            old = chance.choice(earlier if chance.below(2) else earlier[-3:])
            action, seen = old.action, chance.choice((None, old.seen))
        else:
            action = chance.choice(fork.game.actions)()
            for _ in range(chance.below(4)):
                action = mutated(action, chance)
        steps.append(Step(seat, action, seen=seen))
    return (step for step in steps if step.action is not None and step.action not in listing)


def check_unlisted(fork: FoldedMatch, steps: Iterable[Step]) -> None:
    before = clone(fork.table.state)
    for step in steps:
        with trying(fork, step) as result:
            if result.HasField("accepted"):
                raise CheckFailed(Law.UNLISTED_REFUSED, f"The game accepts {step}, unlisted.")
            if fork.table.state != before:
                changes = difference(before, fork.table.state)
                why = f"The game refuses {step}, but it changes the state:\n{changes}"
                raise CheckFailed(Law.UNLISTED_REFUSED, why)
