"""What a person selects to mean each legal action."""

from collections import Counter
from functools import lru_cache

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import LegalAction
from tablefold.engine.rules.elements import AnyOrder, Choice, Pick
from tablefold.engine.rules.game import AnyGame

_VARINTS = (
    FieldDescriptor.TYPE_INT32,
    FieldDescriptor.TYPE_INT64,
    FieldDescriptor.TYPE_UINT32,
    FieldDescriptor.TYPE_UINT64,
)


class Picker:
    """For one page of one seat's actions."""

    def __init__(self, game: AnyGame, view: Message | None, seat: int) -> None:
        self._game, self._view, self._seat = game, view, seat
        self._buttons: Counter[str] = Counter()

    def add(self, listed: LegalAction, action: Message) -> None:
        picks = self._game.picks(action, self._view, self._seat) or [self._button(listed.text)]
        listed.MergeFromString(_packed(*picks))
        for number in listed.ranges[:]:
            field = action.DESCRIPTOR.fields_by_name[number.field]
            number.field_number = field.number if field.type in _VARINTS else 0

    def _button(self, text: str) -> Choice:
        """A game that knows nothing of picks may give two actions the same text."""
        self._buttons[text] += 1
        return Choice(text if self._buttons[text] == 1 else f"{text} ({self._buttons[text]})")


@lru_cache(maxsize=10_000)
def _packed(*picks: Pick) -> bytes:
    """A `LegalAction` that has only these picks."""
    listed = LegalAction()
    for pick in picks:
        is_set = isinstance(pick, AnyOrder)
        for each in pick.picks if isinstance(pick, AnyOrder) else [pick]:
            if isinstance(each, str):
                listed.picks.add(element=each, any_order=is_set)
            else:
                listed.picks.add(choice=each.text, any_order=is_set)
    return listed.SerializeToString()
