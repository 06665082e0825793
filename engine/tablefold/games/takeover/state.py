"""The table, and how each fact changes it."""

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import UnknownFact
from tablefold.engine.kit import JOKER, Card, cards_from

HAND_SIZE = 5


class Battle(Struct):
    opened_seq: int
    captured_seq: int = 0


class Treaty(Struct):
    proposer: int
    cut: int
    waiting: list[int]
    accepted: list[int] = field(default_factory=list)


class State(Struct):
    """Piles have their top or newest card last."""

    config: pb.Config
    hands: dict[int, list[Card]]
    spoils: dict[int, list[Card]]
    deck: list[Card] = field(default_factory=list)
    battlefield: list[Card] = field(default_factory=list)
    out: list[Card] = field(default_factory=list)
    phase: pb.Phase.ValueType = pb.PHASE_PEACE
    battles: list[Battle] = field(default_factory=list)
    captor: int = 0
    treaty: Treaty | None = None
    offers: int = 0
    treaties_in_a_row: int = 0
    resigned: list[int] = field(default_factory=list)
    idled: bool = False
    spent: bool = False

    @property
    def playing(self) -> list[int]:
        return [seat for seat in self.hands if seat not in self.resigned]

    def pile(self, place: pb.Place) -> list[Card]:
        match place.zone:
            case pb.ZONE_DECK:
                return self.deck
            case pb.ZONE_HAND:
                return self.hands[place.seat]
            case pb.ZONE_BATTLEFIELD:
                return self.battlefield
            case pb.ZONE_SPOILS:
                return self.spoils[place.seat]
        return self.out


def evolve(state: State, fact: Message) -> None:
    match fact:
        case pb.CardsMoved():
            _move(state, fact)
        case pb.DeckShuffled():
            state.deck = cards_from(fact.cards[:])
        case pb.BattleOpened():
            is_coup = cards_from([fact.trigger]) == [JOKER]
            state.phase = pb.PHASE_COUP if is_coup else pb.PHASE_BATTLE
            state.battles.append(Battle(fact.seq))
            state.captor = 0
        case pb.BattleCaptured():
            state.phase, state.captor = pb.PHASE_CAPTURED, fact.seat
            state.battles[-1].captured_seq = fact.seq
        case pb.TreatyOffered():
            others = [seat for seat in state.playing if seat != fact.seat]
            state.treaty = Treaty(fact.seat, fact.cut, waiting=others)
            state.offers += 1
        case pb.TreatyAnswered() if state.treaty:
            state.treaty.waiting.remove(fact.seat)
            if fact.accepted:
                state.treaty.accepted.append(fact.seat)
        case pb.TreatyCancelled():
            state.treaty = None
        case pb.TreatySigned():
            state.treaty = None
            state.treaties_in_a_row += 1
        case pb.DeckCut():
            state.deck[:] = state.deck[-fact.count :] + state.deck[: -fact.count]
        case pb.SeatWithdrawn():
            state.resigned.append(fact.seat)
            if treaty := state.treaty:
                treaty.waiting = [seat for seat in treaty.waiting if seat != fact.seat]
                treaty.accepted = [seat for seat in treaty.accepted if seat != fact.seat]
        case pb.TableIdled():
            state.idled = True
        case pb.ForcesSpent():
            state.spent = True
        case _:
            raise UnknownFact(fact)


def _move(state: State, fact: pb.CardsMoved) -> None:
    cards, origin = cards_from(fact.cards[:]), fact.source
    source, destination = state.pile(origin), state.pile(fact.destination)
    if source is state.deck:
        del source[len(source) - len(cards) :]
    else:
        for card in cards:
            source.remove(card)
    destination.extend(cards)
    if destination is state.battlefield and origin.zone == pb.ZONE_HAND:
        state.treaties_in_a_row = 0
