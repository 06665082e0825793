"""The deal, the secret arranging of units, and who starts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused, only
from tablefold.engine.kit import JOKER, Card, card_message, going_left, rank_of
from tablefold.games.soldier_spy import environment, rounds
from tablefold.games.soldier_spy.cards import (
    BALLISTAS,
    CLUBS,
    FACES,
    NUMBERS,
    all_cards,
    plain_strength,
)
from tablefold.games.soldier_spy.codes import Why
from tablefold.games.soldier_spy.showing import show, whole
from tablefold.games.soldier_spy.state import POSITIONS, UNIT_SIZE, Piece, State

DIRECTIONS = (pb.DIRECTION_LEFT, pb.DIRECTION_RIGHT)
UNIT_SWAPS = tuple(combinations(POSITIONS, 2))


def deal(state: State, context: Context) -> None:
    """S1, S2"""
    shuffled = context.chance.shuffled
    cards = all_cards(len(state.seats), state.config.jokers)
    faces = shuffled(card for card in cards if card in FACES)
    others = shuffled(card for card in cards if card in NUMBERS or card in BALLISTAS)
    for seat in state.seats:
        units = [[faces.pop(), *(others.pop() for _ in range(UNIT_SIZE - 1))] for _ in POSITIONS]
        _arrange(seat, [shuffled(unit) for unit in units], context, chosen=False)
    environment.shuffle(faces + others + [JOKER] * cards.count(JOKER), context)


def _units_of(state: State, seat: int) -> list[list[Card]]:
    return [[piece.card for piece in state.members((seat, at))] for at in POSITIONS]


def _arrange(seat: int, units: Sequence[Sequence[Card]], context: Context, *, chosen: bool) -> None:
    """Handles go by place alone, and every change looks the same to the others."""
    first = (seat - 1) * len(POSITIONS) * UNIT_SIZE + 1
    placed = [(card, at) for at, unit in zip(POSITIONS, units, strict=True) for card in unit]
    cards = [whole(Piece(first + n, card, seat, at)) for n, (card, at) in enumerate(placed)]
    arranged = pb.ArmyArranged(seat=seat, cards=cards, chosen=chosen)
    context.emit(arranged, to=only(seat), cover=pb.ArmyArranged(seat=seat, chosen=chosen))


def swap_units(state: State, seat: int, positions: Sequence[int], context: Context) -> None:
    """S3"""
    state.require_secret_step(seat)
    if tuple(sorted(positions)) not in UNIT_SWAPS:
        raise Refused(Why.BAD_VALUE, "Name two different positions.")
    units, (one, other) = _units_of(state, seat), (position - 1 for position in positions)
    units[one], units[other] = units[other], units[one]
    _arrange(seat, units, context, chosen=True)


def ace_moves(state: State, seat: int) -> Iterator[tuple[Piece, Piece]]:
    army = state.army(seat)
    for ace in (piece for piece in army if piece.card in BALLISTAS):
        yield from ((ace, p) for p in army if p.card in NUMBERS and p.position != ace.position)


def move_ace(state: State, seat: int, action: pb.MoveAce, context: Context) -> None:
    """S3"""
    state.require_secret_step(seat)
    ace, number = state.own(seat, action.ace), state.own(seat, action.number_card)
    if (ace, number) not in ace_moves(state, seat):
        raise Refused(Why.WRONG_CARD, "Exchange an Ace for a number card of another unit.")
    moved = {ace.handle: number.card, number.handle: ace.card}
    units = [[moved.get(p.handle, p.card) for p in state.members((seat, at))] for at in POSITIONS]
    _arrange(seat, units, context, chosen=True)


def finish(state: State, seat: int, context: Context) -> None:
    context.emit(pb.SetupFinished(seat=seat), to=EVERYONE)
    open_if_arranged(state, context)


def open_if_arranged(state: State, context: Context) -> None:
    """S4-S6"""
    if state.arranging:
        return
    for seat in state.seats:
        # Otherwise a card's place could say something of how its owner arranged it.
        units = [context.chance.shuffled(unit) for unit in _units_of(state, seat)]
        _arrange(seat, units, context, chosen=False)
    clubs: dict[int, list[int]] = {seat: [] for seat in state.seats}
    for piece in state.pieces.values():
        if piece.suit == CLUBS:
            show(piece, context)
            clubs[piece.seat].append(plain_strength(piece.card))
    first = _break_tie(state, _best({s: (sum(clubs[s]),) for s in state.playing}), context)
    chooser = 0
    if len(state.playing) > 2:
        fewest = _best({s: (-len(clubs[s]), -sum(clubs[s])) for s in state.playing})
        chooser = context.chance.choice(fewest)
    context.emit(pb.FirstPlayerChosen(seat=first, direction_seat=chooser), to=EVERYONE)
    if not chooser:
        choose_direction(state, 0, pb.DIRECTION_LEFT, context)


def _best(merits: dict[int, tuple[int, ...]]) -> list[int]:
    return [seat for seat, merit in merits.items() if merit == max(merits.values())]


def _break_tie(state: State, tied: list[int], context: Context) -> int:
    """S5"""
    if len(tied) == 1:
        return tied[0]
    ranks: dict[int, tuple[int, ...]] = {}
    for seat in tied:
        card = state.deck[-1]
        context.emit(pb.TieBreakTurned(seat=seat, card=card_message(card)), to=EVERYONE)
        ranks[seat] = (rank_of(card),)
    environment.shuffle(state.deck + state.drawn, context)
    return context.chance.choice(_best(ranks))


def choose_direction(
    state: State, seat: int, direction: pb.Direction.ValueType, context: Context
) -> None:
    """S6"""
    if direction not in DIRECTIONS:
        raise Refused(Why.BAD_VALUE, "Play goes left or right.")
    first, *rest = going_left(state.first, state.seats)
    order = [first, *(rest if direction == pb.DIRECTION_LEFT else reversed(rest))]
    context.emit(pb.DirectionChosen(seat=seat, direction=direction, order=order), to=EVERYONE)
    rounds.start_turn(state, context)
