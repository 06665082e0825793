"""How each fact changes the table."""

from collections import Counter
from collections.abc import Callable
from typing import Any, TypeVar

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import UnknownFact
from tablefold.engine.kit import cards_from, suit_of
from tablefold.games.soldier_spy.cards import BALLISTAS, DIAMONDS, HEARTS
from tablefold.games.soldier_spy.state import Attack, Piece, Plan, Round, State, Stop

FactT = TypeVar("FactT", bound=Message)
_Fold = Callable[[State, FactT], None]

FOLDS: dict[type[Message], _Fold[Any]] = {}

# After these, whoever was being asked is still being asked the same thing.
_KEEP_THE_QUESTION = (pb.ArmyArranged, pb.SetupFinished, pb.PlanChanged, pb.SeatWithdrawn)


def evolve(state: State, fact: Message) -> None:
    fold = FOLDS.get(type(fact))
    if fold is None:
        raise UnknownFact(fact)
    fold(state, fact)
    if state.round.stop is None and not isinstance(fact, _KEEP_THE_QUESTION):
        state.question += 1


def _folds(kind: type[FactT]) -> Callable[[_Fold[FactT]], _Fold[Any]]:
    return lambda fold: FOLDS.setdefault(kind, fold)


# Setup, turns and the environment


@_folds(pb.DeckShuffled)
def _deck_shuffled(state: State, fact: pb.DeckShuffled) -> None:
    state.deck, state.drawn = cards_from(fact.cards), []


@_folds(pb.ArmyArranged)
def _army_arranged(state: State, fact: pb.ArmyArranged) -> None:
    for placed in fact.cards:
        [card] = cards_from([placed.card])
        state.pieces[placed.handle] = Piece(placed.handle, card, fact.seat, placed.position)
    state.secret_steps[fact.seat] += fact.chosen


@_folds(pb.SetupFinished)
def _setup_finished(state: State, fact: pb.SetupFinished) -> None:
    state.arranging.remove(fact.seat)


@_folds(pb.TieBreakTurned)
def _turn_top_card(state: State, fact: pb.TieBreakTurned | pb.EnvironmentDrawn) -> None:
    state.deck.pop()
    state.drawn += cards_from([fact.card])
    seen = Counter(state.environment_seen) | Counter(state.drawn)
    state.environment_seen = sorted(seen.elements())


@_folds(pb.EnvironmentDrawn)
def _environment_drawn(state: State, fact: pb.EnvironmentDrawn) -> None:
    _turn_top_card(state, fact)
    state.environment, state.effect = state.drawn[-1], fact.effect


@_folds(pb.FirstPlayerChosen)
def _first_player_chosen(state: State, fact: pb.FirstPlayerChosen) -> None:
    state.first, state.direction_seat = fact.seat, fact.direction_seat


@_folds(pb.DirectionChosen)
def _direction_chosen(state: State, fact: pb.DirectionChosen) -> None:
    state.order = list(fact.order)


@_folds(pb.TurnStarted)
def _turn_started(state: State, fact: pb.TurnStarted) -> None:
    state.turn = fact.turn
    for piece in state.pieces.values():
        piece.tapped = piece.exposed = piece.has_lent = False
        piece.borrowed = ()


@_folds(pb.RoundStarted)
def _round_started(state: State, fact: pb.RoundStarted) -> None:
    state.round = Round(fact.seat)
    state.secret_steps[fact.seat] = 0
    for piece in state.pieces.values():
        piece.acted = piece.has_exchanged = piece.attacked_by_diamond = False
        piece.attacked = piece.attacked_by_facing_heart = False


# What is known


@_folds(pb.CardShown)
def _card_shown(state: State, fact: pb.CardShown) -> None:
    piece = state.pieces[fact.card.handle]
    piece.shown = piece.suit_shown = True
    piece.face_up = fact.face_up


@_folds(pb.SuitShown)
def _suit_shown(state: State, fact: pb.SuitShown) -> None:
    state.pieces[fact.card.handle].suit_shown = True


@_folds(pb.CardSeen)
def _card_seen(state: State, fact: pb.CardSeen) -> None:
    piece = state.pieces[fact.card.handle]
    piece.seen_by = tuple(sorted({*piece.seen_by, fact.seat}))
    _spend(state, [fact.spade.handle], pb.STAGE_LOOKS)


# Actions


@_folds(pb.PlanChanged)
def _plan_changed(state: State, fact: pb.PlanChanged) -> None:
    new = fact.plan
    plan = Plan(tuple(new.cards), new.ballista, new.look, new.split_target, new.split_share)
    state.round.plan = plan if plan.cards else None
    state.secret_steps[fact.seat] += 1


def _spend(state: State, handles: list[int], stage: pb.Stage.ValueType) -> None:
    """S16, S17"""
    this_round = state.round
    this_round.plan = None
    for handle in handles:
        piece = state.pieces[handle]
        piece.acted = True
        if state.config.long_variant:
            this_round.stage = stage
        elif piece.position not in this_round.acted:
            this_round.acted.append(piece.position)


@_folds(pb.AttackDeclared)
def _attack_declared(state: State, fact: pb.AttackDeclared) -> None:
    attackers, ballista = [card.handle for card in fact.attackers], fact.ballista.handle
    spent = [*attackers, ballista] if ballista else list(attackers)
    attacks, target = state.round.attacks, state.pieces[fact.target.handle]
    before = attacks[0].stage_before if attacks else state.round.stage
    attacks.append(
        Attack(attackers, target.handle, ballista, fact.share, spent, before, target.seat)
    )
    _spend(state, spent, fact.stage)
    lead = fact.attackers[0]
    if lead.suit == DIAMONDS and not ballista:
        target.attacked_by_diamond = True
    if state.config.strict_facing:
        target.attacked = True
        if lead.suit == HEARTS and not ballista and lead.position == target.position:
            target.attacked_by_facing_heart = True


