"""The armies of Technician, Magician, Soldier, Spy: a row a seat, and a column a position.

Each card has its handle beneath it. Face-up cards are white, and face-down ones are blue.
"""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.cli.tables.parts import (
    HEIGHT,
    RED_SUITS,
    SUITS,
    WIDTH,
    card_label,
    fitted,
    seat_name,
)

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
_UNIT_WIDTH = 16
_CARDS_IN_A_UNIT = 4


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    heads = [Text(f"{name:^{_UNIT_WIDTH}}", "bold") for name in _POSITIONS]
    rows = [
        _status(view, names),
        _row(Text(f"Turn {view.turn}" if view.turn else "", "dim"), heads),
    ]
    has_room = len(rows) + 3 * len(view.seats) <= HEIGHT
    for seat in view.seats:
        if has_room:
            rows.append(Text("─" * _NAME_WIDTH + f"┼{'─' * _UNIT_WIDTH}" * len(heads), "dim"))
        faces, handles = zip(*(_unit(view, unit) for unit in seat.units), strict=True)
        rows += [_row(_owner(view, seat, viewer, names), faces), _row(_standing(seat), handles)]
    if len(rows) < HEIGHT:
        rows.append(Text(_LEGEND, "dim"))
    return Group(*rows)


def _row(head: Text, units: Sequence[Text]) -> Text:
    cells = [fitted(head, _NAME_WIDTH), *(fitted(unit, _UNIT_WIDTH) for unit in units)]
    return Text.assemble(("│", "dim")).join(cells)


def _status(view: pb.View, names: Mapping[int, str]) -> Text:
    weather = Text()
    if view.quiet_turns:
        weather.append(f" Quiet {view.quiet_turns}/3", "magenta")
    if view.effect:
        effect = _EFFECTS[view.effect].format(SUITS[view.environment.suit])
        weather.append(f" {card_label(view.environment)} {effect}", "green")
    return Text.assemble(fitted(_waiting_for(view, names), WIDTH - weather.cell_len), weather)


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
    return status


def _owner(view: pb.View, seat: pb.SeatView, viewer: int, names: Mapping[int, str]) -> Text:
    ink = "dim" if seat.resigned else "bold cyan" if seat.seat == viewer else "bold"
    arrow = "▸" if seat.seat in view.waiting else " "
    return Text.assemble((arrow, "yellow"), seat_name(seat.seat, names, _NAME_WIDTH - 1, ink))


def _standing(seat: pb.SeatView) -> Text:
    if seat.resigned:
        return Text(" resigned", "dim")
    return Text.assemble((f" seat {seat.seat} ", "dim"), (f"♛{seat.commanders}", "yellow"))


def _unit(view: pb.View, unit: pb.UnitView) -> tuple[Text, Text]:
    if not unit.cards:
        return Text(f"{'destroyed':^{_UNIT_WIDTH}}", "dim"), Text()
    marks = _marks(view)
    piles = [[card] for card in unit.cards]
    if len(piles) > _CARDS_IN_A_UNIT:
        # Only captured Ballistas can crowd a unit, so they are stacked, with any in play on top.
        aces = [c for c in unit.cards if c.face_up and c.card.rank == cards_pb2.RANK_ACE]
        piles = [[card] for card in unit.cards if card not in aces]
        piles.append(sorted(aces, key=lambda ace: ace.handle not in marks))
    gap = Text(" " if len(piles) <= _CARDS_IN_A_UNIT else "")
    faces = gap.join(_pile(pile) for pile in piles)
    handles = gap.join(_handle(pile[0], unit, marks) for pile in piles)
    return faces, handles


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


def _handle(card: pb.CardView, unit: pb.UnitView, marks: dict[int, str]) -> Text:
    states = (
        (card.dead, "x", "red"),
        (card.handle in marks, marks.get(card.handle, ""), "bold yellow"),
        (card.acted or card.tapped or unit.acted, "·", "dim"),
        (bool(card.immune_to), "+", "green"),
        (card.face_up, "↑", "dim"),
        (card.shown, "°", "dim"),
    )
    mark, ink = next(((mark, ink) for holds, mark, ink in states if holds), (" ", "dim"))
    return Text(f"{card.handle:>2}{mark}", ink)
