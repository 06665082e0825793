"""A match's folded state: the referee's own part, and the game's inside it."""

from typing import Any

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.api.v1 import event_pb2, log_pb2, match_pb2
from tablefold.api.v1.match_pb2 import MatchStatus, Outcome, Player
from tablefold.engine.log.hashes import player_hash
from tablefold.engine.referee.names import look_of, unlike
from tablefold.engine.referee.window import Window
from tablefold.engine.rules.wording import plain

LOBBY = match_pb2.MATCH_STATUS_LOBBY
PLAYING = match_pb2.MATCH_STATUS_PLAYING
PAUSED = match_pb2.MATCH_STATUS_PAUSED
ENDED = match_pb2.MATCH_STATUS_ENDED

PLAY_KINDS = frozenset(
    {
        event_pb2.EVENT_KIND_STARTED,
        event_pb2.EVENT_KIND_ACTION,
        event_pb2.EVENT_KIND_TIMEOUT,
        event_pb2.EVENT_KIND_RESIGNED,
    }
)
"""The events that the game decides. No other changes what a seat sees of it or may do."""


class Seat(Struct):
    name: str
    """As it was given, and is stored."""
    player_id: str
    bot: match_pb2.BotLevel.ValueType
    joined_seq: int
    """Tells this player from others who had the seat, and survives renumbering."""
    token_hash: bytes = b""
    entropy: bytes = b""
    reaction_seconds: float | None = None
    shown_name: str = ""
    resigned: bool = False
    removed: bool = False
    forfeited: bool = False
    stood_in: bool = False
    muted: bool = False
    talks: int = 0
    identity: match_pb2.Identity.ValueType = match_pb2.IDENTITY_UNSPECIFIED

    @property
    def is_servers(self) -> bool:
        """Whether the server plays it now."""
        return bool(self.bot) or self.stood_in

    @property
    def hashes(self) -> list[bytes]:
        """What its player may be known by: their token, their identity, or both."""
        known = [self.token_hash] if self.token_hash else []
        return [*known, player_hash(self.identity, self.player_id)] if self.identity else known


class Table(Struct):
    status: MatchStatus.ValueType = LOBBY
    seats: dict[int, Seat] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    tokens: dict[bytes, int] = field(default_factory=dict)
    """The seat that each hash of a token or a player holds."""
    departed: list[bytes] = field(default_factory=list)
    """The hashes of those who left the lobby, so that a retried leave succeeds."""
    banned: list[bytes] = field(default_factory=list)
    """The hashes of those whom the host removed from the lobby."""
    removals: dict[int, int] = field(default_factory=dict)
    """How often each seat of the lobby has had its player removed."""
    renamed: dict[int, dict[int, str]] = field(default_factory=dict)
    """For each event that stores a name which is not the one shown, the names to show."""
    roster_seq: int = 1
    """The last event that changed the players or the status."""
    chance_key: bytes = b""
    state: Any = None
    """The game's, once it has started."""
    window: Window | None = None
    outcome: Outcome | None = None
    started_seq: int = 0
    played_seq: int = 0
    """The last event that the game decided."""
    ended_seq: int = 0
    has_bots: bool = False
    """Stand-ins count."""
    idle_since_micros: int = 0
    """After an outage, the time of the last other event, moved on by the outages since."""

    @property
    def resigned(self) -> tuple[int, ...]:
        return tuple(number for number, seat in self.seats.items() if seat.resigned)

    def player(self, number: int) -> Player:
        """As a fact stores it."""
        seat = self.seats[number]
        return Player(
            seat=number,
            name=seat.name or f"Seat {number}",
            player_id=seat.player_id,
            bot=seat.bot,
            resigned=seat.resigned,
            identity=seat.identity,
            stood_in=seat.stood_in,
            muted=seat.muted,
        )

    def players(self) -> list[Player]:
        return [self.player(number) for number in sorted(self.seats)]

    def shown_players(self) -> list[Player]:
        players = self.players()
        for player in players:
            player.name = self.seats[player.seat].shown_name
        return players

    def evolve(self, fact: Message, seq: int) -> None:
        """Apply one of the referee's facts."""
        match fact:
            case event_pb2.PlayerJoined(player=player):
                # A default name follows its seat if the players close up.
                name = "" if player.name == f"Seat {player.seat}" else player.name
                self.seats[player.seat] = Seat(
                    name, player.player_id, player.bot, seq, identity=player.identity
                )
                self._name(player.seat)
                self._note_names(seq, player.seat)
            case log_pb2.SeatKeyed():
                seat = self.seats[fact.seat]
                seat.token_hash, seat.entropy = fact.token_hash, fact.entropy
                if fact.HasField("reaction_seconds"):
                    seat.reaction_seconds = fact.reaction_seconds
            case event_pb2.PlayerLeft(player=player):
                self._note_names(seq, player.seat)
                hashes = self.seats.pop(player.seat).hashes
                (self.banned if fact.removed else self.departed).extend(hashes)
                self.removals[player.seat] = self.removals.get(player.seat, 0) + fact.removed
            case event_pb2.MatchStarted():
                self.seats = dict(enumerate((self.seats[n] for n in sorted(self.seats)), start=1))
                nameless = [n for n, seat in self.seats.items() if not look_of(seat.name)]
                for number in nameless:
                    self.seats[number].shown_name = ""
                for number in nameless:
                    self._name(number)
                self._note_names(seq, *self.seats)
                self.status, self.started_seq = PLAYING, seq
                self._count_bots()
            case event_pb2.PlayerResigned():
                seat = self.seats[fact.seat]
                seat.resigned, seat.removed = True, fact.removed
                seat.forfeited, seat.stood_in = fact.out_of_time, False
            case event_pb2.StandInSeated() | event_pb2.PlayerReturned():
                self.seats[fact.seat].stood_in = isinstance(fact, event_pb2.StandInSeated)
                self._count_bots()
            case event_pb2.PlayerMuted():
                self.seats[fact.seat].muted = fact.muted
                self._note_names(seq, fact.seat)
            case event_pb2.MatchPaused():
                self.status = PAUSED
            case event_pb2.MatchResumed():
                self.status = PLAYING
            case event_pb2.MatchEnded():
                self.status = ENDED
                self.outcome, self.ended_seq = fact.outcome, seq
            case event_pb2.MatchClosed():
                self.status = match_pb2.MATCH_STATUS_CLOSED
            case event_pb2.PlayerTalked():
                self.seats[fact.seat].talks += 1
                self._note_names(seq, fact.seat)
                return
            case _:
                # The others only tell viewers something, or are read with the first record.
                return
        self.roster_seq = seq
        self.names = {n: plain(seat.shown_name) for n, seat in self.seats.items()}
        self.tokens = {
            hashed: n
            for n, seat in self.seats.items()
            if not seat.removed
            for hashed in seat.hashes
        }

    def _count_bots(self) -> None:
        self.has_bots = any(seat.is_servers for seat in self.seats.values())

    def _name(self, number: int) -> None:
        seat = self.seats[number]
        wanted = seat.name if look_of(seat.name) else f"Seat {number}"
        seat.shown_name = unlike(wanted, (other.shown_name for other in self.seats.values()))

    def _note_names(self, seq: int, *numbers: int) -> None:
        shown = {number: self.seats[number].shown_name for number in numbers}
        if any(name != self.player(number).name for number, name in shown.items()):
            self.renamed[seq] = shown
