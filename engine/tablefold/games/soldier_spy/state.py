"""The table. `folding` says how each fact changes it."""

from typing import Final, TypeAlias

from msgspec import Struct, field

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import Suit
from tablefold.engine import Refused
from tablefold.engine.kit import Card
from tablefold.games.soldier_spy.cards import CLUBS, FACES, ROLES
from tablefold.games.soldier_spy.codes import Why

POSITIONS: Final = (pb.POSITION_FRONT, pb.POSITION_LEFT, pb.POSITION_RIGHT, pb.POSITION_REAR)
UNIT_SIZE = 4
# Secret steps are free, so without a bound a player could run a match up to its event limit.
MAX_SECRET_STEPS = 60

Unit: TypeAlias = tuple[int, pb.Position.ValueType]
"""A seat and a position."""


class Piece(Struct):
    """A card on the table. Everything but `card` is public."""

    handle: int
    card: Card
    seat: int
    position: pb.Position.ValueType
    face_up: bool = False
    dead: bool = False

    # What is known of it.
    shown: bool = False
    suit_shown: bool = False
    seen_by: tuple[int, ...] = ()
    exchanged: bool = False
    not_diamond: bool = False

    # Until the round ends.
    acted: bool = False
    has_exchanged: bool = False
    attacked_by_diamond: bool = False
    attacked: bool = False
    attacked_by_facing_heart: bool = False

    # Until the turn ends.
    tapped: bool = False
    exposed: bool = False
    has_lent: bool = False
    borrowed: tuple[Suit.ValueType, ...] = ()

    @property
    def unit(self) -> Unit:
        return self.seat, self.position

    @property
    def suit(self) -> Suit.ValueType:
        """S7, S24: the suit that it fights as."""
        return CLUBS if self.exposed else ROLES[self.card]

    @property
    def face_down(self) -> bool:
        return not (self.face_up or self.exposed or self.dead)


class Plan(Struct, frozen=True):
    """Handles, the lead first. Only its maker knows it."""

    cards: tuple[int, ...]
    ballista: int = 0
    look: bool = False
    split_target: int = 0
    split_share: int = 0


class Attack(Struct):
    """An unresolved attack, by handles."""

    attackers: list[int]
    target: int
    ballista: int
    share: int
    spent: list[int]
    """The cards whose actions a cancellation would return."""
    stage_before: pb.Stage.ValueType
    asked: int
    phase: pb.Phase.ValueType = pb.PHASE_ANSWER
    hidden_card: int = 0
    reinforced: bool = False
    wagers: list[int] = field(default_factory=list)
    sealed_wager: int | None = None
    """The defender's, while only the defender knows it."""


class Stop(Struct):
    tie: bool
    waiting: list[int]


class Round(Struct):
    """One player's go."""

    seat: int = 0
    acted: list[pb.Position.ValueType] = field(default_factory=list)
    stage: pb.Stage.ValueType = pb.STAGE_UNSPECIFIED
    manoeuvred: bool = False
    proposed: bool = False
    plan: Plan | None = None
    attacks: list[Attack] = field(default_factory=list)
    stop: Stop | None = None
    victors: dict[Unit, Unit | None] = field(default_factory=dict)
    """Who killed the latest of each unit's cards to die, Ballistas aside."""


class State(Struct):
    """Piles have their top or newest card last."""

    config: pb.Config
    seats: list[int]
    arranging: list[int]
    secret_steps: dict[int, int]
    pieces: dict[int, Piece] = field(default_factory=dict)
    """By handle, in order."""
    cleared: list[Card] = field(default_factory=list)
    deck: list[Card] = field(default_factory=list)
    drawn: list[Card] = field(default_factory=list)
    """Environment cards since the last shuffle."""
    environment_seen: list[Card] = field(default_factory=list)
    environment: Card = 0
    effect: pb.Effect.ValueType = pb.EFFECT_UNSPECIFIED
    first: int = 0
    direction_seat: int = 0
    order: list[int] = field(default_factory=list)
    destroyed: list[Unit] = field(default_factory=list)
    turn: int = 0
    last_death_turn: int = 0
    round: Round = field(default_factory=Round)
    question: int = 0
    resigned: list[int] = field(default_factory=list)
    ending: pb.EndReason.ValueType = pb.END_REASON_UNSPECIFIED

    @property
    def playing(self) -> list[int]:
        return [seat for seat in self.seats if seat not in self.resigned]

    @property
    def out_of_play(self) -> list[int]:
        """S37: the seats whose cards can't be affected."""
        return [] if self.config.leavers_stay_in_play else self.resigned

    @property
    def phase(self) -> pb.Phase.ValueType:
        if self.ending:
            return pb.PHASE_OVER
        if not self.order:
            return pb.PHASE_DIRECTION if self.first else pb.PHASE_SETUP
        if self.round.attacks:
            return self.attack.phase
        return pb.PHASE_STOP if self.round.stop else pb.PHASE_ROUND

    @property
    def waiting(self) -> list[int]:
        if self.ending:
            return []
        if not self.order:
            return [self.direction_seat] if self.first else self.arranging
        if self.round.attacks:
            return [self.attack.asked]
        return self.round.stop.waiting if self.round.stop else [self.round.seat]

    @property
    def attack(self) -> Attack:
        """The attack that is being resolved."""
        return self.round.attacks[0]

    @property
    def lead(self) -> Piece:
        return self.pieces[self.attack.attackers[0]]

    @property
    def target(self) -> Piece:
        return self.pieces[self.attack.target]

    def army(self, seat: int) -> list[Piece]:
        """A seat's living cards."""
        return [piece for piece in self.pieces.values() if piece.seat == seat and not piece.dead]

    def members(self, unit: Unit) -> list[Piece]:
        """A unit's living cards."""
        return [piece for piece in self.army(unit[0]) if piece.position == unit[1]]

    def units(self) -> dict[Unit, list[Piece]]:
        """The units that have not been destroyed, with their dead."""
        units: dict[Unit, list[Piece]] = {}
        for piece in self.pieces.values():
            units.setdefault((piece.seat, piece.position), []).append(piece)
        return units

    def is_commanded(self, seat: int) -> bool:
        """It is public: each unit has one face card, which never moves and is shown if it dies."""
        return any(piece.card in FACES for piece in self.army(seat))

    def own(self, seat: int, handle: int) -> Piece:
        """A living card of this seat's, or a refusal."""
        piece = self.pieces.get(handle)
        if piece is None or piece.seat != seat or piece.dead:
            raise Refused(Why.NOT_YOUR_CARD, f"You have no living card #{handle}.")
        return piece

    def has_secret_step(self, seat: int) -> bool:
        return self.secret_steps[seat] < MAX_SECRET_STEPS

    def require_secret_step(self, seat: int) -> None:
        if not self.has_secret_step(seat):
            limit = f"A setup or a round has at most {MAX_SECRET_STEPS} secret steps."
            raise Refused(Why.STEP_LIMIT, limit)
