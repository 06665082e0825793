"""The armies of Technician, Magician, Soldier, Spy: a row a seat, and a column a position.

Each card has its handle beneath it. Face-up cards are white, and face-down ones are blue. Where
there is room, the cards are drawn as boxes.
"""

from collections.abc import Iterable, Mapping
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.cli.tables.parts import (
    RED_SUITS,
    SUITS,
    WIDTH,
    Sized,
    card_label,
    cropped,
    fitted,
    seat_name,
)
from tablefold.games.soldier_spy.text import EFFECTS

_POSITIONS = ("Front", "Left", "Right", "Rear")
_EFFECTS = {
    pb.EFFECT_RALLY: "Rally: 2-5{} +3",
    pb.EFFECT_FATIGUE: "Fatigue: {} -2",
    pb.EFFECT_FOG: "Fog",
    pb.EFFECT_MANOEUVRES: "Manoeuvres",
    pb.EFFECT_OPEN_GROUND: "Open ground",
    pb.EFFECT_STORM: "Storm",
    pb.EFFECT_ECLIPSE: "Eclipse",
    pb.EFFECT_CALM: "Calm",
}
_DOING = {
    pb.PHASE_DIRECTION: "chooses the direction",
    pb.PHASE_ROUND: "is to act",
    pb.PHASE_ANSWER: "answers",
    pb.PHASE_DUEL: "wagers",
    pb.PHASE_SACRIFICE: "may save it",
}
_LEGEND = "» attacks  ! attacked  x dead  · no action  ↑ face up  ° seen by all  + immune"

_NAME_WIDTH = 10
_UNIT_WIDTH, _BOXED_UNIT_WIDTH = 16, 23
_BOXED_WIDTH = _NAME_WIDTH + len(_POSITIONS) * (_BOXED_UNIT_WIDTH + 1)
_CARDS_IN_A_UNIT = 4


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    return Sized(partial(_table, view, viewer, names))


def _table(view: pb.View, viewer: int, names: Mapping[int, str], width: int, height: int) -> Group:
    is_boxed = width >= _BOXED_WIDTH and height >= 3 + 4 * len(view.seats)
    unit_width = _BOXED_UNIT_WIDTH if is_boxed else _UNIT_WIDTH
    width, marks = _BOXED_WIDTH if is_boxed else WIDTH, _marks(view)

    def row(head: Text, units: Iterable[Text]) -> Text:
        cells = [fitted(head, _NAME_WIDTH), *(fitted(unit, unit_width) for unit in units)]
        return Text.assemble(("│", "dim")).join(cells)

    heads = [Text(f"{name:^{unit_width}}", "bold") for name in _POSITIONS]
    rows = [
        _status(view, names, width),
        row(Text(f"Turn {view.turn}" if view.turn else "", "dim"), heads),
    ]
    has_rules = len(rows) + 3 * len(view.seats) <= height
    for seat in view.seats:
        if has_rules:
            notes = (f"┼{_notes(unit) if is_boxed else '':─^{unit_width}}" for unit in seat.units)
            rows.append(Text("─" * _NAME_WIDTH + "".join(notes), "dim"))
        units = [(_boxed_unit if is_boxed else _unit)(unit, marks) for unit in seat.units]
        margin = [_owner(view, seat, viewer, names), _standing(seat), Text()]
        rows += map(row, margin, zip(*units, strict=True))
    footer = [Text(_LEGEND + ("  =N Strength now" if is_boxed else ""), "dim")]
    if view.effect:
        footer.append(Text(EFFECTS[view.effect], "green"))
    if view.cleared:
        footer.append(Text(f"Fallen: {' '.join(map(card_label, reversed(view.cleared)))}", "dim"))
    return Group(*rows, *(cropped(line, width) for line in footer[: height - len(rows)]))


def _status(view: pb.View, names: Mapping[int, str], width: int) -> Text:
    weather = Text()
    if view.quiet_turns:
        weather.append(f" Quiet {view.quiet_turns}/3", "magenta")
    if view.effect:
        effect = _EFFECTS[view.effect].format(SUITS[view.environment.suit])
        weather.append(f" {card_label(view.environment)} {effect}", "green")
    return Text.assemble(fitted(_waiting_for(view, names), width - weather.cell_len), weather)


def _waiting_for(view: pb.View, names: Mapping[int, str]) -> Text:
    if view.phase == pb.PHASE_OVER:
        return Text("The war is over.", "bold")
    if view.phase == pb.PHASE_SETUP:
        return Text("The armies are being arranged.", "yellow")
    if view.phase == pb.PHASE_STOP:
        return Text(f"Stop with a {'tie' if view.stop.tie else 'count'}?", "yellow")
    name = seat_name(view.waiting[0], names, _NAME_WIDTH, "yellow")
    status = name.append(f" {_DOING[view.phase]}")
    if view.attacks:
        attack = view.attacks[0]
        status.append(f": {'+'.join(f'#{each}' for each in attack.attackers)} » #{attack.target}")
        if attack.share:
            status.append(f" with {attack.share}")
        if view.phase == pb.PHASE_DUEL and attack.wagers:
            status.append(f", against {attack.wagers[0]}")
        elif attack.is_sealed:
            known = attack.sealed_wager if attack.HasField("sealed_wager") else "wager"
            status.append(f", against a sealed {known}")
    return status


