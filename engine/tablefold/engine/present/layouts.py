"""A viewer's layout as a message: whole, or as what has changed since the event before."""

from functools import lru_cache
from typing import TypeAlias

from google.protobuf.message import Message
from msgspec import Struct
from msgspec.structs import asdict

from tablefold.api.v1 import cards_pb2, layout_pb2
from tablefold.api.v1.layout_pb2 import Layout
from tablefold.engine.kit import card_message
from tablefold.engine.present.plain_layout import plain_layout
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.elements import ROOT_ID, Element, Face
from tablefold.engine.rules.wording import counted

MOST_ELEMENTS = 5000

Faces: TypeAlias = dict[str, Face]
"""A layout's elements by id, each before those that it holds."""


class _Drawn(Struct):
    mark: bytes
    faces: Faces
    changes: Layout | None
    """From the layout after the event before, if that one was at hand."""
    whole: Layout | None = None


class Layouts:
    """Each viewer's last layout of one match. It goes by marks, so a roll-back can't mislead it."""

    __slots__ = ("_last",)

    def __init__(self) -> None:
        self._last: dict[int, _Drawn] = {}

    def of(self, match: FoldedMatch, viewer: int, view: Message, *, as_changes: bool) -> Layout:
        """Changes are for one who has this viewer's layout after the event before. It is shared."""
        drawn = self._last.get(viewer)
        if drawn is None or drawn.mark != match.mark:
            faces, changes = faces_of(match, viewer, view), None
            if drawn is not None and drawn.mark == match.history.mark(match.seq - 1):
                changes = changes_between(drawn.faces, faces)
            drawn = self._last[viewer] = _Drawn(match.mark, faces, changes)
        if as_changes and drawn.changes is not None:
            return drawn.changes
        if drawn.whole is None:
            drawn.whole = whole_of(drawn.faces)
        return drawn.whole


def faces_of(match: FoldedMatch, viewer: int, view: Message) -> Faces:
    """Raises whatever the game does, and `ValueError` for a tree that is no layout."""
    game, names = match.game, match.table.names
    root = game.layout(view, viewer, names) or plain_layout(game, view, names)
    if root.face.id != ROOT_ID:
        raise ValueError("A layout must be made with `layout.table`.")
    elements: list[Element] = [root]
    for element in elements:
        elements += element.children
        if len(elements) > MOST_ELEMENTS:
            raise ValueError(f"A layout may have {MOST_ELEMENTS:,} elements.")
    faces = {element.face.id: element.face for element in elements}
    if len(faces) < len(elements):
        ids = [element.face.id for element in elements]
        twice = next(each for at, each in enumerate(ids) if each in ids[:at])
        raise ValueError(f"Two elements of the layout have the id {twice!r}.")
    return faces


def whole_of(faces: Faces) -> Layout:
    return Layout(whole=True, elements=map(_message_of, faces.values()))


def changes_between(before: Faces, after: Faces) -> Layout:
    changed = [_message_of(face) for key, face in after.items() if before.get(key) != face]
    return Layout(elements=changed, removed=[key for key in before if key not in after])


@lru_cache(maxsize=10_000)
def _message_of(face: Face) -> layout_pb2.Element:
    fields = {name: value for name, value in asdict(face).items() if value}
    for name in ("kind", "role", "color"):
        if name in fields:
            fields[name] = f"ELEMENT_{name.upper()}_{fields[name].upper()}"
    fields["states"] = [f"ELEMENT_STATE_{each.upper()}" for each in face.states]
    fields["card"] = card_message(face.card) if face.card else None
    fields["label"] = face.label or _spoken(face)
    return layout_pb2.Element(**fields)


def _spoken(face: Face) -> str:
    match face.kind:
        case "playing_card":
            words = _card_in_words(card_message(face.card)) if face.card else "face-down card"
        case "pile":
            words = f"{face.title or 'Pile'}: {counted(face.value, 'card')}"
        case "die":
            words = f"{face.title or 'Die'}: {face.value}"
        case "bar":
            words = f"{face.title}: {face.value} of {face.max}"
        case _:
            words = ": ".join(filter(None, (face.title, face.text)))
    states = (each.replace("_", " ") for each in face.states)
    return ", ".join(filter(None, (words, *face.badges, *states)))


def _card_in_words(card: cards_pb2.PlayingCard) -> str:
    rank = cards_pb2.Rank.Name(card.rank).removeprefix("RANK_").lower()
    suit = cards_pb2.Suit.Name(card.suit).removeprefix("SUIT_").lower()
    return f"{rank} of {suit}" if card.suit else rank
