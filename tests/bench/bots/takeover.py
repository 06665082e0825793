"""Takeover's exploits, and its absurd moves."""

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.bots import Bot, Choice
from tablefold.bots.base import action_of
from tablefold.bots.takeover import AT_LEISURE
from tablefold.games.takeover.battle import can_deploy, is_assassin
from tablefold.search.headless import facts_in


class Plain(Bot):
    """Makes the first kind of play that it can of `favourites`, or else makes peace."""

    def __init__(self, *favourites):
        self.favourites = favourites

    def choose(self, seat, view, legal, asked, chance):
        actions = [action_of(each) for each in legal]
        if view.phase != pb.PHASE_BATTLE:
            return Choice(actions[0], 1 if view.phase == pb.PHASE_COUP else AT_LEISURE)
        for kind in self.kinds(seat, view):
            if plays := [action for action in actions if isinstance(action, kind)]:
                return Choice(plays[-1])
        if view.HasField("treaty"):
            return Choice(pb.AnswerTreaty(accept=True)) if asked else None
        return Choice(pb.OfferTreaty(cut=view.deck_size))

    def kinds(self, seat, view):
        return self.favourites


class Staller(Plain):
    """With the lead, it plays no card, and hopes for twelve treaties in a row."""

    def kinds(self, seat, view):
        spoils = sorted(each.spoils_size for each in view.seats)
        return () if view.seats[seat - 1].spoils_size > spoils[-2] else self.favourites


EXPLOITS = {
    "deploys all it can, then captures any pile": Plain(pb.Deploy, pb.Assassinate),
    "captures any pile, and never deploys": Plain(pb.Assassinate),
    "stalls with treaties once ahead": Staller(pb.Deploy, pb.Assassinate),
}


def absurd_moves(match):
    game, whole = match.game, match.table.state
    state = game.initial_state(whole.config, len(whole.hands))
    for fact in facts_in(match, match.entries_after(0)):
        if isinstance(fact, pb.TreatyOffered):
            yield from _of_making_peace(state, fact.seat, "offered")
        elif isinstance(fact, pb.TreatyAnswered) and fact.accepted:
            yield from _of_making_peace(state, fact.seat, "accepted")
        elif isinstance(fact, pb.TreatyAnswered) and not _playable(state, state.hands[fact.seat]):
            yield "declined a treaty to keep a hand that it can't play"
        elif (
            isinstance(fact, pb.CardsMoved)
            and fact.source.seat
            and fact.destination.zone == pb.ZONE_BATTLEFIELD
        ):
            yield from _of_playing(state, fact)
        game.evolve(state, fact)


def _playable(state, cards):
    return [card for card in cards if is_assassin(card) or can_deploy(state, card)]


def _lead(state, seat):
    rivals = (len(state.spoils[other]) for other in state.playing if other != seat)
    return len(state.spoils[seat]) - max(rivals)


def _of_making_peace(state, seat, verb):
    hand = state.hands[seat]
    if not any(_playable(state, pile) for pile in (state.deck, *state.hands.values())):
        yield f"{verb} a treaty with no card left to play"
    if any(map(is_assassin, hand)) and (verb == "accepted" or len(state.battlefield) > 3):
        yield f"{verb} a treaty in place of a capture"
    if any(can_deploy(state, card) for card in hand) and len(state.deck) > 1:
        yield f"{verb} a treaty in place of a deploy"


def _of_playing(state, move):
    seat, deck = move.source.seat, len(state.deck)
    lead, hand = _lead(state, seat), state.hands[seat]
    has_assassin, suited = any(map(is_assassin, hand)), sum(can_deploy(state, c) for c in hand)
    with_capture = lead + len(state.battlefield) + 1
    if move.cards[0].rank < cards_pb2.RANK_JACK:
        if move.count >= deck and lead < 0 and (deck > 1 or (has_assassin and with_capture >= 0)):
            yield "drew the last card, and so lost"
    elif len(state.battlefield) < 3 and suited and deck > 2:
        yield "captured a small pile that it could have added to"
