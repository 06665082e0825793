"""The table for a frontend that doesn't know the game. A play is a card and a square."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import Names, counted, layout
from tablefold.engine.layout import Element, Ids, Pick
from tablefold.games.franchise import table_map
from tablefold.games.franchise.codes import Ask
from tablefold.games.franchise.table_map import COLORS, TILES, square_id
from tablefold.games.franchise.text import action_name, letter, money, play_name, square_name

ASKS: dict[str, str] = {
    Ask.SEAL_PLAY: "pick an action card and a square",
    Ask.INVEST: "pick a company to take one free stock in, or pass",
}
_CARD_TEXTS = {
    pb.EFFECT_INFLUENCE: "Place a cube.",
    pb.EFFECT_CITY: "Counts as {}.",
    pb.EFFECT_HQ: "+2 in battles next to it.",
}


def draw(view: pb.View, viewer: int, names: Names) -> Element:
    board = table_map.draw(view)
    hands = {seat.seat: _hand(seat, viewer, view, board) for seat in view.seats[:]}
    own_hand = hands.pop(viewer, None)
    held = view.seats[viewer - 1].holdings[:] if viewer > 0 else ()
    stocks = {each.company: each.stocks for each in held}
    companies = (
        _company(c.SerializeToString(), stocks.get(c.company, 0)) for c in view.companies[:]
    )
    players = (
        _player(s.SerializeToString(), names[s.seat], _progress(s, view), hands.get(s.seat))
        for s in view.seats[:]
    )
    return layout.table(
        layout.row("status", *_status(view), role="status"),
        *players,
        layout.column(
            "middle",
            layout.row("companies", *companies, label="What one stock of each company is worth"),
            board,
            table_map.KEY,
            role="board",
        ),
        own_hand if view.phase != pb.PHASE_OVER else None,
    )


def picks(action: Message) -> list[Pick]:
    match action:
        case pb.SealPlay():
            return [layout.any_order([_held(action.card), square_id(action.square)])]
        case pb.Invest():
            return [_company_id(action.company)]
    return []


def _held(card: pb.ActionCard) -> str:
    return f"held {action_name(card)}"


def _company_id(company: int) -> str:
    return f"company {letter(company)}"


def _status(view: pb.View) -> Iterator[Element]:
    yield layout.counter("round", "Round", f"{view.round} of {view.config.rounds}")
    if view.next_investment_round:
        is_now = view.phase == pb.PHASE_INVESTING
        when = "now" if is_now else f"after round {view.next_investment_round}"
        yield layout.counter("investing", "Invest", when, states=("active",) if is_now else ())


@lru_cache(maxsize=1024)
def _company(packed: bytes, stocks: int) -> Element:
    held = pb.Valuation.FromString(packed)
    name, value = f"Company {letter(held.company)}", money(held.value_dollars)
    land = [counted(held.squares, "square")]
    if held.cities:
        land.append(counted(held.cities, "city", "cities"))
    tiles = [(TILES[kind], count) for kind, count in Counter(held.resources).items()]
    signs = " ".join(f"{tile.sign}{count}" for tile, count in tiles)
    own = [f"you hold {stocks}"] if stocks else []
    return layout.counter(
        _company_id(held.company),
        name,
        value,
        color=COLORS[held.company],
        badges=tuple(filter(None, (*land, signs, *own))),
        label=", ".join((f"{name}: {value}", *land, *(f"{n} {t.name}" for t, n in tiles), *own)),
    )


def _hand(seat: pb.SeatView, viewer: int, view: pb.View, board: Element) -> Element | None:
    if not seat.hand.actions:
        return None
    contents = tuple([table_map.contents(board, each) for each in seat.hand.locations[:]])
    return _cards(seat.SerializeToString(), seat.seat == viewer, view.config.city_squares, contents)


# A hand changes twice a round, however many seal.
@lru_cache(maxsize=1024)
def _cards(packed: bytes, is_own: bool, city_squares: int, contents: tuple[str, ...]) -> Element:
    """A location card is picked as its square is, so either will do."""
    seat, ids = pb.SeatView.FromString(packed), Ids()
    number, sealed = seat.seat, seat.sealed_play
    unmarked = [action_name(sealed.card), square_name(sealed.square)] if sealed.square.row else []

    def card(name: str, text: str, company: int, pick_as: str) -> Element:
        if is_sealed := name in unmarked:
            unmarked.remove(name)
        return layout.card(
            ids.next(f"card {number} {name}"),
            name,
            text,
            color=COLORS[company],
            pick_as=pick_as if is_own else "",
            badges=("sealed",) if is_sealed else (),
            states=("active",) if is_sealed else (),
        )

    city = counted(city_squares, "square")
    actions = [
        card(action_name(each), _CARD_TEXTS[each.effect].format(city), each.company, _held(each))
        for each in seat.hand.actions
    ]
    locations = [
        card(square_name(each), there, 0, square_id(each))
        for each, there in zip(seat.hand.locations, contents, strict=True)
    ]
    return layout.row(
        f"hand {number}",
        layout.fan(f"actions {number}", *actions, title="Actions"),
        layout.fan(f"locations {number}", *locations, title="Squares"),
        role="hand" if is_own else "",
        seat=number,
    )


@lru_cache(maxsize=1024)
def _player(packed: bytes, name: str, progress: tuple[str, ...], hand: Element | None) -> Element:
    seat = pb.SeatView.FromString(packed)
    number = seat.seat
    stocks = [
        layout.token(
            f"stock {number} {held.company}",
            f"{held.stocks}×{letter(held.company)}",
            color=COLORS[held.company],
            label=f"{counted(held.stocks, 'stock')} of company {letter(held.company)}",
        )
        for held in seat.holdings
    ]
    has_played = seat.HasField("last_play")
    return layout.row(
        f"seat {number}",
        *stocks,
        layout.counter(f"worth {number}", "Worth", money(seat.worth_dollars)) if stocks else None,
        layout.label(f"last {number}", f"Played {play_name(seat.last_play)}")
        if has_played
        else None,
        hand,
        title=name,
        role="player",
        seat=number,
        badges=progress,
        states=("out",) if seat.resigned else (),
    )


def _progress(seat: pb.SeatView, view: pb.View) -> tuple[str, ...]:
    if seat.resigned or view.phase == pb.PHASE_OVER:
        return ()
    if seat.seat in view.waiting:
        return ("choosing",)
    return ("sealed" if view.phase == pb.PHASE_SEALING else "decided",)
