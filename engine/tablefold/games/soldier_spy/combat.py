"""Resolving an attack: fights by Strength, duels, and the saving of Ballistas."""

from collections.abc import Sequence

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_THREE, RANK_TWO, Suit
from tablefold.engine import EVERYONE, Context, Refused, only
from tablefold.engine.kit import rank_of, suit_of
from tablefold.games.soldier_spy.cards import (
    BALLISTAS,
    CLUBS,
    DIAMONDS,
    FACE_STRENGTH,
    FACES,
    KINGS,
    QUEENS,
    SPADES,
    plain_strength,
)
from tablefold.games.soldier_spy.codes import Why
from tablefold.games.soldier_spy.environment import strength
from tablefold.games.soldier_spy.showing import public, show, show_suit, unit_message
from tablefold.games.soldier_spy.state import Piece, State, Unit

MAX_WAGER = 8


def immunities(piece: Piece) -> tuple[Suit.ValueType, ...]:
    """S22, S23"""
    has_its_own = piece.card in KINGS and not piece.has_lent
    return (suit_of(piece.card), *piece.borrowed) if has_its_own else piece.borrowed


def _can_harm(piece: Piece, victim: Piece) -> bool:
    return piece.suit not in immunities(victim)


def kill(
    victim: Piece, context: Context, killers: Sequence[Piece] = (), victor: Unit | None = None
) -> None:
    """S21, S24"""
    show(victim, context)
    killed = pb.CardKilled(
        card=public(victim),
        killers=map(public, killers),
        victor=unit_message(victor) if victor else None,
    )
    context.emit(killed, to=EVERYONE)
    if victim.card in QUEENS:
        for killer in killers:
            if killer.suit == SPADES and not killer.dead:
                context.emit(pb.SpyExposed(card=public(killer)), to=EVERYONE)


def end_attack(state: State, context: Context) -> None:
    context.emit(pb.AttackEnded(), to=EVERYONE)
    # S21: the first part of a split can kill the target of the second.
    if state.round.attacks and state.target.dead:
        context.emit(pb.AttackCancelled(), to=EVERYONE)


def pass_(state: State, seat: int, context: Context) -> None:
    """S18, S20, S29"""
    context.emit(pb.SeatPassed(seat=seat), to=EVERYONE)
    lead, target = state.lead, state.target
    suits = (lead.suit, target.suit)
    if state.phase == pb.PHASE_SACRIFICE:
        _defeat_target(state, [lead.unit] if seat == target.seat else [], context)
    elif SPADES in suits and CLUBS not in suits:
        if lead.suit != SPADES:
            show_suit(target, context)
        context.emit(pb.DuelStarted(attacker=public(lead), defender=public(target)), to=EVERYONE)
    else:
        _fight(state, context)


# By Strength


def _attack_strength(state: State, piece: Piece) -> int:
    """S8, S9, S26, S33"""
    attack = state.attack
    if attack.share:
        return attack.share
    is_low = rank_of(piece.card) in (RANK_TWO, RANK_THREE)
    is_underdog = state.config.underdogs and is_low and state.target.card in FACES
    shoots_well = piece.suit == DIAMONDS and attack.ballista != 0
    return (FACE_STRENGTH if is_underdog else strength(state, piece)) + shoots_well


def _fight(state: State, context: Context) -> None:
    """S12, S19, S22"""
    target = state.target
    attackers = [state.pieces[handle] for handle in state.attack.attackers]
    for piece in (target, *attackers):
        show(piece, context)
    defence = strength(state, target) + state.attack.reinforced
    total = sum(_attack_strength(state, piece) for piece in attackers if _can_harm(piece, target))
    resolved = pb.FightResolved(
        attackers=map(public, attackers),
        defender=public(target),
        attack_strength=total,
        defence_strength=defence,
    )
    context.emit(resolved, to=EVERYONE)
    # Settled first: a Spade that kills a Queen changes suit.
    beaten = [p for p in attackers if _attack_strength(state, p) < defence and _can_harm(target, p)]
    for piece in beaten:
        if not piece.dead:
            kill(piece, context, [target], target.unit)
    if total >= defence:
        _defeat_target(state, [target.unit, state.lead.unit], context)
    else:
        end_attack(state, context)


