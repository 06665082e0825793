"""The leak check: two worlds that differ only in secrets must look the same to a viewer."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TypeVar

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.event_pb2 import MatchEnded
from tablefold.bots import action_of, any_of
from tablefold.engine import Chance, Legal, Prompt
from tablefold.engine.codec import REFEREE_FACTS
from tablefold.engine.match import Match, clone
from tablefold.engine.position import legal_for
from tablefold.testing.laws import check_invariants
from tablefold.testing.report import CheckFailed, CheckReport, Law, brief, difference
from tablefold.testing.steps import Step, facts_seen, playing, trying, viewer_name, viewers
from tablefold.testing.unlisted import Listing, ends_of

T = TypeVar("T")

_SHUFFLE_SAMPLES = 3


class _Position(Struct):
    """All that a viewer is told of how things stand."""

    view: Message
    legal: list[Legal]
    prompts: list[Prompt]

    @classmethod
    def of(cls, match: Match, viewer: int) -> "_Position":
        game, state = match.game, match.table.state
        legal = legal_for(match, viewer) if viewer > 0 else []
        return cls(game.view(state, viewer), legal, list(game.prompts(state)))


class _Sequel(Struct):
    """An event as a viewer got it, and where it left them."""

    facts: list[Message]
    position: _Position


def check_shuffles(real: Match, step: Step, chance: Chance) -> None:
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
            return {
                viewer: (fork.game.hidden_parts(fork.table.state, viewer), _sequel(fork, viewer))
                for viewer in (viewers(fork) if shuffles else ())
            }

    fork = real.fork()
    fork.make_chance = Reshuffling
    ours = worlds()
    for number in chance.shuffled(range(1, shuffles + 1))[:_SHUFFLE_SAMPLES]:
        shuffles, changed = 0, number
        for viewer, (hidden, sequel) in worlds().items():
            if hidden != ours[viewer][0]:
                premise = f"For {viewer_name(viewer)}, with another order for a shuffle in {step}"
                _compare_sequels(real, viewer, ours[viewer][1], sequel, premise)


def resampled(real: Match, viewer: int, chance: Chance, report: CheckReport) -> Match:
    """Another world, which this viewer must not be able to tell from the real one."""
    game, state = real.game, clone(real.table.state)
    game.resample_hidden(state, viewer, chance)
    after = game.hidden_parts(state, viewer)
    for name, part in game.hidden_parts(real.table.state, viewer).items():
        report.resampled[name] += _holds_something(part)
        report.changed[name] += after.get(name) != part
    twin = real.fork(state)
    check_invariants(twin, Law.RESAMPLING, f"resampling for {viewer_name(viewer)}")
    return twin


def _holds_something(part: object) -> bool:
    if isinstance(part, Mapping):
        part = list(part.values())
    if isinstance(part, Collection) and not isinstance(part, str | bytes):
        return any(map(_holds_something, part))
    return bool(part)


def _premise(viewer: int) -> str:
    return f"With what {viewer_name(viewer)} may not know resampled"


def check_position(real: Match, twin: Match, viewer: int) -> None:
    _compare_positions(_Position.of(real, viewer), _Position.of(twin, viewer), _premise(viewer))


def check_refusals(real: Match, twin: Match, steps: Iterable[Step]) -> None:
    for step in steps:
        with trying(real, step) as ours, trying(twin, step) as theirs:
            if ours != theirs:
                why = f"the verdict on {step} changes:\n{difference(ours, theirs)}"
                raise CheckFailed(Law.REFUSAL_LEAK, f"{_premise(step.seat)}, {why}")


def common_step(real: Match, twin: Match, chance: Chance) -> Step:
    """Some seat's action that is legal in both worlds, or failing that its resignation."""
    seat = chance.choice(playing(real))
    if legal := legal_for(real, seat):
        theirs = Listing(legal_for(twin, seat))
        for _ in range(3):
            if (action := any_of(legal, chance)) in theirs:
                return Step(seat, action)
    return Step(seat)


def check_next_event(real: Match, twin: Match, viewer: int, step: Step) -> None:
    with trying(twin, step) as result:
        if not result.HasField("accepted"):
            if step.seat != viewer:
                # It takes a card, say, that its seat doesn't hold in this world.
                return
            why = f"{step} is no longer accepted: {brief(result)}"
            raise CheckFailed(Law.REFUSAL_LEAK, f"{_premise(viewer)}, {why}")
        theirs = _sequel(twin, viewer)
    with trying(real, step):
        ours = _sequel(real, viewer)
    _compare_sequels(real, viewer, ours, theirs, f"{_premise(viewer)}, after {step}")


def check_sealed(real: Match, seat: int, chance: Chance) -> None:
    """Two actions of one sealed type look the same to everyone but their sender."""
    legal, others = legal_for(real, seat), [viewer for viewer in viewers(real) if viewer != seat]
    for kind in real.game.sealed:
        listed = [each for each in legal if isinstance(action_of(each), kind)]
        actions = [action for each in chance.shuffled(listed)[:2] for action in ends_of(each)]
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
                _compare_sequels(real, viewer, first, second, premise)
            except CheckFailed as failure:
                raise CheckFailed(Law.SEALED_LEAK, failure.message) from None


def _sequel(match: Match, viewer: int) -> _Sequel:
    return _Sequel(facts_seen(match, viewer), _Position.of(match, viewer))


def _compare_sequels(
    match: Match, viewer: int, ours: _Sequel, theirs: _Sequel, premise: str
) -> None:
    def reveal(facts: Sequence[Message | None]) -> bool:
        games = (fact for fact in facts if fact is not None and type(fact) not in REFEREE_FACTS)
        return any(match.game.reveals(fact, viewer) for fact in games)

    if all(any(isinstance(f, MatchEnded) for f in sequel.facts) for sequel in (ours, theirs)):
        return  # C8
    for pair in zip_longest(ours.facts, theirs.facts):
        if pair[0] != pair[1]:
            if reveal(pair):
                return
            raise CheckFailed(
                Law.FACT_LEAK,
                f"{premise}, the facts first differ at one that `reveals` doesn't name:\n"
                f"- {brief(pair[0])}\n+ {brief(pair[1])}",
            )
    if not reveal(ours.facts):
        _compare_positions(ours.position, theirs.position, f"{premise}, with the same facts")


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
