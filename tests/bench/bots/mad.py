"""M.A.D.'s exploits, and its absurd moves."""

from copy import copy

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots import Bot, Choice, sensible_bot
from tablefold.games.mad import defence, ending, nukes
from tablefold.games.mad.cards import NUKES, SPEED
from tablefold.games.mad.state import Nuke, evolve
from tablefold.games.mad.using import CARDS_A_TURN
from tablefold.search.headless import facts_in

PLAYERS = 3

COURTING = (pb.OfferAlliance, pb.AcceptAlliance)
DIPLOMACY = (*COURTING, pb.EndAlliance)
SHOTS = (pb.CARD_ANTI_AIR, pb.CARD_INTERCEPTOR, pb.CARD_MULTI_AIR)


class Idle(Bot):
    """Only ends its turns."""

    def choose(self, seat, view, legal, asked, chance):
        return Choice(legal[0]) if asked else None


class Fighting(Bot):
    """The sensible bot's play of its cards. A traitor plays them as if it had no allies."""

    def __init__(self, *, is_traitor=False):
        self.is_traitor = is_traitor

    def choose(self, seat, view, legal, asked, chance):
        if not asked:
            return None
        if self.is_traitor:
            view = copy(view)
            del view.seats[seat - 1].allies[:]
        cards = [action for action in legal if not isinstance(action, DIPLOMACY)]
        return sensible_bot("mad").choose(seat, view, cards, asked, chance)


class Courting(Bot):
    """Makes or accepts every alliance that it can, and otherwise plays as another bot."""

    def __init__(self, otherwise, kinds=COURTING):
        self.otherwise, self.kinds = otherwise, kinds

    def choose(self, seat, view, legal, asked, chance):
        for action in legal:
            if isinstance(action, self.kinds):
                return Choice(action)
        return self.otherwise.choose(seat, view, legal, asked, chance)


class Turtle(Bot):
    """The sensible bot, but it holds one nuke and four defences."""

    def choose(self, seat, view, legal, asked, chance):
        choice = sensible_bot("mad").choose(seat, view, legal, asked, chance)
        if choice and isinstance(choice.action, pb.EndTurn):
            wanted = 0 if view.seats[seat - 1].attack_cards else 1
            return Choice(pb.EndTurn(attack_cards=min(wanted, choice.action.attack_cards)))
        return choice


EXPLOITS = {
    "only ends turns, and offers alliances": Courting(Idle()),
    "only ends turns": Idle(),
    "fights, and offers alliances": Courting(Fighting()),
    "fights, and only accepts them": Courting(Fighting(), pb.AcceptAlliance),
    "fights, and never allies": Fighting(),
    "offers alliances, and fires on its allies": Courting(Fighting(is_traitor=True)),
    "holds one nuke and four defences": Turtle(),
}


def absurd_moves(match):
    """Each fact is judged against the table before it, with the game's own arithmetic."""
    state = match.game.initial_state(match.table.state.config, len(match.table.seats))
    formed_in = {}
    for entry in match.entries_after(0):
        facts = facts_in(match, [entry])
        if state.phase == pb.PHASE_TURN and pb.TurnEnded(seat=state.turn.seat) in facts:
            yield from _of_a_turns_end(state)
        for fact in facts:
            for judge in (_of_alliances, _of_attacks, _of_defences, _of_waste):
                yield from judge(state, fact)
            match fact:
                case pb.AllianceFormed():
                    formed_in[fact.seat, fact.partner] = state.moves
                case pb.AllianceEnded() if formed_in.get((fact.seat, fact.partner)) == state.moves:
                    yield "accepted an alliance, and ended it in the same turn"
            evolve(state, fact)


def _aimed_at(state, seat):
    return [nuke for nuke in state.nukes.values() if nuke.target == seat]


def _is_past_saving(state, seat, moves):
    """Twice its health and the two largest hits possible land on it in fewer moves."""
    sooner = [nuke for nuke in _aimed_at(state, seat) if nukes.moves_left(nuke) < moves]
    return sum(map(nukes.damage, sooner)) >= 2 * state.players[seat].health + 10


def _fights_others(state, seat, but):
    return any(nuke.sender == seat and nuke.target != but for nuke in state.nukes.values())