# Duels


def wager_form(config: pb.Config) -> pb.Wagers.ValueType:
    """A match from rules version 1 has no such option."""
    return config.wagers or pb.WAGERS_DISTINCT


def wagers(state: State) -> list[int]:
    """S20"""
    taken = state.attack.wagers if wager_form(state.config) == pb.WAGERS_DISTINCT else []
    return [number for number in range(MAX_WAGER + 1) if number not in taken]


def wager(state: State, seat: int, difference: int, context: Context) -> None:
    if difference > MAX_WAGER:
        raise Refused(Why.BAD_VALUE, f"Wager from 0 to {MAX_WAGER}.")
    if difference not in wagers(state):
        raise Refused(Why.BAD_VALUE, "In this match you may not repeat the defender's number.")
    if (sealed := state.attack.sealed_wager) is not None:
        context.emit(pb.WagerMade(seat=state.target.seat, difference=sealed), to=EVERYONE)
    elif wager_form(state.config) == pb.WAGERS_SEALED:
        secret = pb.WagerSealed(seat=seat, difference=difference)
        context.emit(secret, to=only(seat), cover=pb.WagerSealed(seat=seat))
        return
    context.emit(pb.WagerMade(seat=seat, difference=difference), to=EVERYONE)
    if len(state.attack.wagers) == 2:
        _duel(state, context)


def _duel(state: State, context: Context) -> None:
    """S20, S22"""
    lead, target = state.lead, state.target
    show(target, context)
    show(lead, context)
    difference = abs(plain_strength(lead.card) - plain_strength(target.card))
    defender_miss, attacker_miss = (abs(each - difference) for each in state.attack.wagers)
    wins_a_tie = lead.suit == SPADES
    lead_wins = attacker_miss < defender_miss or (attacker_miss == defender_miss and wins_a_tie)
    winner, loser = (lead, target) if lead_wins else (target, lead)
    resolved = pb.DuelResolved(winner=public(winner), loser=public(loser), difference=difference)
    context.emit(resolved, to=EVERYONE)
    if not _can_harm(winner, loser):
        end_attack(state, context)
    elif lead_wins:
        _defeat_target(state, [target.unit, lead.unit], context)
    else:
        kill(lead, context, [target], target.unit)
        end_attack(state, context)


# The target's fate


def _defeat_target(state: State, rescuers: list[Unit], context: Context) -> None:
    """S29: it dies, unless it is a Ballista and one of these units has yet to be asked."""
    attack, target = state.attack, state.target
    if target.card in BALLISTAS:
        for unit in rescuers:
            # No Diamond ever lies face up, so this depends only on what is public.
            if any(piece.face_down for piece in state.members(unit)):
                invited = pb.SacrificeInvited(seat=unit[0], ballista=public(target))
                context.emit(invited, to=EVERYONE)
                return
    fighters = attack.attackers[:1] if attack.wagers else attack.attackers
    killers = [state.pieces[h] for h in fighters if _can_harm(state.pieces[h], target)]
    kill(target, context, killers, state.lead.unit)
    end_attack(state, context)


def saviours(state: State, seat: int) -> list[Piece]:
    """S29"""
    unit = state.target.unit if seat == state.target.seat else state.lead.unit
    return [piece for piece in state.members(unit) if piece.suit == DIAMONDS]


def sacrifice(state: State, seat: int, handle: int, context: Context) -> None:
    diamond = state.own(seat, handle)
    if diamond not in saviours(state, seat):
        raise Refused(Why.WRONG_CARD, "Sacrifice a Diamond of your unit in this fight.")
    show(diamond, context)
    saved = pb.BallistaSaved(ballista=public(state.target), diamond=public(diamond))
    context.emit(saved, to=EVERYONE)
    kill(diamond, context)
    end_attack(state, context)
