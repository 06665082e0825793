"""What each seat is asked, and what it may do."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import Prompt
from tablefold.games.mad import alliances
from tablefold.games.mad.cards import BOOSTS, NUKES, Card
from tablefold.games.mad.codes import Ask
from tablefold.games.mad.dealing import HAND_PLACES, empty_places
from tablefold.games.mad.defence import open_to_fire
from tablefold.games.mad.nukes import FACE_PAIRS, bar_to_power_up, damage, moves_left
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
    return _answers(state, prompt.seat)[0]


def legal_actions(state: State, seat: int) -> list[Message]:
    player = state.players[seat]
    if player.out:
        return []
    legal = _answers(state, seat) if seat in waiting_for(state) else []
    if player.has_reagan and state.nukes:
        nukes = _most_urgent_first(state, seat, state.nukes.values())
        legal += [pb.PlayReagan(nuke=nuke.id) for nuke in nukes]
    for partner in state.rivals(seat) if alliances.are_allowed(state) else ():
        if seat in state.players[partner].offers:
            legal.append(pb.AcceptAlliance(partner=partner))
        if partner in player.allies:
            legal.append(pb.EndAlliance(partner=partner))
        elif partner not in player.offered:
            legal.append(pb.OfferAlliance(partner=partner))
    return legal


def _most_urgent_first(state: State, seat: int, nukes: Collection[Nuke]) -> list[Nuke]:
    """Those about to hit the seat's side, then by whom they are aimed at, and its own last."""
    if len(nukes) < 2:
        return list(nukes)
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


def _answers(state: State, seat: int) -> list[Message]:
    match state.phase:
        case pb.PHASE_TURN:
            return _in_turn(state, seat)
        case pb.PHASE_LAST_CHANCE:
            return [pb.Pass()]
        case pb.PHASE_AIMING:
            aims = [pb.AimMultiAir(nuke=nuke.id) for nuke in _in_range(state, seat)]
            return [pb.FireMultiAir(), *aims]
        case pb.PHASE_CHOOSING:
            return [pb.ChooseCountry(country=country) for country in free_countries(state)]
    return [pb.FillHand(attack_cards=count) for count in range(HAND_PLACES + 1)]


def _in_turn(state: State, seat: int) -> list[Message]:
    player, turn = state.players[seat], state.turn
    legal: list[Message] = [pb.EndTurn(attack_cards=n) for n in range(empty_places(player) + 1)]
    if turn.cards_used < CARDS_A_TURN:
        cards = dict.fromkeys(player.cards)
        if pb.CARD_SHELTER in cards and not player.shelter:
            legal.append(pb.BuildShelter())
        if not player.under_emp:
            legal += _aimed_uses(state, seat, cards)
            legal += [pb.Discard(card=card) for card in cards]
    if turn.just_launched in state.nukes:
        legal += map(pb.NameFaces.FromString, _namings(turn.just_launched))
    return legal


@lru_cache(maxsize=1024)
def _namings(nuke: int) -> list[bytes]:
    """Serialized, since the caller may change an action that it is given."""
    return [pb.NameFaces(nuke=nuke, faces=pair).SerializeToString() for pair in FACE_PAIRS]


def _aimed_uses(state: State, seat: int, cards: Iterable[Card]) -> list[Message]:
    rivals, in_range = state.rivals(seat), _in_range(state, seat)
    own = [nuke for nuke in state.nukes.values() if nuke.sender == seat]
    uses: list[Message] = []
    for card in cards:
        if card in NUKES:
            fired_at = state.turn.fired_at
            uses += [pb.Launch(card=card, target=at) for at in rivals if at not in fired_at]
        elif card in BOOSTS:
            able = [nuke for nuke in own if bar_to_power_up(seat, card, nuke) is None]
            uses += [pb.PowerUp(card=card, nuke=nuke.id) for nuke in able]
        elif card in _DEFENCES:
            uses += [_DEFENCES[card](nuke=nuke.id) for nuke in in_range]
        elif card == pb.CARD_EMP:
            uses += [pb.PlayEmp(target=at) for at in rivals if not state.players[at].under_emp]
    return uses