def _toll(state, seat, without=None):
    """Of the nukes that are about to hit."""
    arriving = [n for n in ending.arriving(state) if n.target == seat and n.id != without]
    hits = [nukes.damage(nuke) for nuke in arriving]
    if hits and state.players[seat].shelter:
        hits[0] //= 2
    return sum(hits)


def _of_alliances(state, fact):
    if isinstance(fact, pb.AllianceEnded):
        ally = fact.partner
        is_safe = sum(map(nukes.damage, _aimed_at(state, ally))) < state.players[ally].health
        if (
            is_safe
            and _fights_others(state, ally, fact.seat)
            and _is_past_saving(state, fact.seat, 6)
        ):
            yield "left a helpful ally that would outlive it"
    if not isinstance(fact, pb.AllianceOffered | pb.AllianceFormed):
        return
    seat, partner = fact.seat, fact.partner
    if len(state.living) > (len(state.players) + 1) // 2:
        if not _fights_others(state, partner, seat):
            yield "courted a country that was firing at nobody else"
    elif sum(map(nukes.damage, _aimed_at(state, seat))) < state.players[seat].health and all(
        _is_past_saving(state, rival, 6) for rival in state.rivals(seat)
    ):
        yield "would share a win that it had for itself"


def _of_attacks(state, fact):
    match fact:
        case pb.NukeLaunched():
            moves = nukes.moves_left(Nuke(0, fact.seat, fact.target, fact.distance))
            if _is_past_saving(state, fact.target, moves):
                yield "fired at a country that would be gone before the nuke came"
        case pb.NukePoweredUp():
            nuke = state.nukes[fact.nuke]
            faster = Nuke(0, 0, 0, nuke.distance, (*nuke.cards, fact.card), jam=nuke.jam)
            if nuke.target in state.players[fact.seat].allies:
                yield "powered up a nuke that was flying at its ally"
            if fact.card in SPEED and nukes.moves_left(faster) == nukes.moves_left(nuke):
                yield "used a Speed card that saved no move"
        case pb.EmpPlayed() if fact.target in state.players[fact.seat].allies:
            yield "hit its ally with an EMP"


def _of_defences(state, fact):
    if not isinstance(fact, pb.DefenceRolled | pb.ReaganPlayed):
        return
    seat, player = fact.seat, state.players[fact.seat]
    if state.nukes[fact.nuke].target not in (seat, *player.allies):
        yield "defended an enemy"
    elif isinstance(fact, pb.ReaganPlayed) and _toll(state, seat, fact.nuke) >= player.health:
        yield "spent its Reagan card, and fell to the same move"


def _in_range_of(state, seat):
    return [nuke for nuke in defence.open_to_fire(state, seat) if nuke.target == seat]


def _of_waste(state, fact):
    match fact:
        case pb.SeatPassed(seat=seat):
            least = min(_toll(state, seat, nuke.id) for nuke in ending.arriving(state))
            if _toll(state, seat) >= state.players[seat].health > least:
                yield "kept a Reagan card that would have saved it"
        case pb.CardDiscarded() if fact.card in SHOTS and _in_range_of(state, fact.seat):
            yield "discarded a defence with a nuke in range"
        case pb.MultiAirFired() if _in_range_of(state, fact.seat):
            yield "left a nuke that was coming for it out of a Multi-Air"


def _of_a_turns_end(state):
    seat, turn = state.turn.seat, state.turn
    player = state.players[seat]
    if turn.cards_used == CARDS_A_TURN:
        return
    if player.holds(pb.CARD_SHELTER) and not player.shelter and _aimed_at(state, seat):
        yield "ended a turn early, with a Shelter to put up"
    if player.under_emp:
        return
    if any(map(player.holds, SHOTS)) and _in_range_of(state, seat):
        yield "ended a turn early, with a nuke to shoot down"
    for enemy in set(state.rivals(seat)) - {*player.allies, *turn.fired_at}:
        is_doomed = sum(map(nukes.damage, _aimed_at(state, enemy))) >= state.players[enemy].health
        if any(map(player.holds, NUKES)) and not is_doomed:
            yield "ended a turn early, with a nuke to fire"
