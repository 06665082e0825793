"""Whether the seat that is asked can only pass. It reads a view alone, so saying so can't leak."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_ACE, RANK_JACK, RANK_KING
from tablefold.games.soldier_spy.cards import DIAMONDS, HEARTS, SPADES


def what_is_lacking(view: pb.View) -> str:
    """As in "no Diamond to give up". Empty if it has a choice, or the viewer can't tell."""
    if view.phase not in (pb.PHASE_ANSWER, pb.PHASE_SACRIFICE):
        return ""
    attack, asked = view.attacks[0], view.seats[view.waiting[0] - 1]
    army = [card for unit in asked.units for card in unit.cards if not card.dead]
    if not all(card.HasField("card") for card in army):
        return ""
    fighter = attack.attackers[0] if asked.seat == view.active_seat else attack.target
    [unit] = (u for u in asked.units if any(card.handle == fighter for card in u.cards))
    mates = [card for card in unit.cards if not card.dead and card.handle != attack.target]
    if view.phase == pb.PHASE_SACRIFICE:
        return "" if any(card.suit == DIAMONDS for card in mates) else "no Diamond to give up"
    return "" if _has_answer(view, army, mates) else "no answer to give"


def _has_answer(view: pb.View, army: list[pb.CardView], mates: list[pb.CardView]) -> bool:
    """S23, S25, S28"""
    attack, theirs = view.attacks[0], view.seats[view.active_seat - 1]
    suit_of = {card.handle: card.suit for unit in theirs.units for card in unit.cards}
    suits = [suit_of[handle] for handle in attack.attackers]
    is_spell = HEARTS in (suits[1:] if attack.ballista else suits)
    may_hide = not attack.hidden_card and suits[0] != SPADES and view.effect != pb.EFFECT_STORM
    return (
        # A King that has lent its immunity is without it.
        any(card.card.rank == RANK_KING and card.immune_to for card in mates)
        or (is_spell and any(card.card.rank == RANK_JACK and not card.tapped for card in army))
        or (may_hide and any(card.card.rank == RANK_ACE for card in mates))
    )
