"""Positions for M.A.D.'s tests. Seats 1 to 5 are the USA, Europe, Russia, China and Israel."""

from msgspec.structs import replace

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.games.mad import Mad
from tablefold.games.mad.cards import DECK_OF, DECKS, whole_deck
from tablefold.games.mad.state import Nuke, Player, Turn
from tablefold.testing import Scene

NUKE_1, NUKE_2 = pb.CARD_NUKE_1, pb.CARD_NUKE_2
SHELTER, ANTI_AIR = pb.CARD_SHELTER, pb.CARD_ANTI_AIR
INTERCEPTOR, MULTI_AIR = pb.CARD_INTERCEPTOR, pb.CARD_MULTI_AIR
DAMAGE_1, DAMAGE_2 = pb.CARD_DAMAGE_1, pb.CARD_DAMAGE_2
SPEED_1, SPEED_2, EMP = pb.CARD_SPEED_1, pb.CARD_SPEED_2, pb.CARD_EMP

HIT, MISS = (1, 2, 6), (1, 5, 6)
"""Dice against the faces that `nuke` names."""


def nuke(sender, target, distance, *cards):
    return Nuke(0, sender, target, distance, cards or (NUKE_1,), faces=(1, 2))


def position(players=2, *, hand=(), nukes=(), healths=None, **options):
    """Seat 1's turn, with `hand`. The nukes are numbered from 1, and nothing waits before a hit."""
    scene = Scene(Mad(), players, **{"last_chance_seconds": 0, **options})
    with scene.given() as state:
        state.phase, state.turn, state.turns, state.moves = pb.PHASE_TURN, Turn(1), 1, 1
        state.decks = {deck: whole_deck(deck) for deck in DECKS}
        for seat in state.players:
            health = (healths or {}).get(seat, state.config.health)
            state.players[seat] = Player(health, country=seat)
        for number, each in enumerate(nukes, start=1):
            state.nukes[number] = replace(each, id=number)
            for card in each.cards:
                state.decks[DECK_OF[card]].remove(card)
    give(scene, 1, *hand)
    return scene


def give(scene, seat, *cards):
    """Replace a seat's hand."""
    with scene.given() as state:
        for deck, held in state.players[seat].hand.items():
            state.decks[deck] += held
            held[:] = [card for card in cards if DECK_OF[card] == deck]
            for card in held:
                state.decks[deck].remove(card)


def end_turn(scene):
    return scene.act(scene.state.turn.seat, pb.EndTurn())


def go_round(scene):
    """End turns until this seat's next has begun. Gives the last event's facts."""
    seat = scene.state.turn.seat
    while True:
        facts = end_turn(scene)
        if scene.outcome or scene.state.turn.seat == seat:
            return facts


def launch(scene, target, card=NUKE_1):
    facts = scene.act(scene.state.turn.seat, pb.Launch(card=card, target=target))
    return facts.one(pb.NukeLaunched).nuke


def ally(scene, seat, partner):
    scene.act(seat, pb.OfferAlliance(partner=partner))
    return scene.act(partner, pb.AcceptAlliance(partner=seat))


def distances(scene):
    return {each.nuke: each.distance for each in scene.view(0).nukes}


def shown(scene, seat):
    """A seat as it sees itself."""
    return scene.view(seat).seats[seat - 1]


def discards(scene):
    return sorted(card for deck in scene.view(0).decks for card in deck.discard)
