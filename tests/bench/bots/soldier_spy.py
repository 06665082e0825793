"""Soldier-spy's exploits, and its absurd moves.

A move is judged by the rules alone, on what its seat knew. None of the bot's own reasoning is used.
"""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_JACK
from tablefold.bots import Bot, Choice, action_of, sensible_bot
from tablefold.engine.kit import rank_of
from tablefold.games.soldier_spy import folding
from tablefold.games.soldier_spy.cards import (
    BALLISTAS,
    CLUBS,
    DIAMONDS,
    FACES,
    HEARTS,
    JACKS,
    KINGS,
    SPADES,
    plain_strength,
)
from tablefold.games.soldier_spy.combat import immunities, wager_form, wagers
from tablefold.games.soldier_spy.environment import strength
from tablefold.games.soldier_spy.knowledge import knows
from tablefold.games.soldier_spy.plans import able_pieces
from tablefold.search.headless import facts_in

SENSIBLE = sensible_bot("soldier-spy")


class Turtle(Bot):
    """Answers as the sensible bot does, but never attacks, and hopes to win the count."""

    def choose(self, seat, view, legal, asked, chance):
        if view.phase == pb.PHASE_ROUND:
            return Choice(pb.EndRound())
        return SENSIBLE.choose(seat, view, legal, asked, chance)


class Rusher(Bot):
    """Sends its Spades, 10s and face cards at the likeliest face cards, and never weighs a risk."""

    def choose(self, seat, view, legal, asked, chance):
        if view.phase != pb.PHASE_ROUND:
            return SENSIBLE.choose(seat, view, legal, asked, chance)
        cards = {c.handle: (c, u) for each in view.seats for u in each.units for c in u.cards}

        def face_chance(aim):
            card, unit = cards[aim.target]
            if card.HasField("card") or any(c.card.rank >= RANK_JACK for c in unit.cards):
                return card.card.rank >= RANK_JACK
            return unit.commanded / sum(not c.HasField("card") for c in unit.cards)

        def fitness(plan):
            lead, _ = cards[plan.lead]
            kills = lead.strength == 10 or lead.suit == SPADES
            is_ranged = bool(plan.ballista) or lead.suit == HEARTS
            return kills, lead.card.rank < RANK_JACK or lead.shown, is_ranged

        actions = list(map(action_of, legal))
        if aims := [each for each in actions if isinstance(each, pb.DeclareAttack)]:
            return Choice(max(aims, key=face_chance))
        plans = [each for each in actions if isinstance(each, pb.PlanAttack) and fitness(each)[0]]
        return Choice(max(plans, key=fitness, default=pb.EndRound()))


EXPLOITS = {"never attacks": Turtle(), "rushes with Spades, 10s and face cards": Rusher()}


def absurd_moves(match):
    game, config, facts = (
        match.game,
        match.table.state.config,
        facts_in(match, match.entries_after(0)),
    )
    state = game.initial_state(config, len(match.table.state.seats))
    fruitless, exchanged = set(), set()
    for fact in facts:
        yield from faults_of(state, fact)
        match fact:
            case pb.AttackDeclared():
                attack = *(each.handle for each in fact.attackers), fact.target.handle
                if attack in fruitless and is_foreseen(state, fact):
                    yield "repeated an attack that had come to nothing"
                fruitless.add(attack)
            case pb.CardKilled():
                fruitless.clear()
            case pb.CardsExchanged():
                if (pair := frozenset(each.handle for each in fact.cards)) in exchanged:
                    yield "undid its own exchange"
                exchanged.add(pair)
            case pb.RoundStarted():
                exchanged.clear()
        folding.evolve(state, fact)


def is_foreseen(state, attack):
    """An attack is not the same again if it may now get past the Jack that stopped it."""
    jacks = [p for p in state.army(attack.target.seat) if p.card in JACKS and p.shown]
    return not any(jack.tapped for jack in jacks)


def faults_of(state, fact):
    match fact:
        case pb.AttackDeclared():
            yield from faults_of_attack(state, fact)
        case pb.WagerMade():
            yield from faults_of_wager(state, fact)
        case pb.PlanChanged() if not fact.HasField("plan"):
            yield "dropped its own plan"
        case pb.CardSeen():
            if knows(fact.seat, state.pieces[fact.card.handle]):
                yield "looked at a card that it knew"
            if state.pieces[fact.spade.handle].card in FACES:
                yield "gave up a commander to look"
        case pb.BallistaSaved():
            diamond, ballista = state.pieces[fact.diamond.handle], state.target
            crew = [p for p in state.members(diamond.unit) if p.card not in BALLISTAS]
            if diamond.card in FACES or diamond.seat != ballista.seat or crew == [diamond]:
                yield "gave up a commander or a last card for a Ballista, or saved the enemy's"
        case pb.ImmunityLent():
            suits = {state.pieces[h].suit for a in state.round.attacks for h in a.attackers}
            if state.round.attacks and fact.king.card.suit not in suits:
                yield "lent an immunity to a suit that was not attacking"
        case pb.SeatPassed() if state.phase == pb.PHASE_ANSWER:
            yield from faults_of_pass(state)


