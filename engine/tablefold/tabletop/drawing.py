"""The layout of a view, and what a person picks on it to mean each action."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Names, layout, listed
from tablefold.engine.kit import parse_cards
from tablefold.engine.layout import Choice, Element, ElementState, Pick
from tablefold.tabletop.actions import Sent
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.phrases import capital, spaced, title_of
from tablefold.tabletop.pieces import CARDS, Card, Seat, Token
from tablefold.tabletop.wording import label_of, with_names

_MIDDLE, _SPREAD, _IN_HAND = 0, -1, -2
_MOST_SIDE_BY_SIDE = 6
_PLAYING_CARDS = {card.name: parse_cards(card.name)[0] for card in CARDS}


def _drawn(contents: Contents, zone: pb.Zone) -> list[str]:
    """The pieces of a zone that get an element each."""
    declared = contents.zones[zone.name]
    if zone.name.startswith("_"):
        return []
    return list(zone.pieces[-1:] if declared.is_pile else zone.pieces)


class Drawing:
    """A name that starts with an underscore is left out."""

    def __init__(self, contents: Contents, view: pb.View, viewer: int, names: Names) -> None:
        self._contents, self._view, self._viewer, self._names = contents, view, viewer, names
        self._ids = layout.Ids()

    def table(self) -> Element:
        values: defaultdict[int, list[Element]] = defaultdict(list)
        for value in self._view.values:
            if not value.name.startswith("_"):
                text = with_names(self._contents.values[value.name].in_words(value), self._names)
                key = f"value {value.name} {value.seat}"
                values[value.seat].append(layout.counter(key, title_of(value.name), text))
        seats, things = range(1, self._view.players + 1), self._things()
        if not things[_MIDDLE] and not things[_SPREAD]:
            # With nothing else there, what the seats have is in the middle of the table.
            own = [self._in_the_middle(seat, things.pop(seat)) for seat in seats if things[seat]]
            things[_SPREAD] = own
        # Side by side, two spreads of cards would look like one.
        together = things[_MIDDLE] + things[_SPREAD][:1]
        rows = [layout.row("middle", *together), *things[_SPREAD][1:]]
        return layout.table(
            layout.row("status", *values[0], role="status") if values[0] else None,
            *(self._seat(seat, values[seat] + things[seat]) for seat in seats),
            layout.column("board", *rows, role="board") if together else None,
            layout.row("hands", *things[_IN_HAND], role="hand") if things[_IN_HAND] else None,
        )

    def _things(self) -> defaultdict[int, list[Element]]:
        """By the seat that they lie in front of, or else by where they lie."""
        things: defaultdict[int, list[Element]] = defaultdict(list)
        things[_MIDDLE] += self._grid()
        for zone in self._view.zones:
            declared = self._contents.zones[zone.name]
            if zone.name.startswith("_"):
                continue
            if zone.seat == self._viewer and declared.seen_by == "owner":
                things[_IN_HAND].append(self._zone(zone, f"Your {spaced(zone.name)}"))
            else:
                where = zone.seat or (_MIDDLE if declared.is_pile else _SPREAD)
                things[where].append(self._zone(zone, title_of(zone.name)))
        for dice in self._view.dice:
            things[dice.seat or _MIDDLE].append(self._dice(dice))
        return things

    def _in_the_middle(self, seat: int, things: list[Element]) -> Element:
        name, face = self._names[seat], things[0].face
        if len(things) > 1:
            return layout.row(f"things {seat}", *things, title=name, seat=seat)
        titled = replace(face, title=f"{name}'s {face.title.lower()}", seat=seat)
        return replace(things[0], face=titled)

    def _seat(self, seat: int, parts: list[Element]) -> Element:
        badges: list[str] = []
        states: tuple[ElementState, ...] = ()
        for question in self._view.questions:
            if question.seat == seat and question.sealed:
                badges.append(f"chose {listed(question.answer)}" if question.answer else "ready")
            elif question.seat == seat and not question.is_offer:
                states = ("active",)
        for withdrawn in self._view.withdrawn:
            if withdrawn.seat == seat:
                badges.append("resigned" if withdrawn.resigned else "out")
                states = ("out",)
        return layout.row(
            f"pick {Seat(seat)}",
            *parts,
            title=self._names[seat],
            role="player",
            seat=seat,
            badges=tuple(badges),
            states=states,
        )

    def _zone(self, zone: pb.Zone, title: str) -> Element:
        declared, key = self._contents.zones[zone.name], f"zone {zone.name} {zone.seat}"
        states: tuple[ElementState, ...] = ("face_down",) if declared.seen_by == "nobody" else ()
        pieces = [self._piece(name, states) for name in _drawn(self._contents, zone)]
        if declared.is_pile or not pieces:
            return layout.pile(key, *pieces, count=zone.count, title=title)
        if declared.seen_by == "owner" or zone.count > _MOST_SIDE_BY_SIDE:
            return layout.fan(key, *pieces, title=title)
        return layout.row(key, *pieces, title=title)

    def _piece(self, name: str, states: tuple[ElementState, ...] = ()) -> Element:
        piece, key = self._contents.pieces[name], self._ids.next(f"piece {name} #")
        pick_as = f"pick {name}"
        if isinstance(piece, Card) and name in _PLAYING_CARDS:
            return layout.playing_card(key, _PLAYING_CARDS[name], pick_as=pick_as, states=states)
        if isinstance(piece, Token):
            return layout.token(key, name, color=piece.color, pick_as=pick_as, states=states)
        return layout.card(key, name, piece.text, color=piece.color, pick_as=pick_as, states=states)

    def _dice(self, dice: pb.Rolled) -> Element:
        key = f"dice {dice.dice} {dice.seat}"
        each_die = (layout.die(f"{key} {at}", face) for at, face in enumerate(dice.faces))
        return layout.row(key, *each_die, title=title_of(dice.dice))

    def _grid(self) -> Iterator[Element]:
        if (grid := self._contents.grid) is None:
            return
        pieces = {each.square: self._contents.pieces[each.piece] for each in self._view.squares}

        def square(name: str) -> Element:
            piece = pieces.get(name)
            token = layout.token(f"on {name}", piece.name, color=piece.color) if piece else None
            return layout.place(f"pick {name}", token, title=name)

        yield layout.grid("grid", *map(square, grid.names.values()), columns=grid.columns)


@lru_cache(maxsize=64)
def _on_the_table(contents: Contents, packed_view: bytes) -> Counter[str]:
    """The words that an element stands for. It is asked for each of a seat's actions in turn."""
    view = pb.View.FromString(packed_view)
    words = Counter(name for zone in view.zones for name in _drawn(contents, zone))
    words.update(str(Seat(seat)) for seat in range(1, view.players + 1))
    words.update(contents.grid.names.values() if contents.grid else ())
    return words


def picks_of(contents: Contents, action: Sent, view: pb.View, seat: int) -> list[Pick]:
    there = _on_the_table(contents, view.SerializeToString())
    declared = contents.actions[action.action]

    def pick(word: str, at: int = len(action.choices)) -> str | Choice:
        if word in there:
            return f"pick {word}"
        return Choice(capital(declared.phrase.label(at, word) if declared.phrase else word))

    if declared.choices is None:
        return [Choice(label_of(contents, action))]
    button = Choice(title_of(action.action))
    if action.HasField("number"):
        return [button]
    picks: list[Pick] = [pick(word, at) for at, word in enumerate(action.choices)]
    if action.several or not action.choices:
        # It may be part of a larger set, so a button ends it.
        picks += [layout.any_order(map(pick, action.several)), button]
    asked = (name for each in view.questions if each.seat == seat for name in each.actions)
    has_rivals = any(name != action.action and contents.actions[name].choices for name in asked)
    return [button, *picks] if has_rivals else picks
