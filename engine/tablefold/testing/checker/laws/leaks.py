"""The leak check: two worlds that differ only in secrets must look the same to a viewer."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import TypeVar

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.event_pb2 import MatchEnded
from tablefold.api.v1.log_pb2 import StoredFact
from tablefold.bots import AnyBot, action_of, any_of
from tablefold.bots.driver import Plan
from tablefold.engine import Chance, Legal, Prompt, listed
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.present.position import legal_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.headless import plan_of
from tablefold.testing.checker.laws.unlisted_actions import Listing, ends_of
from tablefold.testing.checker.laws.worlds import in_twin
from tablefold.testing.checker.report import (
    CheckFailed,
    Law,
    Warn,
    brief,
    crash,
    difference,
    differing_field,
)
from tablefold.testing.checker.steps import Step, facts_seen, playing, trying, viewer_name, viewers

T = TypeVar("T")

_SHUFFLE_SAMPLES = 3


class _Position(Struct):
    """All that a viewer is told of how things stand."""

    view: Message
    legal: list[Legal]
    prompts: list[Prompt]

    @classmethod
    def of(cls, match: FoldedMatch, viewer: int) -> "_Position":
        game, state = match.game, match.table.state
        legal = legal_for(match, viewer) if viewer > 0 else []
        return cls(game.view(state, viewer), legal, list(game.prompts(state)))


class _Sequel(Struct):
    """An event as a viewer got it, and where it left them."""

    facts: list[Message]
    position: _Position


def check_shuffles(real: FoldedMatch, step: Step, chance: Chance, warn: Warn) -> None:
    """A secret that is made within an event, as by the first deal, is in no state to resample.

    So the step is taken again with one of its shuffles changed, for those whom that is hidden from.
    """
    shuffles, changed = 0, 0

    class Reshuffling(Chance):
        def shuffled(self, items: Iterable[T]) -> list[T]:
            nonlocal shuffles
            shuffles += 1
            order = super().shuffled(items)
            return chance.shuffled(order) if shuffles == changed else order

    def worlds() -> dict[int, tuple[object, _Sequel]]:
        with trying(fork, step):
            return _worlds(fork) if shuffles else {}

    fork = real.fork()
    fork.make_chance = Reshuffling
    ours = worlds()
    for number in chance.shuffled(range(1, shuffles + 1))[:_SHUFFLE_SAMPLES]:
        shuffles, changed = 0, number
        with _by_other_chance("another order for a shuffle"):
            theirs = worlds()
        for viewer, (hidden, sequel) in theirs.items():
            if hidden != ours[viewer][0]:
                premise = f"For {viewer_name(viewer)}, with another order for a shuffle in {step}"
                _compare_sequels(real, viewer, ours[viewer][1], sequel, premise, warn)


def check_secret_rolls(real: FoldedMatch, step: Step, chance: Chance, warn: Warn) -> None:
    """The same for a roll or a blind pick, which may be public: then all that follows may differ.

    It is secret from a viewer if the first fact that it changes looks no different to them.
    """
    draws, changed = 0, 0

    class Redrawing(Chance):
        def between(self, low: int, high: int) -> int:
            nonlocal draws
            draws += 1
            drawn, span = super().between(low, high), high - low + 1
            if draws != changed or span == 1:
                return drawn
            return low + (drawn - low + chance.between(1, span - 1)) % span

        def choice(self, items: Sequence[T]) -> T:
            return items[self.between(0, len(items) - 1)]

    fork = real.fork()
    fork.make_chance = Redrawing
    with trying(fork, step):
        if not draws or all(fact.public for fact in fork.last.facts):
            return
        record, ours = fork.last, _worlds(fork)
    for number in chance.shuffled(range(1, draws + 1))[:_SHUFFLE_SAMPLES]:
        draws, changed = 0, number
        with _by_other_chance("another roll or pick"), trying(fork, step):
            blind = _blind_to_first_change(record.facts, fork.last.facts, viewers(fork))
            theirs = _worlds(fork) if blind else {}
        for viewer in blind:
            if theirs[viewer][0] != ours[viewer][0]:
                premise = f"For {viewer_name(viewer)}, with another secret roll or pick in {step}"
                _compare_sequels(real, viewer, ours[viewer][1], theirs[viewer][1], premise, warn)


def _blind_to_first_change(
    ours: Sequence[StoredFact], theirs: Sequence[StoredFact], everyone: list[int]
) -> list[int]:
    for one, other in zip(ours, theirs, strict=False):
        if one != other:
            if one.public or other.public or one.cover != other.cover:
                break
            return [viewer for viewer in everyone if viewer not in (*one.seats, *other.seats)]
    return []


def _worlds(match: FoldedMatch) -> dict[int, tuple[object, _Sequel]]:
    """For each viewer, what is hidden from them after the last event, and what they got."""
    return {
        viewer: (match.game.hidden_parts(match.table.state, viewer), _sequel(match, viewer))
        for viewer in viewers(match)
    }


@contextmanager
def _by_other_chance(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        why = f"This raises with {what}, not in the match as it was played."
        failure = crash(Law.NEVER_RAISES, error, why)
        raise failure from failure.__cause__


def _premise(viewer: int) -> str:
    return f"With what {viewer_name(viewer)} may not know resampled"


def check_position(real: FoldedMatch, twin: FoldedMatch, viewer: int) -> None:
    ours = _Position.of(real, viewer)
    with in_twin(viewer):
        _compare_positions(ours, _Position.of(twin, viewer), _premise(viewer))


def check_refusals(real: FoldedMatch, twin: FoldedMatch, steps: Iterable[Step]) -> None:
    for step in steps:
        with trying(real, step) as ours, in_twin(step.seat), trying(twin, step) as theirs:
            if ours != theirs:
                why = f"the verdict on {step} changes:\n{difference(ours, theirs)}"
                raise CheckFailed(Law.REFUSAL_LEAK, f"{_premise(step.seat)}, {why}")


def common_step(real: FoldedMatch, twin: FoldedMatch, viewer: int, chance: Chance) -> Step:
    """Some seat's action that is legal in both worlds, or failing that its resignation."""
    seat = chance.choice(playing(real))
    if legal := legal_for(real, seat):
        with in_twin(viewer):
            theirs = Listing(legal_for(twin, seat))
        for _ in range(3):
            if (action := any_of(legal, chance)) in theirs:
                return Step(seat, action)
    return Step(seat)


