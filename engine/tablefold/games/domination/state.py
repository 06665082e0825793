"""The table, and how each fact changes it."""

from functools import partial

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.api.domination.v1.card_set_pb2 import Card
from tablefold.engine import UnknownFact
from tablefold.games.domination.cards.vocabulary import COMBAT_BONUSES, all_cards
from tablefold.games.domination.cards.wording import card_text

HAND_SIZE = 5
MAX_FORCED_SCRAPS = 3
EACH_TURN = {
    cards.EFFECT_KIND_ACTIONS: 2,
    cards.EFFECT_KIND_BUYS: 1,
    cards.EFFECT_KIND_RESOURCES: 0,
}


class Player(Struct):
    """Piles hold cards' names, with the top or newest card last."""

    deck: list[str] = field(default_factory=list)
    hand: list[str] = field(default_factory=list)
    discard: list[str] = field(default_factory=list)
    deployed: list[str] = field(default_factory=list)
    played: list[str] = field(default_factory=list)
    set_aside: list[str] = field(default_factory=list)
    ready: list[str] = field(default_factory=list)
    """The deployed units whose abilities are unused in this attack."""
    pool: dict[cards.EffectKind.ValueType, int] = field(
        default_factory=lambda: EACH_TURN | dict.fromkeys(COMBAT_BONUSES, 0)
    )
    """What it has to spend."""
    scraps_left: int = MAX_FORCED_SCRAPS
    blocking: bool = False

    @property
    def whole_deck(self) -> list[str]:
        """D19"""
        return self.deck + self.discard + self.hand

    @property
    def owned(self) -> list[str]:
        return self.whole_deck + self.deployed + self.played + self.set_aside

    @property
    def score(self) -> int:
        """D20, counting the cards that are on their way back to the discard pile."""
        return sum(map(len, (self.deck, self.discard, self.hand, self.played, self.set_aside)))


class State(Struct):
    config: pb.Config
    players: dict[int, Player]
    cards: dict[str, Card] = field(default_factory=dict)
    """The cards in play, in the Supply's order."""
    piles: bytes = b""
    """Those cards with their texts: a serialized `View` with only a Supply, and no counts."""
    supply: dict[str, int] = field(default_factory=dict)
    scrapheap: list[str] = field(default_factory=list)
    turn: int = 0
    active_seat: int = 0
    phase: pb.Phase.ValueType = pb.PHASE_UNSPECIFIED
    steps: list[pb.Step] = field(default_factory=list)
    """The pending work, the next step last."""
    facts: int = 0
    """Every answer leads to a fact, so their count tells one question from the next."""
    resigned: list[int] = field(default_factory=list)

    @property
    def active(self) -> Player:
        return self.players[self.active_seat]

    def pile(self, place: pb.Place) -> list[str]:
        if place.zone == pb.ZONE_SCRAPHEAP:
            return self.scrapheap
        pile: list[str] = getattr(self.players[place.seat], _PILES[place.zone])
        return pile


_PILES = {
    pb.ZONE_DECK: "deck",
    pb.ZONE_HAND: "hand",
    pb.ZONE_DISCARD: "discard",
    pb.ZONE_DEPLOYED: "deployed",
    pb.ZONE_PLAYED: "played",
    pb.ZONE_SET_ASIDE: "set_aside",
}


def opponent_of(seat: int) -> int:
    return 3 - seat


def evolve(state: State, fact: Message) -> None:
    match fact:
        case pb.CardsMoved():
            _move(state, fact)
        case pb.StepTaken():
            step = state.steps.pop()
            if fact.left:
                # A copy, because the old step is part of the fact that queued it.
                state.steps.append(rest := pb.Step())
                rest.CopyFrom(step)
                rest.effect.amount = fact.left
                rest.effect.ClearField("condition")
        case pb.StepsQueued():
            state.steps += reversed(fact.steps)
        case pb.BonusGained():
            state.players[fact.seat].pool[fact.kind] += fact.amount
        case pb.PhaseStarted():
            state.phase = fact.phase
        case pb.ActionSpent():
            state.players[fact.seat].pool[cards.EFFECT_KIND_ACTIONS] -= 1
            state.players[opponent_of(fact.seat)].blocking = False
        case pb.CardBought():
            state.players[fact.seat].pool[cards.EFFECT_KIND_BUYS] -= 1
            state.players[fact.seat].pool[cards.EFFECT_KIND_RESOURCES] -= fact.cost
        case pb.TurnStarted():
            _start_turn(state, fact)
        case pb.TurnEnded():
            state.phase = pb.PHASE_CLEAN_UP
            state.players[fact.seat].pool |= EACH_TURN
        case pb.AttackResolved():
            attacker, defender = state.players[fact.seat], state.players[fact.defender]
            attacker.pool[cards.EFFECT_KIND_ATTACK] = 0
            defender.pool[cards.EFFECT_KIND_DEFENCE] = 0
            defender.pool[cards.EFFECT_KIND_LOWER_OVERRUN] = 0
            attacker.ready, defender.ready = [], []
        case pb.DeckShuffled():
            player = state.players[fact.seat]
            player.deck, player.discard = list(fact.cards), []
        case pb.AbilityUsed():
            state.players[fact.seat].ready.remove(fact.card)
        case pb.SupportBlocked():
            state.players[fact.seat].blocking = True
        case pb.ChoiceMade() | pb.StepDeclined():
            pass
        case pb.SupplyLaid():
            known = {card.name: card for card in all_cards(state.config.card_set)}
            state.supply = {pile.card: pile.count for pile in fact.piles}
            state.cards = {name: known[name] for name in state.supply}
            text_of = partial(card_text, tells_of_kept_bonuses=fact.tells_of_kept_bonuses)
            piles = [pb.Pile(card=card, text=text_of(card)) for card in state.cards.values()]
            state.piles = pb.View(supply=piles).SerializeToString()
        case pb.SeatWithdrawn():
            state.resigned.append(fact.seat)
        case _:
            raise UnknownFact(fact)
    state.facts += 1


def _start_turn(state: State, fact: pb.TurnStarted) -> None:
    state.turn, state.active_seat, state.phase = fact.turn, fact.seat, pb.PHASE_ATTACK
    for seat, player in state.players.items():
        side = cards.TRIGGER_ATTACKING if seat == fact.seat else cards.TRIGGER_DEFENDING
        units = (state.cards[name] for name in player.deployed)
        player.ready = [u.name for u in units if u.effects and (not u.trigger or u.trigger == side)]
        player.scraps_left, player.blocking = MAX_FORCED_SCRAPS, False


def _move(state: State, fact: pb.CardsMoved) -> None:
    names, source = list(fact.cards), fact.source
    if source.zone == pb.ZONE_SUPPLY:
        for name in names:
            state.supply[name] -= 1
    elif source.zone == pb.ZONE_DECK:
        del state.pile(source)[-len(names) :]
    else:
        player, pile = state.players[source.seat], state.pile(source)
        for name in names:
            pile.remove(name)
            # Of two like units, the one whose ability has been used is the one that leaves.
            if player.ready.count(name) > player.deployed.count(name):
                player.ready.remove(name)
    state.pile(fact.destination).extend(names)
    if fact.forced and fact.destination.zone == pb.ZONE_SCRAPHEAP:
        state.players[source.seat].scraps_left -= len(names)
