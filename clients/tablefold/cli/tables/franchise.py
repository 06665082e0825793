"""Franchise's table: the map, with the companies and seats beside it and the hand below."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import zip_longest

from rich.console import RenderableType
from rich.text import Text

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.cli.tables.parts import (
    Sized,
    fitted,
    seat_name,
)

PANEL_WIDTH = 35
NAME_WIDTH = 10
ROWS = "ABCDEFGHIJ"

# Indexed by company. All are light enough to carry black letters.
COLOURS = ("default", "#ff6b6b", "#5fafff", "#5fd75f", "#ffd75f", "#d787ff", "#ff9f43")
RESOURCES = {
    pb.RESOURCE_BEEF: Text("●", "#d75f5f"),
    pb.RESOURCE_POTATOES: Text("■", "#af875f"),
    pb.RESOURCE_SUGAR: Text("◆", "#87afd7"),
    pb.RESOURCE_WHEAT: Text("▲", "#d7af00"),
}
CITY, HQ, BOTH = "#", "⌂", "@"


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    return Sized(partial(_draw, view, viewer, names))


def _draw(
    view: pb.View, viewer: int, names: Mapping[int, str], width: int, height: int
) -> RenderableType:
    own = next((seat for seat in view.seats if seat.seat == viewer), pb.SeatView())
    cell_width = min((width - PANEL_WIDTH - 3) // len(ROWS), 7)
    map_width, is_tall = cell_width * len(ROWS) + 3, height >= 2 * len(ROWS) + 4
    stocks = {held.company: held.stocks for held in own.holdings}
    hand = [_hand(own.hand)] if own.hand.actions and view.phase != pb.PHASE_OVER else []
    board = [*_map(view, own, cell_width, is_tall), _legend()]
    gap = [Text()] if is_tall or len(view.companies) + len(view.seats) < 12 else []
    panel = [
        _heading(view),
        *(_company(held, stocks.get(held.company, 0)) for held in view.companies),
        *gap,
        *(_seat(view, seat, names, seat is own) for seat in view.seats),
    ]
    rolls = [_rolls(battle) for battle in view.last_battles]
    if rolls and len(panel) + 1 + len(rolls) <= height - len(hand):
        panel += [Text(), *rolls]
    else:
        board.append(_battles_in_brief(view))
    lines = [
        fitted(left, map_width) + fitted(right, PANEL_WIDTH)
        for left, right in zip_longest(board, panel, fillvalue=Text())
    ]
    return Text("\n", no_wrap=True, overflow="crop").join([*lines, *hand])


def _letter(company: int) -> str:
    return " ABCDEF"[company]


def _named(company: int, prefix: str = "") -> Text:
    return Text(prefix + _letter(company), f"bold {COLOURS[company]}")


def _square(square: pb.Square) -> str:
    return f"{ROWS[square.row - 1]}{square.column}"


def _card(card: pb.ActionCard) -> Text:
    if card.effect == pb.EFFECT_CITY:
        return Text(CITY, "bold")
    return _named(card.company, HQ if card.effect == pb.EFFECT_HQ else "")


def _money(dollars: int) -> str:
    return f"${dollars // 1_000_000}M"


def _map(view: pb.View, own: pb.SeatView, cell_width: int, is_tall: bool) -> Iterator[Text]:
    squares = {(each.square.row, each.square.column): each for each in view.squares}
    choosing = own.seat in view.waiting and view.phase == pb.PHASE_SEALING
    playable = {(at.row, at.column) for at in own.hand.locations if choosing}
    yield Text("  " + "".join(f"{column:<{cell_width}}" for column in range(1, 11)), "dim")
    for row, letter in enumerate(ROWS, start=1):
        line = Text.assemble((f"{letter} ", "dim"))
        for column in range(1, 11):
            cell = _cell(squares.get((row, column), pb.SquareView()), max(4, cell_width - 1))
            if (row, column) in playable:
                cell.stylize("underline")
                cell.stylize_before("on #444444")
            line += fitted(cell, cell_width)
        yield line
        if is_tall:
            yield Text()


def _cell(there: pb.SquareView, width: int) -> Text:
    """Filled from the left: the resource, the buildings, and all but two columns for the cubes."""
    cell = Text.assemble(RESOURCES.get(there.resource, ""))
    if there.hq or there.city:
        sign = (BOTH if there.city else HQ) if there.hq else CITY
        cell.append(sign, f"bold {COLOURS[there.hq]}")
    if not cell:
        cell.append("·", "dim")
    owners = list(dict.fromkeys(there.cubes))
    if there.controller:
        count = len(there.cubes)
        more = " " if count == 1 else str(count) if count < 10 else "+"
        cell.append(_letter(there.controller) + more, f"black on {COLOURS[there.controller]}")
    else:
        cell += Text("**", "bold") if len(owners) > width - 2 else Text().join(map(_named, owners))
    return fitted(cell, width)


def _legend() -> Text:
    words = ("beef", "potato", "sugar", "wheat")
    tiles = (Text.assemble(s, (w, "dim")) for s, w in zip(RESOURCES.values(), words, strict=True))
    return Text(" ").join([*tiles, Text(f"{CITY}city {HQ}HQ", "dim")])


def _winner(battle: pb.BattleFought) -> Text:
    highest = max(roll.die + roll.bonus for roll in battle.rolls)
    best = [roll.company for roll in battle.rolls if roll.die + roll.bonus == highest]
    return _named(best[0]) if len(best) == 1 else Text("tie")


def _battles_in_brief(view: pb.View) -> Text:
    won = [Text.assemble(f"{_square(each.square)}:", _winner(each)) for each in view.last_battles]
    return Text(" ").join([Text("Battles", "dim"), *won] if won else [])


def _rolls(battle: pb.BattleFought) -> Text:
    totals = (_named(roll.company) + Text(f" {roll.die + roll.bonus}") for roll in battle.rolls)
    return Text.assemble(("Battle ", "dim"), f"{_square(battle.square)}: ", Text(", ").join(totals))


def _heading(view: pb.View) -> Text:
    if view.phase == pb.PHASE_OVER:
        note = "final scores"
    elif view.phase == pb.PHASE_INVESTING:
        note = "time to invest"
    else:
        note = f"invest after {view.next_investment_round}" if view.next_investment_round else ""
    return Text.assemble((f"Round {view.round} of {view.config.rounds}  ", "bold"), (note, "dim"))


def _company(held: pb.Valuation, stocks: int) -> Text:
    tiles = Text().join(RESOURCES[resource] for resource in held.resources)
    line = Text.assemble(
        (f" {_letter(held.company)} ", f"black on {COLOURS[held.company]}"),
        (f"{_money(held.value_dollars):>6}", "bold"),
        (f"{held.squares:>3} sq ", "dim"),
        fitted(tiles, 11),
    )
    return line.append(f" own {stocks}" if stocks else "", f"bold {COLOURS[held.company]}")


def _seat(view: pb.View, seat: pb.SeatView, names: Mapping[int, str], is_own: bool) -> Text:
    name = seat_name(seat.seat, names, NAME_WIDTH, "bold" if is_own else "")
    line = fitted(name, NAME_WIDTH).append(" ")
    if view.phase == pb.PHASE_OVER:
        line.append(f"{_money(seat.worth_dollars):>6} ", "dim strike" if seat.resigned else "bold")
        return line + Text(" ").join(_named(h.company, str(h.stocks)) for h in seat.holdings)
    if seat.resigned:
        return line.append("resigned", "dim")
    if seat.HasField("sealed_play"):
        doing = _play(seat.sealed_play)
    elif seat.seat in view.waiting:
        doing = Text("choosing", "yellow")
    else:
        doing = Text("sealed" if view.phase == pb.PHASE_SEALING else "decided", "green")
    line += fitted(doing, 9)
    if seat.HasField("last_play"):
        line += Text.assemble(("played ", "dim"), _play(seat.last_play))
    return line


def _play(play: pb.Play) -> Text:
    return Text.assemble(_card(play.card), " ", _square(play.square))


def _hand(hand: pb.Cards) -> Text:
    cards = Text(" ").join(map(_card, hand.actions))
    squares = " ".join(map(_square, hand.locations))
    return Text.assemble(("Hand ", "dim"), cards, (" on ", "dim"), (squares, "bold"))