def is_duel(lead, target):
    suits = lead.suit, target.suit
    return SPADES in suits and CLUBS not in suits


def fate(state, attackers, target, is_shot, share, immune_to):
    """Whether the attack can kill a target that the attacker knows, and who is sure to die."""
    lead = attackers[0]
    if is_duel(lead, target):
        has_the_tie = lead.suit == SPADES and wager_form(state.config) != pb.WAGERS_DISTINCT
        is_lost = knows(target.seat, lead) and not has_the_tie
        doomed = [lead] if is_lost and target.suit not in immunities(lead) else []
        return not is_lost and lead.suit not in immune_to, doomed

    def blow(piece):
        is_underdog = state.config.underdogs and rank_of(piece.card) <= 3 and target.card in FACES
        bonus = is_shot and piece.suit == DIAMONDS
        return share or (10 if is_underdog else strength(state, piece)) + bonus

    defence = strength(state, target)
    total = sum(blow(piece) for piece in attackers if piece.suit not in immune_to)
    doomed = [p for p in attackers if blow(p) < defence and target.suit not in immunities(p)]
    return total >= defence, doomed


def faults_of_attack(state, fact):
    attackers = [state.pieces[each.handle] for each in fact.attackers]
    lead, target, is_shot = (
        attackers[0],
        state.pieces[fact.target.handle],
        fact.HasField("ballista"),
    )
    seen = [piece for piece in state.army(target.seat) if knows(lead.seat, piece)]
    jacks = sum(piece.card in JACKS and not piece.tapped for piece in seen)
    if lead.suit == HEARTS and not is_shot:
        hearts = [piece for piece in able_pieces(state) if piece.suit == HEARTS]
        if len(hearts) <= jacks:
            yield "cast a spell that a known Jack could deflect, with none to follow it"
    if target in seen:
        can_kill, doomed = fate(state, attackers, target, is_shot, fact.share, immunities(target))
        if any(piece.card in FACES for piece in doomed):
            yield "threw a commander at a card known to beat it"
        elif not can_kill:
            yield "attacked a known card that it could not kill"
    elif (
        lead.suit == SPADES
        and knows(target.seat, lead)
        and wager_form(state.config) == pb.WAGERS_DISTINCT
    ):
        yield "began a duel that it was sure to lose"
    kings = (p for p in seen if p.card in KINGS and p.unit == target.unit and p is not target)
    if any({each.suit for each in attackers} <= set(immunities(king)) for king in kings):
        yield "attacked with the one suit that a known King could ward off"


def faults_of_wager(state, fact):
    lead, target, spoken = state.lead, state.target, state.attack.wagers
    difference = abs(plain_strength(lead.card) - plain_strength(target.card))
    miss, is_spade = abs(fact.difference - difference), lead.suit == SPADES
    knew = knows(fact.seat, lead) and knows(fact.seat, target)
    if not spoken or wager_form(state.config) == pb.WAGERS_SEALED:
        if knew and miss:
            yield "knew the difference, and wagered another"
    elif miss >= abs(spoken[0] - difference) + is_spade:
        could_repeat = is_spade and spoken[0] in wagers(state)
        if could_repeat or (knew and spoken[0] != difference):
            yield "lost a duel that it could see how to win"


def faults_of_pass(state):
    attack, target = state.attack, state.target
    attackers = [state.pieces[handle] for handle in attack.attackers]
    commanders = [piece for piece in state.army(target.seat) if piece.card in FACES]
    if commanders != [target] or not all(knows(target.seat, piece) for piece in attackers):
        return
    dies, _ = fate(state, attackers, target, attack.ballista != 0, attack.share, immunities(target))
    has_shelter = any(piece.card in BALLISTAS for piece in state.members(target.unit))
    may_hide = has_shelter and state.lead.suit != SPADES and state.effect != pb.EFFECT_STORM
    is_lone_spell = [piece.suit for piece in attackers] == [HEARTS] and not attack.ballista
    may_deflect = is_lone_spell and target.card in JACKS and not target.tapped
    if dies and (may_hide or may_deflect):
        yield "let its last commander die, with an answer in hand"
