"""Domination's exploits, and its absurd moves."""

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.domination import DominationBot
from tablefold.games.domination import strength
from tablefold.games.domination.cards.vocabulary import SUPPORTS, UNITS, all_effects
from tablefold.games.domination.state import MAX_FORCED_SCRAPS, opponent_of
from tablefold.search.headless import facts_in


class Collector(DominationBot):
    """Buys what it likes best of what it can afford, and otherwise plays sensibly."""

    def __init__(self, liking):
        self.liking = liking

    def choose(self, seat, view, legal, asked, chance):
        buys = {action.card: action for action in legal if isinstance(action, pb.Buy)}
        for_sale = [pile for pile in view.supply if pile.card.name in buys]
        best = [buys[max(for_sale, key=self.liking).card.name]] if buys else []
        others = [action for action in legal if not isinstance(action, pb.Buy)]
        return super().choose(seat, view, others + best, asked, chance)


def harms(card):
    return any(
        e.opponent and e.kind != cards.EFFECT_KIND_DISCARD for e in all_effects(card.effects)
    )


EXPLOITS = {
    "buys only Factories": Collector(lambda pile: pile.card.resources),
    "buys the dearest card": Collector(lambda pile: pile.card.cost),
    "buys the most attack, or else a Factory": Collector(
        lambda pile: (max(pile.card.attack - 1, 2 * harms(pile.card)), pile.card.resources)
    ),
}


def absurd_moves(match):
    game, facts = match.game, facts_in(match, match.entries_after(0))
    state = game.initial_state(match.table.state.config, 2)
    # What was just begun and has yet to do anything, with how many steps lay under its own.
    venture, floor = None, 0
    for before, fact in zip([None, *facts], facts, strict=False):
        # A price's own step is taken before the steps that it buys are queued.
        is_taking_price = isinstance(before, pb.CardsMoved) and isinstance(fact, pb.StepTaken)
        is_over = len(state.steps) <= floor and not (is_taking_price and fact.left)
        if _is_a_result(fact, is_over):
            venture = None
        elif venture and is_over and not isinstance(fact, pb.StepsQueued):
            yield venture
            venture = None
        if begun := _venture(state, fact):
            venture, floor = begun
        yield from _at_a_glance(state, fact)
        game.evolve(state, fact)


def _is_a_result(fact, is_over):
    if isinstance(fact, pb.CardsMoved):
        # A draw comes just after its step is taken. Any other move then belongs to what follows.
        return not is_over or fact.destination.zone == pb.ZONE_HAND
    return isinstance(fact, pb.BonusGained | pb.DeckShuffled | pb.SupportBlocked)


def _price(state, fact):
    """The step, if this fact gives up a card by choice."""
    if isinstance(fact, pb.CardsMoved) and state.steps and state.steps[-1].effect.optional:
        step = state.steps[-1]
        is_given_up = fact.source.zone in (pb.ZONE_HAND, pb.ZONE_DEPLOYED)
        return step if is_given_up and step.effect.then else None
    return None


def _venture(state, fact):
    depth = len(state.steps)
    if isinstance(fact, pb.AbilityUsed):
        return f"used {fact.card} to no effect", depth
    if isinstance(fact, pb.ActionSpent) and state.cards[fact.card].kind not in UNITS:
        return f"played {fact.card} to no effect", depth
    if isinstance(fact, pb.CardsMoved) and fact.destination.zone == pb.ZONE_SET_ASIDE:
        return f"reacted with {fact.cards[0]} to no effect", depth
    if step := _price(state, fact):
        return f"paid a card to {step.card} for nothing", depth - (step.effect.amount == 1)
    return None


def _at_a_glance(state, fact):
    step = _price(state, fact)
    if step and [effect.kind for effect in step.effect.then] == [cards.EFFECT_KIND_ATTACK]:
        more = step.effect.amount * step.effect.then[0].amount
        if _harm(state, step.seat, more) == _harm(state, step.seat, 0):
            yield f"paid a card to {step.card} for attack that changes nothing"
    if isinstance(fact, pb.CardsMoved) and not fact.forced and fact.source.seat:
        leaves_the_deck = fact.destination.zone in (pb.ZONE_SCRAPHEAP, pb.ZONE_DEPLOYED)
        if leaves_the_deck and state.players[fact.source.seat].score == 1:
            yield "gave up the last card of its deck"
    if isinstance(fact, pb.CardBought):
        yield from _of_buying(state, fact)


def _harm(state, seat, more):
    attack = strength.totals(state, seat)[0] + more
    _, defence, lowered = strength.totals(state, opponent_of(seat))
    return max(0, min(attack - defence, MAX_FORCED_SCRAPS) - lowered), attack > 1


def _of_buying(state, bought):
    own, other = state.players[bought.seat], state.players[opponent_of(bought.seat)]
    empty = sum(not count for count in state.supply.values())
    if empty >= 4 or not other.score or state.turn == state.config.max_turns:
        return  # The match ends with this turn anyway, and any card is a point.
    most = own.score + own.pool[cards.EFFECT_KIND_BUYS]
    if empty == 3 and state.supply[bought.card] == 1 and most < other.score:
        yield "emptied the fourth pile, and so lost"
    card, kinds = state.cards[bought.card], {each.kind for each in state.cards.values()}
    if card.kind in SUPPORTS and card.trigger == cards.TRIGGER_SUPPORT_ATTACK:
        has_a_free_point = any(n > 2 and not state.cards[c].cost for c, n in state.supply.items())
        if cards.CARD_KIND_SUPPORT_ATTACK not in kinds and has_a_free_point:
            yield f"bought {card.name} with no Support-Attack in the Supply"
