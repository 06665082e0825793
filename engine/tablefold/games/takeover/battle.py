"""Triggers, deploys, Assassins and coups, and the races between them."""

from itertools import chain

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.engine.kit import (
    Card,
    card_message,
    going_left,
    holds,
    rank_of,
    standard_deck,
    suit_of,
)
from tablefold.games.takeover.codes import Ask, Why
from tablefold.games.takeover.dealing import BATTLEFIELD, DECK, fill_hand, hand, move, spoils
from tablefold.games.takeover.state import State

ASSASSINS = frozenset(c for c in standard_deck(jokers=1) if rank_of(c) >= cards_pb2.RANK_JACK)
"""T5, T6"""
DEPLOYABLE = {
    suit: frozenset(c for c in standard_deck() if suit_of(c) == suit) - ASSASSINS
    for suit in cards_pb2.Suit.values()
}
"""T3: by the Trigger's suit."""


def is_assassin(card: Card) -> bool:
    return card in ASSASSINS


def can_deploy(state: State, card: Card) -> bool:
    return card in DEPLOYABLE[suit_of(state.battlefield[0])]


def declare_war(state: State, seat: int, context: Context) -> None:
    """T2"""
    if state.phase != pb.PHASE_PEACE:
        raise Refused(Why.WAR_DECLARED, "War has been declared already.")
    context.answering(seat, Ask.DECLARE_WAR)
    turn_trigger(state, seat, context)


def turn_trigger(state: State, seat: int, context: Context) -> None:
    trigger = state.deck[-1]
    move([trigger], DECK, BATTLEFIELD, context)
    opened = pb.BattleOpened(seat=seat, trigger=card_message(trigger), seq=context.seq)
    context.emit(opened, to=EVERYONE)
    _end_if_spent(state, context)


def deploy(state: State, seat: int, cards: list[Card], context: Context) -> None:
    """T3, T4"""
    require_battle(state, context)
    _require_in_hand(state, seat, cards)
    if not cards or not all(can_deploy(state, card) for card in cards):
        raise Refused(Why.WRONG_CARD, "Deploy one or more cards of the Trigger's suit, Ace to 10.")
    _play(state, seat, cards, context)
    fill_hand(state, seat, context)
    _end_if_spent(state, context)


def _end_if_spent(state: State, context: Context) -> None:
    """T17: no treaty could bring anyone a card to play."""
    if state.config.end_when_spent and state.phase == pb.PHASE_BATTLE and state.deck:
        left = chain(state.deck, *state.hands.values())
        if not any(is_assassin(card) or can_deploy(state, card) for card in left):
            context.emit(pb.ForcesSpent(), to=EVERYONE)


def assassinate(state: State, seat: int, card: Card, context: Context) -> None:
    """T5"""
    require_battle(state, context)
    _require_in_hand(state, seat, [card])
    if not is_assassin(card):
        raise Refused(Why.WRONG_CARD, "An Assassin is a Jack, a Queen, a King or a Joker.")
    _play(state, seat, [card], context)
    _capture(state, seat, context, coup=False)


def slap(state: State, seat: int, context: Context) -> None:
    """T8, T9"""
    if state.phase != pb.PHASE_COUP:
        raise Refused(Why.NO_COUP, "There is no Joker to slap.")
    _require_trigger_seen(state, context)
    _capture(state, seat, context, coup=True)


def capture_since(state: State, seen: int) -> int | None:
    """T15: the event that captured the battle that was open at event `seen`."""
    for battle in reversed(state.battles):
        if battle.opened_seq <= seen:
            return battle.captured_seq if battle.captured_seq > seen else None
    return None


def require_battle(state: State, context: Context) -> None:
    if state.phase == pb.PHASE_COUP:
        raise Refused(Why.COUP, "During a coup, slapping is the only play.")
    if state.phase != pb.PHASE_BATTLE:
        raise Refused(Why.NO_BATTLE, "Nothing can be played until a Trigger is turned.")
    _require_trigger_seen(state, context)


def _require_trigger_seen(state: State, context: Context) -> None:
    """T9, T14"""
    if context.seen < state.battles[-1].opened_seq:
        raise Refused(Why.NOT_SEEN, "You played before this Trigger was shown to you.")


def _require_in_hand(state: State, seat: int, cards: list[Card]) -> None:
    if not holds(state.hands[seat], cards):
        raise Refused(Why.NOT_IN_HAND, "You don't hold that.")


def _play(state: State, seat: int, cards: list[Card], context: Context) -> None:
    if state.treaty:  # T13
        context.emit(pb.TreatyCancelled(), to=EVERYONE)
    move(cards, hand(seat), BATTLEFIELD, context)


def _capture(state: State, seat: int, context: Context, *, coup: bool) -> None:
    """T7"""
    context.emit(pb.BattleCaptured(seat=seat, coup=coup, seq=context.seq), to=EVERYONE)
    move(state.battlefield, BATTLEFIELD, spoils(seat), context)
    seats = going_left(seat, state.playing)
    if coup:
        for loser in seats:
            move(state.hands[loser], hand(loser), spoils(seat), context)
    for drawer in seats:
        fill_hand(state, drawer, context)