def check_next_event(
    real: FoldedMatch, twin: FoldedMatch, viewer: int, step: Step, warn: Warn
) -> None:
    with trying(real, step):
        ours = _sequel(real, viewer)
    with in_twin(viewer), trying(twin, step) as result:
        if not result.HasField("accepted"):
            if step.seat != viewer:
                # It takes a card, say, that its seat doesn't hold in this world.
                return
            why = f"{step} is no longer accepted: {brief(result)}"
            raise CheckFailed(Law.REFUSAL_LEAK, f"{_premise(viewer)}, {why}")
        theirs = _sequel(twin, viewer)
    _compare_sequels(real, viewer, ours, theirs, f"{_premise(viewer)}, after {step}", warn)


def check_delays(
    real: FoldedMatch, twin: FoldedMatch, viewer: int, bot: AnyBot, chance: Chance
) -> None:
    """Another seat's bot takes the same time in both worlds, if its move looks the same in both."""

    def seen(world: FoldedMatch, step: Step) -> list[Message] | None:
        with trying(world, step) as result:
            return facts_seen(world, viewer) if result.HasField("accepted") else None

    def timed(plan: Plan) -> str:
        return f"{plan.delay_micros / 1e6:g} seconds over {brief(plan.action)}"

    for seat in (each for each in playing(real) if each != viewer):
        seed = chance.below(2**64)
        if (ours := plan_of(real, seat, bot, seed, None)) is None:
            continue
        with in_twin(viewer):
            theirs = plan_of(twin, seat, bot, seed, None)
        if theirs is None or ours.delay_micros == theirs.delay_micros:
            continue
        facts = seen(real, Step(seat, ours.action))
        with in_twin(viewer):
            if facts is not None and facts == seen(twin, Step(seat, theirs.action)):
                raise CheckFailed(
                    Law.DELAY_LEAK,
                    f"{_premise(viewer)}, seat {seat}'s bot takes {timed(theirs)}, in place of"
                    f" {timed(ours)}. The moves look the same, so the delay gives a secret away."
                    " A Choice's patience must depend only on what is public.",
                )