@_folds(pb.ImmunityLent)
def _immunity_lent(state: State, fact: pb.ImmunityLent) -> None:
    king = state.pieces[fact.king.handle]
    king.has_lent = True
    state.pieces[fact.borrower.handle].borrowed += (suit_of(king.card),)


@_folds(pb.CardsExchanged)
def _cards_exchanged(state: State, fact: pb.CardsExchanged) -> None:
    one, other = (state.pieces[card.handle] for card in fact.cards)
    one.position, other.position = other.position, one.position
    one.exchanged = other.exchanged = True
    if fact.HasField("queen"):
        state.pieces[fact.queen.handle].has_exchanged = True
    else:
        state.round.manoeuvred = True


# Resolving an attack


@_folds(pb.SpellDeflected)
def _spell_deflected(state: State, fact: pb.SpellDeflected) -> None:
    state.pieces[fact.jack.handle].tapped = True
    state.attack.attackers.remove(fact.heart.handle)


@_folds(pb.TargetHidden)
def _target_hidden(state: State, fact: pb.TargetHidden) -> None:
    attack = state.attack
    state.target.not_diamond = not fact.reinforced
    attack.hidden_card, attack.target = attack.target, fact.ballista.handle
    attack.reinforced = fact.reinforced


@_folds(pb.DuelStarted)
def _duel_started(state: State, fact: pb.DuelStarted) -> None:
    state.attack.phase = pb.PHASE_DUEL


@_folds(pb.WagerSealed)
def _wager_sealed(state: State, fact: pb.WagerSealed) -> None:
    state.attack.sealed_wager = fact.difference
    state.attack.asked = state.round.seat


@_folds(pb.WagerMade)
def _wager_made(state: State, fact: pb.WagerMade) -> None:
    state.attack.sealed_wager = None
    state.attack.wagers.append(fact.difference)
    state.attack.asked = state.round.seat


@_folds(pb.SacrificeInvited)
def _sacrifice_invited(state: State, fact: pb.SacrificeInvited) -> None:
    state.attack.phase, state.attack.asked = pb.PHASE_SACRIFICE, fact.seat


@_folds(pb.SeatPassed)
@_folds(pb.DuelResolved)
@_folds(pb.FightResolved)
@_folds(pb.BallistaSaved)
def _only_told(state: State, fact: Any) -> None:
    """What comes of these is in the facts that follow them."""


@_folds(pb.CardKilled)
def _card_killed(state: State, fact: pb.CardKilled) -> None:
    piece, victor = state.pieces[fact.card.handle], fact.victor
    piece.dead = True
    state.last_death_turn = state.turn
    if piece.card not in BALLISTAS:
        state.round.victors[piece.unit] = (victor.seat, victor.position) if victor.seat else None


@_folds(pb.SpyExposed)
def _spy_exposed(state: State, fact: pb.SpyExposed) -> None:
    state.pieces[fact.card.handle].exposed = True


@_folds(pb.AttackEnded)
def _attack_ended(state: State, fact: pb.AttackEnded) -> None:
    del state.round.attacks[0]
    for other_part in state.round.attacks:
        other_part.spent = []


@_folds(pb.AttackCancelled)
def _attack_cancelled(state: State, fact: pb.AttackCancelled) -> None:
    this_round = state.round
    attack = this_round.attacks.pop(fact.index)
    if fact.actions_returned:
        this_round.stage = attack.stage_before
        for piece in (state.pieces[handle] for handle in attack.spent):
            piece.acted = False
            this_round.acted = [other for other in this_round.acted if other != piece.position]


# Clearing and ending


@_folds(pb.BallistaCaptured)
def _ballista_captured(state: State, fact: pb.BallistaCaptured) -> None:
    piece = state.pieces[fact.ballista.handle]
    piece.seat, piece.position = fact.destination.seat, fact.destination.position


@_folds(pb.CardsCleared)
def _cards_cleared(state: State, fact: pb.CardsCleared) -> None:
    state.cleared += [state.pieces.pop(card.handle).card for card in fact.cards]


@_folds(pb.UnitDestroyed)
def _unit_destroyed(state: State, fact: pb.UnitDestroyed) -> None:
    state.destroyed.append((fact.unit.seat, fact.unit.position))


@_folds(pb.StopProposed)
def _stop_proposed(state: State, fact: pb.StopProposed) -> None:
    state.round.proposed, state.round.stop = True, Stop(fact.tie, list(fact.asked))


@_folds(pb.StopAnswered)
def _stop_answered(state: State, fact: pb.StopAnswered) -> None:
    if fact.accepted and state.round.stop:
        state.round.stop.waiting.remove(fact.seat)
    else:
        state.round.stop = None


@_folds(pb.SeatWithdrawn)
def _seat_withdrawn(state: State, fact: pb.SeatWithdrawn) -> None:
    this_round = state.round
    state.resigned.append(fact.seat)
    this_round.plan = None
    if fact.seat == this_round.seat:
        this_round.stop = None
    for waiting in (state.arranging, this_round.stop.waiting if this_round.stop else []):
        if fact.seat in waiting:
            waiting.remove(fact.seat)


@_folds(pb.WarEnded)
def _war_ended(state: State, fact: pb.WarEnded) -> None:
    state.ending = fact.reason
    state.round.plan = state.round.stop = None
