"""Franchise's exploits, and its absurd moves."""

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.bots.franchise import FranchiseBot
from tablefold.games.franchise import market
from tablefold.games.franchise.pieces import play_from
from tablefold.search.headless import facts_in


def main_company(seat, view):
    return max(view.seats[seat - 1].holdings, key=lambda held: held.stocks).company


class Narrow(FranchiseBot):
    """Plays sensibly, but only the moves that it prefers, whenever it has any."""

    def __init__(self, prefers):
        self.prefers = prefers

    def choose(self, seat, view, legal, asked, chance):
        preferred = [action for action in legal if self.prefers(action, seat, view)]
        return super().choose(seat, view, preferred or legal, asked, chance)


def backs_its_own(action, seat, view):
    own = main_company(seat, view)
    if isinstance(action, pb.SealPlay):
        return action.card == pb.ActionCard(effect=pb.EFFECT_INFLUENCE, company=own)
    return action == pb.Invest(company=own)


def follows_the_leader(action, seat, view):
    leader = max(view.companies, key=lambda each: each.value_dollars).company
    return action == pb.Invest(company=leader)


EXPLOITS = {
    "backs only its main company": Narrow(backs_its_own),
    "invests in the leader": Narrow(follows_the_leader),
}


def absurd_moves(match):
    game, whole = match.game, match.table.state
    state = game.initial_state(whole.config, len(whole.seats))
    for fact in facts_in(match, match.entries_after(0)):
        if isinstance(fact, pb.InvestmentChosen):
            yield from _of_investing(state, fact)
        elif isinstance(fact, pb.PlaySealed):
            yield from _of_sealing(state, state.seats[fact.seat], *play_from(fact.play))
        game.evolve(state, fact)


def _of_investing(state, chosen):
    values = {c: held.value_dollars for c, held in market.valuations(state.map).items()}
    if not chosen.company:
        yield "passed up a free stock"
    elif state.round == state.config.rounds and values[chosen.company] < max(values.values()):
        yield "took less than the dearest stock, with the values final"


def _of_sealing(state, seat, card, square):
    (effect, company), hand = card, seat.hand
    most = max(map(seat.stocks.count, seat.stocks))
    mains = {each for each in seat.stocks if seat.stocks.count(each) == most}
    can_expand = any((pb.EFFECT_INFLUENCE, each) in hand.actions for each in mains) and any(
        at not in state.cubes for at in hand.locations
    )
    if _is_wasted(state, card, square):
        if can_expand:
            yield "wasted a play, when its main company could take a square"
        if company in mains and not all(_is_wasted(state, card, at) for at in hand.locations):
            yield "wasted its main company's HQ, when it had a square for it"
    elif effect == pb.EFFECT_INFLUENCE and can_expand:
        if state.controller(square) == company:
            yield "added to a square that was held already, when it could take another"
        elif square not in state.cubes and company not in seat.stocks:
            yield "gave a square to a company that it has no stock in"


def _is_wasted(state, card, square):
    effect, company = card
    if effect == pb.EFFECT_HQ:
        return square in state.hqs or state.controller(square) not in (company, 0)
    return effect == pb.EFFECT_CITY and square in state.cities