def check_sealed(real: FoldedMatch, seat: int, chance: Chance, warn: Warn) -> None:
    """Two actions of one sealed type look the same to everyone but their sender."""
    legal, others = legal_for(real, seat), [viewer for viewer in viewers(real) if viewer != seat]
    for kind in real.game.sealed:
        of_kind = [each for each in legal if isinstance(action_of(each), kind)]
        actions = [action for each in chance.shuffled(of_kind)[:2] for action in ends_of(each)]
        if len(actions) < 2:
            continue
        steps = Step(seat, actions[0]), Step(seat, actions[-1])
        sequels = []
        for step in steps:
            with trying(real, step):
                sequels.append([_sequel(real, viewer) for viewer in others])
        for viewer, first, second in zip(others, *sequels, strict=True):
            premise = f"For {viewer_name(viewer)}, between {steps[0]} and {steps[1]}"
            try:
                _compare_sequels(real, viewer, first, second, premise, warn)
            except CheckFailed as failure:
                raise CheckFailed(Law.SEALED_LEAK, failure.message) from None


def _sequel(match: FoldedMatch, viewer: int) -> _Sequel:
    return _Sequel(facts_seen(match, viewer), _Position.of(match, viewer))


def _compare_sequels(
    match: FoldedMatch, viewer: int, ours: _Sequel, theirs: _Sequel, premise: str, warn: Warn
) -> None:
    def revealing(facts: Sequence[Message | None]) -> list[Message]:
        games = (fact for fact in facts if fact is not None and type(fact) not in REFEREE_FACTS)
        return [fact for fact in games if match.game.reveals(fact, viewer)]

    if all(any(isinstance(f, MatchEnded) for f in sequel.facts) for sequel in (ours, theirs)):
        return  # C8
    for pair in zip_longest(ours.facts, theirs.facts):
        if pair[0] != pair[1]:
            if revealing(pair):
                return
            raise CheckFailed(
                Law.FACT_LEAK,
                f"{premise}, the facts first differ at one that `reveals` doesn't name:\n"
                f"- {brief(pair[0])}\n+ {brief(pair[1])}",
            )
    if not (meant_to_tell := revealing(ours.facts)):
        _compare_positions(ours.position, theirs.position, f"{premise}, with the same facts")
    elif (view := ours.position.view) != theirs.position.view:
        place = view.DESCRIPTOR.name + differing_field(view, theirs.position.view)
        kinds = listed(sorted({fact.DESCRIPTOR.name for fact in meant_to_tell}))
        warn(
            f"{place} after {kinds}",
            f"The next event can show {viewer_name(viewer)} something new in {place} that its facts"
            f" don't tell them. `reveals` names {kinds}, so put it there, with them in the"
            " audience. Otherwise their log, and any frontend that follows events, will miss it.",
        )


def _compare_positions(ours: _Position, theirs: _Position, premise: str) -> None:
    if ours.view.SerializeToString() != theirs.view.SerializeToString():
        law, what, changes = Law.VIEW_LEAK, "view differs", difference(ours.view, theirs.view)
    elif ours.prompts != theirs.prompts:
        law, what = Law.PROMPT_LEAK, "prompts differ"
        changes = difference(ours.prompts, theirs.prompts)
    elif ours.legal != theirs.legal:
        law, what = Law.LEGAL_LEAK, "legal actions differ"
        changes = difference(*([brief(action_of(a)) for a in p.legal] for p in (ours, theirs)))
    else:
        return
    raise CheckFailed(law, f"{premise}, the {what}:\n{changes}")
