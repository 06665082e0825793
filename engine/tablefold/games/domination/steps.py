"""Pending work, as a stack of steps that facts add to and take from."""

from collections.abc import Iterable

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import EVERYONE, Context


def effect_steps(seat: int, card: str, effects: Iterable[cards.Effect]) -> list[pb.Step]:
    return [pb.Step(kind=pb.STEP_KIND_EFFECT, seat=seat, card=card, effect=e) for e in effects]


def queue(steps: list[pb.Step], context: Context) -> None:
    """Put these steps, in this order, ahead of all that are pending."""
    if steps:
        context.emit(pb.StepsQueued(steps=steps), to=EVERYONE)


def take(context: Context, left: int = 0) -> None:
    """Be done with the next step, unless it has cards `left` to pick."""
    context.emit(pb.StepTaken(left=left), to=EVERYONE)
