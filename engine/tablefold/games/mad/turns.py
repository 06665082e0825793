"""The order of play: the setup, turns, and the last chance before a hit."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.engine.kit import going_left
from tablefold.games.mad import alliances, dealing, ending, nukes, world
from tablefold.games.mad.cards import DECKS, whole_deck
from tablefold.games.mad.codes import Ask
from tablefold.games.mad.state import State


def set_up(state: State, context: Context) -> None:
    """M1, M2"""
    for deck in DECKS:
        dealing.shuffle(deck, whole_deck(deck), context)
    world.roll_for_countries(state, context)


def fill_first_hand(state: State, seat: int, attack_cards: int, context: Context) -> None:
    """M5"""
    context.answering(seat, Ask.FILL_HAND)
    dealing.fill_hand(state, seat, attack_cards, context)
    context.emit(pb.HandFilled(seat=seat), to=EVERYONE)


def end_turn(state: State, seat: int, attack_cards: int, context: Context) -> None:
    """M5, M6"""
    context.answering(seat, Ask.TAKE_TURN)
    dealing.fill_hand(state, seat, attack_cards, context)
    context.emit(pb.TurnEnded(seat=seat), to=EVERYONE)


def waiting_for(state: State) -> list[int]:
    """The seats without which this phase can't end."""
    match state.phase:
        case pb.PHASE_TURN | pb.PHASE_AIMING:
            return [] if state.players[state.turn.seat].out else [state.turn.seat]
        case pb.PHASE_LAST_CHANCE:
            return _could_stop_a_hit(state)
        case pb.PHASE_CHOOSING:
            return world.choosers(state)[:1]
        case pb.PHASE_FILLING:
            return [seat for seat in state.living if not state.players[seat].has_first_hand]
    return []


def play_on(state: State, context: Context) -> None:
    """Do all that needs nobody's choice, until somebody must choose or the match is over."""
    while not waiting_for(state) and ending.reason(state) is None:
        match state.phase:
            case pb.PHASE_CHOOSING:
                context.emit(pb.FirstPlayerChosen(seat=world.first_player(state)), to=EVERYONE)
            case pb.PHASE_FILLING:
                _start_turn(state, state.first_seat, context)
            case pb.PHASE_LAST_CHANCE:
                context.emit(pb.LastChanceClosed(), to=EVERYONE)
                ending.strike(state, context)
            case pb.PHASE_TURN_ENDED:
                _start_turn(state, state.turn.seat + 1, context)
            case _:
                context.emit(pb.TurnEnded(seat=state.turn.seat), to=EVERYONE)


def _start_turn(state: State, earliest: int, context: Context) -> None:
    """M3, M6, M16, M19"""
    senders = [nuke.sender for nuke in state.nukes.values()]
    seat = going_left(earliest, state.living + senders)[0]
    player = state.players[seat]
    turn = state.turns if player.out else state.turns + 1
    started = pb.TurnStarted(seat=seat, turn=turn, out=player.out, under_emp=player.under_emp)
    context.emit(started, to=EVERYONE)
    alliances.lapse_offers(state, seat, context)
    nukes.fly(state, seat, context)
    if state.config.last_chance_seconds and (seats := _could_stop_a_hit(state)):
        due = [nuke.id for nuke in ending.arriving(state)]
        context.emit(pb.LastChanceOpened(nukes=due, seats=seats), to=EVERYONE)
    else:
        ending.strike(state, context)


def _could_stop_a_hit(state: State) -> list[int]:
    """M16"""
    if not ending.arriving(state):
        return []
    others = [seat for seat in state.rivals(state.turn.seat) if seat not in state.turn.passed]
    return [seat for seat in others if state.players[seat].has_reagan]
