"""A viewer's layout as a message: whole, or as what has changed since the event before."""

from functools import cache, lru_cache
from operator import itemgetter

from google.protobuf.message import Message
from msgspec import Struct
from msgspec.structs import asdict

from tablefold.api.v1 import cards_pb2, layout_pb2
from tablefold.api.v1.layout_pb2 import Layout, LayoutMode
from tablefold.engine.kit import card_message
from tablefold.engine.present.plain_layout import plain_layout
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.elements import ROOT_ID, Element, Face
from tablefold.engine.rules.errors import invalid
from tablefold.engine.rules.wording import counted

MOST_ELEMENTS = 5000


class _Drawn(Struct):
    mark: bytes
    root: Element
    ids: set[str]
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
            root = root_of(match, viewer, view)
            if drawn is not None and drawn.mark == match.history.mark(match.seq - 1):
                drawn = _Drawn(
                    match.mark, root, drawn.ids, changes_between(drawn.root, root, drawn.ids)
                )
            else:
                drawn = _Drawn(match.mark, root, set(faces_of(root)), None)
            self._last[viewer] = drawn
        if as_changes and drawn.changes is not None:
            return drawn.changes
        if drawn.whole is None:
            drawn.whole = whole_of(drawn.root)
        return drawn.whole


def check_layout_mode(mode: int) -> None:
    if mode not in LayoutMode.values():
        raise invalid(f"layout must be whole or changes, or be left out, and is {mode}.")


def root_of(match: FoldedMatch, viewer: int, view: Message) -> Element:
    """Raises whatever the game does."""
    game, names = match.game, match.table.names
    root = game.layout(view, viewer, names) or plain_layout(game, view, names)
    if root.face.id != ROOT_ID:
        raise ValueError("A layout must be made with `layout.table`.")
    return root


def faces_of(*parts: Element) -> dict[str, Face]:
    """By id, each before those that it holds. Raises `ValueError` if no layout may have them."""
    elements = list(parts)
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


def whole_of(root: Element) -> Layout:
    whole = Layout.FromString(b"".join(map(_packed, faces_of(root).values())))
    whole.whole = True
    return whole


def changes_between(old: Element, new: Element, ids: set[str]) -> Layout:
    """`ids` are the old layout's, and become the new one's unless this raises.

    Games remember the parts of their tables, so a part that is the same object is not gone into.
    """
    pairs, changed = [(old, new)], []
    left: list[Element] = []
    came: list[Element] = []
    for was, now in pairs:
        if was is now:
            continue
        if was.face != now.face:
            changed.append(now.face)
        if was.face.children == now.face.children:
            pairs += zip(was.children, now.children, strict=True)
        else:
            left += was.children
            came += now.children
    removed = []
    if left or came:
        before, after = faces_of(*left), faces_of(*came)
        changed += [face for key, face in after.items() if before.get(key) != face]
        removed, added = [key for key in before if key not in after], after.keys() - before.keys()
        if len(ids) + len(added) - len(removed) > MOST_ELEMENTS or not ids.isdisjoint(added):
            faces_of(new)  # It raises, and says why.
        ids.difference_update(removed)
        ids.update(added)
    changes = Layout.FromString(b"".join(map(_packed, changed)))
    if removed:
        changes.removed.extend(removed)
    return changes


@lru_cache(maxsize=10_000)
def _packed(face: Face) -> bytes:
    """A `Layout` of this element alone. Several, joined, are one with them all."""
    fields = dict(filter(itemgetter(1), asdict(face).items()))
    for name in ("kind", "role", "color"):
        if name in fields:
            fields[name] = _number_of(name, fields[name])
    if face.states:
        fields["states"] = [_number_of("state", each) for each in face.states]
    if face.card:
        fields["card"] = card_message(face.card)
    fields["label"] = face.label or _spoken(face)
    return Layout(elements=[layout_pb2.Element(**fields)]).SerializeToString()


@cache
def _number_of(enum: str, value: str) -> int:
    return int(getattr(layout_pb2, f"ELEMENT_{enum}_{value}".upper()))


def _spoken(face: Face) -> str:
    match face.kind:
        case "playing_card":
            words = _card_in_words(card_message(face.card)) if face.card else "face-down card"
        case "pile":
            words = f"{face.title or 'Pile'}: {counted(face.value, 'card')}"
        case "die":
            words = f"{face.title or 'Die'}: {face.value or 'hidden'}"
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
