"""The table, and how each fact changes it."""

from google.protobuf.message import Message
from msgspec import Struct, field
from msgspec.structs import replace

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import UnknownFact
from tablefold.games.mad.cards import DECK_OF, Card, Deck, no_cards

# M6: each of these is one of a turn's three cards.
_CARD_USES = frozenset(
    {
        pb.NukeLaunched,
        pb.NukePoweredUp,
        pb.ShelterBuilt,
        pb.DefenceUsed,
        pb.EmpPlayed,
        pb.CardDiscarded,
    }
)


class Nuke(Struct, frozen=True):
    id: int
    """The event that launched it."""
    sender: int
    target: int
    distance: int
    cards: tuple[Card, ...] = ()
    """The nuke's own card, then its power-ups."""
    faces: tuple[int, ...] = ()
    jam: pb.Jam.ValueType = pb.JAM_UNSPECIFIED
    aimed_at: bool = False


class Player(Struct):
    health: int
    roll: int = 0
    country: pb.Country.ValueType = pb.COUNTRY_UNSPECIFIED
    hand: dict[Deck, list[Card]] = field(default_factory=no_cards)
    has_first_hand: bool = False
    shelter: list[Card] = field(default_factory=list)
    has_reagan: bool = True
    under_emp: bool = False
    allies: list[int] = field(default_factory=list)
    offers: dict[int, int] = field(default_factory=dict)
    """The seats that it has an offer open to, and the event of each."""
    offered: list[int] = field(default_factory=list)
    """The seats that have had an offer from it since its turn last started."""
    out: bool = False
    lasted: int = 0
    """Once it is destroyed, the move in which that happened."""

    @property
    def cards(self) -> list[Card]:
        """The whole hand, sorted."""
        return sorted([card for cards in self.hand.values() for card in cards])

    def holds(self, card: Card) -> bool:
        return card in DECK_OF and card in self.hand[DECK_OF[card]]


class Turn(Struct):
    """What is forgotten when the next turn starts."""

    seat: int = 0
    cards_used: int = 0
    fired_at: list[int] = field(default_factory=list)
    just_launched: int = 0
    """The nuke whose faces may still be named."""
    passed: list[int] = field(default_factory=list)


class State(Struct):
    """Piles have their top or newest card last."""

    config: pb.Config
    players: dict[int, Player]
    decks: dict[Deck, list[Card]] = field(default_factory=no_cards)
    discards: dict[Deck, list[Card]] = field(default_factory=no_cards)
    nukes: dict[int, Nuke] = field(default_factory=dict)
    """Those in flight, oldest first."""
    removed: dict[int, int] = field(default_factory=dict)
    """The event that took each of the others off the map."""
    phase: pb.Phase.ValueType = pb.PHASE_CHOOSING
    first_seat: int = 0
    turn: Turn = field(default_factory=Turn)
    turns: int = 0
    moves: int = 0
    """Like `turns`, but with those in which only the nukes of a country that is out moved."""
    resigned: list[int] = field(default_factory=list)

    @property
    def living(self) -> list[int]:
        return [seat for seat, player in self.players.items() if not player.out]

    def rivals(self, seat: int) -> list[int]:
        """The other living players, allies too."""
        return [other for other in self.living if other != seat]

    def pile(self, place: pb.Place, deck: Deck) -> list[Card]:
        """The cards at any place but a nuke."""
        match place.zone:
            case pb.ZONE_DECK:
                return self.decks[deck]
            case pb.ZONE_HAND:
                return self.players[place.seat].hand[deck]
            case pb.ZONE_SHELTER:
                return self.players[place.seat].shelter
        return self.discards[deck]