def _owner(view: pb.View, seat: pb.SeatView, viewer: int, names: Mapping[int, str]) -> Text:
    ink = "dim" if seat.resigned else "bold cyan" if seat.seat == viewer else "bold"
    arrow = "▸" if seat.seat in view.waiting else " "
    return Text.assemble((arrow, "yellow"), seat_name(seat.seat, names, _NAME_WIDTH - 1, ink))


def _standing(seat: pb.SeatView) -> Text:
    if seat.resigned:
        return Text(" resigned", "dim")
    return Text.assemble((f" seat {seat.seat} ", "dim"), (f"♛{seat.commanders}", "yellow"))


def _notes(unit: pb.UnitView) -> str:
    if unit.cards and not unit.commanded:
        return " held back, no ♛ " if unit.held_back else " no ♛ "
    return " held back " if unit.held_back else ""


def _piles(unit: pb.UnitView, marks: dict[int, str]) -> list[list[pb.CardView]]:
    if len(unit.cards) <= _CARDS_IN_A_UNIT:
        return [[card] for card in unit.cards]
    # Only captured Ballistas can crowd a unit, so they are stacked, with any in play on top.
    aces = [c for c in unit.cards if c.face_up and c.card.rank == cards_pb2.RANK_ACE]
    piles = [[card] for card in unit.cards if card not in aces]
    return [*piles, sorted(aces, key=lambda ace: ace.handle not in marks)]


def _unit(unit: pb.UnitView, marks: dict[int, str]) -> tuple[Text, ...]:
    if not unit.cards:
        return Text(f"{'destroyed':^{_UNIT_WIDTH}}", "dim"), Text()
    piles = _piles(unit, marks)
    gap = Text(" " if len(piles) <= _CARDS_IN_A_UNIT else "")
    tops = ((pile[0].handle, *_mark(pile[0], unit, marks)) for pile in piles)
    handles = gap.join(Text(f"{handle:>2}{mark or ' '}", ink) for handle, mark, ink in tops)
    return gap.join(map(_pile, piles)), handles


def _boxed_unit(unit: pb.UnitView, marks: dict[int, str]) -> tuple[Text, ...]:
    """Each card has its mark and any changed Strength above it, and its handle below."""
    if not unit.cards:
        return Text(), Text(f"{'destroyed':^{_BOXED_UNIT_WIDTH}}", "dim"), Text()
    piles, boxes = _piles(unit, marks), []
    for pile in piles:
        card = pile[0]
        mark, ink = _mark(card, unit, marks)
        printed = 5 if card.card.rank == cards_pb2.RANK_ACE else min(card.card.rank, 10)
        now = f"={card.strength}" if card.strength != printed else ""
        # A Strength of 10 fills the edge, and then the mark takes the corner.
        top = f"╭{mark + now:─<3}"[-4:] + "╮"
        middle = Text.assemble(("│", ink), _pile(pile), ("│", ink))
        boxes.append((Text(top, ink), middle, Text(f"╰{f'#{card.handle}':─<3}╯", ink)))
    if len(boxes) <= _CARDS_IN_A_UNIT:
        return tuple(Text(" ").join(lines) for lines in zip(*boxes, strict=True))
    # They overlap, as in a fan.
    fanned = (
        Text().join(line[:4] for line in lines) + lines[-1][4:]
        for lines in zip(*boxes, strict=True)
    )
    return tuple(fanned)


def _marks(view: pb.View) -> dict[int, str]:
    """For the cards in an attack, or in the viewer's plan."""
    marks = dict.fromkeys([*view.plan.cards, view.plan.ballista], "»")
    marks[view.plan.split_target] = "!"
    for attack in view.attacks:
        marks |= dict.fromkeys([*attack.attackers, attack.ballista], "»")
        marks[attack.target] = "!"
    return marks


def _pile(pile: list[pb.CardView]) -> Text:
    top = pile[0]
    if len(pile) > 1:
        face = f"A×{len(pile)}"
    elif top.HasField("card"):
        face = card_label(top.card)
    else:
        face = f"?{SUITS[top.suit]}" if top.suit else "▒▒▒"
    is_red = (top.card.suit or top.suit) in RED_SUITS
    if top.dead:
        ink = "dim strike"
    elif top.face_up:
        ink = f"{'red3' if is_red else 'grey0'} on grey93"
    elif top.suit or top.HasField("card"):
        ink = f"bold {'light_coral' if is_red else 'grey100'} on navy_blue"
    else:
        ink = "blue on navy_blue"
    return Text(f"{face:>3}", ink)


def _mark(card: pb.CardView, unit: pb.UnitView, marks: dict[int, str]) -> tuple[str, str]:
    """With its ink."""
    states = (
        (card.dead, "x", "red"),
        (card.handle in marks, marks.get(card.handle, ""), "bold yellow"),
        (card.acted or card.tapped or unit.acted, "·", "dim"),
        (bool(card.immune_to), "+", "green"),
        (card.face_up, "↑", "dim"),
        (card.shown, "°", "dim"),
    )
    return next(((mark, ink) for holds, mark, ink in states if holds), ("", "dim"))
