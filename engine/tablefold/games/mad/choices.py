"""What each seat is asked, and what it may do."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import Prompt
from tablefold.games.mad import alliances
from tablefold.games.mad.cards import BOOSTS, NUKES, Card
from tablefold.games.mad.codes import Ask
from tablefold.games.mad.dealing import HAND_PLACES, empty_places
from tablefold.games.mad.defence import open_to_fire
from tablefold.games.mad.nukes import FACE_PAIRS, damage, moves_left, power_up_refusal
from tablefold.games.mad.state import Nuke, State
from tablefold.games.mad.turns import waiting_for
from tablefold.games.mad.using import CARDS_A_TURN
from tablefold.games.mad.world import free_countries

_ASKS = {
    pb.PHASE_CHOOSING: Ask.CHOOSE_COUNTRY,
    pb.PHASE_FILLING: Ask.FILL_HAND,
    pb.PHASE_LAST_CHANCE: Ask.LAST_CHANCE,
    pb.PHASE_TURN: Ask.TAKE_TURN,
    pb.PHASE_AIMING: Ask.AIM_MULTI_AIR,
}
_DEFENCES: dict[Card, type[pb.FireAntiAir | pb.Intercept | pb.AimMultiAir]] = {
    pb.CARD_ANTI_AIR: pb.FireAntiAir,
    pb.CARD_INTERCEPTOR: pb.Intercept,
    pb.CARD_MULTI_AIR: pb.AimMultiAir,
}


def prompts(state: State) -> Iterator[Prompt]:
    seconds = state.config.last_chance_seconds if state.phase == pb.PHASE_LAST_CHANCE else None
    for seat in waiting_for(state):
        yield Prompt(seat, _ASKS[state.phase], state.moves, seconds)
    for player in state.players.values():
        for partner, offered_seq in player.offers.items():
            yield Prompt(partner, Ask.ANSWER_OFFER, offered_seq, optional=True)


def default_action(state: State, prompt: Prompt) -> Message:
    """The most passive answer is listed first."""
    return next(_answers(state, prompt.seat))


def legal_actions(state: State, seat: int) -> Iterator[Message]:
    player = state.players[seat]
    if player.out:
        return
    if seat in waiting_for(state):
        yield from _answers(state, seat)
    if player.has_reagan:
        nukes = _most_urgent_first(state, seat, state.nukes.values())
        yield from (pb.PlayReagan(nuke=nuke.id) for nuke in nukes)
    if not alliances.are_allowed(state):
        return
    for partner in state.rivals(seat):
        if seat in state.players[partner].offers:
            yield pb.AcceptAlliance(partner=partner)
        if partner in player.allies:
            yield pb.EndAlliance(partner=partner)
        elif partner not in player.offered:
            yield pb.OfferAlliance(partner=partner)


def _most_urgent_first(state: State, seat: int, nukes: Iterable[Nuke]) -> list[Nuke]:
    """Those about to hit the seat's side, then by whom they are aimed at, and its own last."""
    concern = {seat: 0} | dict.fromkeys(state.players[seat].allies, 1)

    def order(nuke: Nuke) -> tuple[bool, bool, int, tuple[int, int]]:
        can_wait = nuke.distance > 0 or nuke.target not in concern
        return nuke.sender == seat, can_wait, concern.get(nuke.target, 2), _soonest(nuke)

    return sorted(nukes, key=order)


# Every seat's list has all the nukes, and an event changes few of them.
@lru_cache(maxsize=4096)
def _soonest(nuke: Nuke) -> tuple[int, int]:
    return moves_left(nuke), -damage(nuke)


def _in_range(state: State, seat: int) -> list[Nuke]:
    return _most_urgent_first(state, seat, open_to_fire(state, seat))


def _answers(state: State, seat: int) -> Iterator[Message]:
    match state.phase:
        case pb.PHASE_CHOOSING:
            yield from (pb.ChooseCountry(country=country) for country in free_countries(state))
        case pb.PHASE_FILLING:
            yield from (pb.FillHand(attack_cards=count) for count in range(HAND_PLACES + 1))
        case pb.PHASE_LAST_CHANCE:
            yield pb.Pass()
        case pb.PHASE_AIMING:
            yield pb.FireMultiAir()
            yield from (pb.AimMultiAir(nuke=nuke.id) for nuke in _in_range(state, seat))
        case pb.PHASE_TURN:
            yield from _in_turn(state, seat)


def _in_turn(state: State, seat: int) -> Iterator[Message]:
    player, turn = state.players[seat], state.turn
    yield from (pb.EndTurn(attack_cards=count) for count in range(empty_places(player) + 1))
    if turn.cards_used < CARDS_A_TURN:
        if player.holds(pb.CARD_SHELTER) and not player.shelter:
            yield pb.BuildShelter()
        if not player.under_emp:
            cards = dict.fromkeys(player.cards)
            for card in cards:
                yield from _aimed_uses(state, seat, card)
            yield from (pb.Discard(card=card) for card in cards)
    if turn.just_launched in state.nukes:
        yield from (pb.NameFaces(nuke=turn.just_launched, faces=pair) for pair in FACE_PAIRS)


def _aimed_uses(state: State, seat: int, card: Card) -> Iterator[Message]:
    if card in NUKES:
        for target in state.rivals(seat):
            if target not in state.turn.fired_at:
                yield pb.Launch(card=card, target=target)
    elif card in BOOSTS:
        for nuke in state.nukes.values():
            if power_up_refusal(seat, card, nuke) is None:
                yield pb.PowerUp(card=card, nuke=nuke.id)
    elif card in _DEFENCES:
        yield from (_DEFENCES[card](nuke=nuke.id) for nuke in _in_range(state, seat))
    elif card == pb.CARD_EMP:
        for target in state.rivals(seat):
            if not state.players[target].under_emp:
                yield pb.PlayEmp(target=target)