def evolve(state: State, fact: Message) -> None:
    players, nukes, turn = state.players, state.nukes, state.turn
    if type(fact) in _CARD_USES:
        turn.cards_used += 1
        turn.just_launched = 0
    match fact:
        case pb.CardsMoved():
            _move(state, fact)
        case pb.NukeMoved():
            _change(state, fact.nuke, distance=fact.distance, jam=pb.JAM_UNSPECIFIED)
        case pb.TurnStarted():
            state.phase, state.turn, state.turns = pb.PHASE_TURN, Turn(fact.seat), fact.turn
            state.moves += 1
            players[fact.seat].offered.clear()
        case pb.TurnEnded():
            _stop_aiming(state, pb.PHASE_TURN_ENDED)
            players[fact.seat].under_emp = False
        case pb.NukeLaunched():
            nukes[fact.nuke] = Nuke(fact.nuke, fact.seat, fact.target, fact.distance)
            turn.fired_at.append(fact.target)
            turn.just_launched = fact.nuke
        case pb.NukePoweredUp() | pb.ShelterBuilt() | pb.CardDiscarded() | pb.DefenceUsed():
            pass  # The card's move does the rest.
        case pb.FacesNamed():
            _change(state, fact.nuke, faces=tuple(fact.faces))
            turn.just_launched = 0
        case pb.NukeRemoved():
            del nukes[fact.nuke]
            state.removed[fact.nuke] = fact.seq
        case pb.CountryHit():
            players[fact.seat].health = fact.health
        case pb.DefenceRolled():
            pass  # What a success does has facts of its own.
        case pb.NukeIntercepted():
            _change(state, fact.nuke, sender=fact.seat, target=fact.target, faces=())
        case pb.MultiAirAimed():
            state.phase = pb.PHASE_AIMING
            _change(state, fact.nuke, aimed_at=True)
        case pb.MultiAirFired():
            _stop_aiming(state, pb.PHASE_TURN)
        case pb.LastChanceOpened():
            state.phase = pb.PHASE_LAST_CHANCE
        case pb.SeatPassed():
            turn.passed.append(fact.seat)
        case pb.LastChanceClosed():
            state.phase = pb.PHASE_TURN
        case pb.ReaganPlayed():
            players[fact.seat].has_reagan = False
        case pb.EmpPlayed():
            players[fact.target].under_emp = True
        case pb.NukeJammed():
            _change(state, fact.nuke, jam=fact.jam)
        case pb.AllianceOffered():
            players[fact.seat].offers[fact.partner] = fact.seq
            players[fact.seat].offered.append(fact.partner)
        case pb.OfferLapsed():
            del players[fact.seat].offers[fact.partner]
        case pb.AllianceFormed():
            _part(state, fact.seat, fact.partner)
            players[fact.seat].allies.append(fact.partner)
            players[fact.partner].allies.append(fact.seat)
        case pb.AllianceEnded():
            _part(state, fact.seat, fact.partner)
        case pb.CountryDestroyed():
            _go_out(state, fact.seat)
            players[fact.seat].lasted = state.moves
        case pb.SeatWithdrawn():
            _go_out(state, fact.seat)
            state.resigned.append(fact.seat)
        case pb.DeckShuffled():
            state.decks[fact.deck] = list(fact.cards)
        case pb.CountryRolled():
            players[fact.seat].roll = fact.rolls[-1]
        case pb.CountryTaken():
            players[fact.seat].country = fact.country
        case pb.FirstPlayerChosen():
            state.phase, state.first_seat = pb.PHASE_FILLING, fact.seat
        case pb.HandFilled():
            players[fact.seat].has_first_hand = True
        case _:
            raise UnknownFact(fact)


def _change(state: State, nuke: int, **changes: object) -> None:
    state.nukes[nuke] = replace(state.nukes[nuke], **changes)


def _move(state: State, fact: pb.CardsMoved) -> None:
    cards, source, destination = tuple(fact.cards[:]), fact.source, fact.destination
    if source.zone == pb.ZONE_DECK:
        del state.decks[fact.deck][-len(cards) :]
    elif source.zone == pb.ZONE_NUKE:
        # A nuke loses all its cards of one deck at once.
        kept = tuple(card for card in state.nukes[source.nuke].cards if card not in cards)
        _change(state, source.nuke, cards=kept)
    else:
        for card in cards:
            state.pile(source, fact.deck).remove(card)
    if destination.zone == pb.ZONE_NUKE:
        _change(state, destination.nuke, cards=state.nukes[destination.nuke].cards + cards)
    else:
        state.pile(destination, fact.deck).extend(cards)


def _stop_aiming(state: State, next_phase: pb.Phase.ValueType) -> None:
    state.phase = next_phase
    for nuke in state.nukes.values():
        if nuke.aimed_at:
            _change(state, nuke.id, aimed_at=False)


def _part(state: State, seat: int, partner: int) -> None:
    """Leave no alliance or offer between two seats."""
    for one, other in ((seat, partner), (partner, seat)):
        player = state.players[one]
        player.allies = [ally for ally in player.allies if ally != other]
        player.offers.pop(other, None)


def _go_out(state: State, seat: int) -> None:
    player = state.players[seat]
    player.out, player.has_reagan, player.under_emp = True, False, False
    for other in state.living:
        _part(state, seat, other)
