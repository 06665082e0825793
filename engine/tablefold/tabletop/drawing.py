"""The layout of a view, and what a person picks on it to mean each action."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Names, layout
from tablefold.engine.kit import parse_cards
from tablefold.engine.layout import Choice, Element, Pick, State
from tablefold.tabletop.actions import Sent
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.pieces import CARDS, Card, Seat, Token
from tablefold.tabletop.wording import capital, spaced, with_names

_MOST_SIDE_BY_SIDE = 6
_PLAYING_CARDS = {card.name: parse_cards(card.name)[0] for card in CARDS}


def _title(name: str) -> str:
    return capital(spaced(name))


def _drawn(contents: Contents, zone: pb.Zone) -> list[str]:
    """The pieces of a zone that get an element each."""
    declared = contents.zones[zone.name]
    if zone.name.startswith("_"):
        return []
    is_pile = declared.stacked or declared.seen_by == "nobody"
    return list(zone.pieces[-1:] if is_pile else zone.pieces)


class Drawing:
    """A name that starts with an underscore is left out."""

    def __init__(self, contents: Contents, view: pb.View, viewer: int, names: Names) -> None:
        self._contents, self._view, self._viewer, self._names = contents, view, viewer, names
        self._ids = layout.Ids()

    def table(self) -> Element:
        view, viewer = self._view, self._viewer
        values: defaultdict[int, list[Element]] = defaultdict(list)
        things: defaultdict[int, list[Element]] = defaultdict(list)
        hands = []
        for value in view.values:
            if not value.name.startswith("_"):
                text = with_names(self._contents.values[value.name].in_words(value), self._names)
                key = f"value {value.name} {value.seat}"
                values[value.seat].append(layout.counter(key, _title(value.name), text))
        things[0] += self._grid()
        for zone in view.zones:
            if zone.name.startswith("_"):
                continue
            if zone.seat == viewer and self._contents.zones[zone.name].seen_by == "owner":
                hands.append(self._zone(zone, f"Your {spaced(zone.name)}"))
            else:
                things[zone.seat].append(self._zone(zone, _title(zone.name)))
        for dice in view.dice:
            things[dice.seat].append(self._dice(dice))
        seats = range(1, view.players + 1)
        return layout.table(
            layout.row("status", *values[0], role="status") if values[0] else None,
            *(self._seat(seat, values[seat] + things[seat]) for seat in seats),
            layout.row("middle", *things[0], role="board") if things[0] else None,
            layout.row("hands", *hands, role="hand") if hands else None,
        )

    def _seat(self, seat: int, parts: list[Element]) -> Element:
        view = self._view
        asked = [each for each in view.questions if each.seat == seat and not each.is_offer]
        gone = [
            "resigned" if each.resigned else "out" for each in view.withdrawn if each.seat == seat
        ]
        chosen = [
            f"chose {', '.join(q.answer)}" if q.answer else "ready" for q in asked if q.sealed
        ]
        states: tuple[State, ...] = (
            ("out",) if gone else ("active",) if asked and not chosen else ()
        )
        return layout.row(
            f"pick {Seat(seat)}",
            *parts,
            title=self._names[seat],
            role="player",
            seat=seat,
            badges=(*gone, *chosen),
            states=states,
        )

    def _zone(self, zone: pb.Zone, title: str) -> Element:
        declared, key = self._contents.zones[zone.name], f"zone {zone.name} {zone.seat}"
        is_face_down = declared.seen_by == "nobody"
        states: tuple[State, ...] = ("face_down",) if is_face_down else ()
        pieces = [self._piece(name, states) for name in _drawn(self._contents, zone)]
        if is_face_down or declared.stacked or len(pieces) < zone.count:
            return layout.pile(key, *pieces, count=zone.count, title=title)
        if declared.seen_by == "owner" or zone.count > _MOST_SIDE_BY_SIDE:
            return layout.fan(key, *pieces, title=title)
        return layout.row(key, *pieces, title=title)

    def _piece(self, name: str, states: tuple[State, ...] = ()) -> Element:
        piece, key = self._contents.pieces[name], self._ids.next(f"piece {name} #")
        pick_as = f"pick {name}"
        if isinstance(piece, Card) and name in _PLAYING_CARDS:
            return layout.playing_card(key, _PLAYING_CARDS[name], pick_as=pick_as, states=states)
        if isinstance(piece, Token):
            return layout.token(key, name, color=piece.color, pick_as=pick_as, states=states)
        return layout.card(key, name, piece.text, color=piece.color, pick_as=pick_as, states=states)

    def _dice(self, dice: pb.Rolled) -> Element:
        key = f"dice {dice.dice} {dice.seat}"
        each_die = (
            layout.die(f"{key} {at}", face) if face else layout.token(f"{key} {at}", "?")
            for at, face in enumerate(dice.faces)
        )
        return layout.row(key, *each_die, title=_title(dice.dice))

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

    def pick(word: str) -> str | Choice:
        return f"pick {word}" if word in there else Choice(capital(word))

    button = Choice(_title(action.action))
    if not (action.choices or action.several):
        return [button]
    picks: list[Pick] = [*map(pick, action.choices)]
    if action.several:
        # It may be part of a larger set, so a button ends it.
        picks += [layout.any_order(map(pick, action.several)), button]
    asked = (name for each in view.questions if each.seat == seat for name in each.actions)
    has_rivals = any(name != action.action and contents.actions[name].choices for name in asked)
    return [button, *picks] if has_rivals else picks
