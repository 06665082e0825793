"""What a person selects to mean each legal action."""

from collections import Counter

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import LegalAction
from tablefold.engine.rules.elements import AnyOrder, Choice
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
        add = listed.picks.add
        for pick in self._game.picks(action, self._view, self._seat) or [self._button(listed.text)]:
            if isinstance(pick, str):
                add(element=pick)
            elif isinstance(pick, Choice):
                add(choice=pick.text)
            else:
                _add_set(listed, pick)
        for number in listed.ranges:
            field = action.DESCRIPTOR.fields_by_name[number.field]
            number.field_number = field.number if field.type in _VARINTS else 0

    def _button(self, text: str) -> Choice:
        """A game that knows nothing of picks may give two actions the same text."""
        self._buttons[text] += 1
        return Choice(text if self._buttons[text] == 1 else f"{text} ({self._buttons[text]})")


def _add_set(listed: LegalAction, picks: AnyOrder) -> None:
    for each in picks.picks:
        if isinstance(each, str):
            listed.picks.add(element=each, any_order=True)
        else:
            listed.picks.add(choice=each.text, any_order=True)
