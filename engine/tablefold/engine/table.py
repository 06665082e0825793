"""A match's folded state: the referee's own part, and the game's inside it."""

from typing import Any

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.api.v1 import event_pb2, log_pb2, match_pb2
from tablefold.api.v1.match_pb2 import MatchStatus, Outcome, Player
from tablefold.engine.requests import Asked
from tablefold.engine.wording import plain

LOBBY = match_pb2.MATCH_STATUS_LOBBY
PLAYING = match_pb2.MATCH_STATUS_PLAYING
PAUSED = match_pb2.MATCH_STATUS_PAUSED


class Seat(Struct):
    name: str
    player_id: str
    bot: match_pb2.BotLevel.ValueType
    joined_seq: int
    """Tells this player from others who had the seat, and survives renumbering."""
    token_hash: bytes = b""
    entropy: bytes = b""
    reaction_seconds: float | None = None
    resigned: bool = False
    talks: int = 0


class Claim(Struct):
    """A command that waits in an open window."""

    seq: int
    seat: int
    moment_micros: int
    asked: Asked


class Window(Struct):
    """Under reaction arbitration, the claims that are decided together."""

    opened_seq: int
    closes_clock_micros: int
    claims: list[Claim]


class Table(Struct):
    status: MatchStatus.ValueType = LOBBY
    seats: dict[int, Seat] = field(default_factory=dict)
    names: dict[int, str] = field(default_factory=dict)
    tokens: dict[bytes, int] = field(default_factory=dict)
    """The seat that each token's hash holds."""
    departed: list[bytes] = field(default_factory=list)
    """The token hashes of those who left the lobby, so that a retried leave succeeds."""
    roster_seq: int = 1
    """The last event that changed the players or the status."""
    chance_key: bytes = b""
    state: Any = None
    """The game's, once it has started."""
    window: Window | None = None
    outcome: Outcome | None = None
    started_seq: int = 0
    ended_seq: int = 0
    has_bots: bool = False

    def player(self, number: int) -> Player:
        seat = self.seats[number]
        return Player(
            seat=number,
            name=seat.name or f"Seat {number}",
            player_id=seat.player_id,
            bot=seat.bot,
            resigned=seat.resigned,
        )

    def players(self) -> list[Player]:
        return [self.player(number) for number in sorted(self.seats)]

    def evolve(self, fact: Message, seq: int) -> None:
        """Apply one of the referee's facts."""
        match fact:
            case event_pb2.PlayerJoined(player=player):
                # A default name follows its seat if the players close up.
                name = "" if player.name == f"Seat {player.seat}" else player.name
                self.seats[player.seat] = Seat(name, player.player_id, player.bot, seq)
            case log_pb2.SeatKeyed():
                seat = self.seats[fact.seat]
                seat.token_hash, seat.entropy = fact.token_hash, fact.entropy
                if fact.HasField("reaction_seconds"):
                    seat.reaction_seconds = fact.reaction_seconds
            case event_pb2.PlayerLeft(player=player):
                token_hash = self.seats.pop(player.seat).token_hash
                if not fact.removed:
                    self.departed.append(token_hash)
            case event_pb2.MatchStarted():
                self.seats = dict(enumerate((self.seats[n] for n in sorted(self.seats)), start=1))
                self.status, self.started_seq = PLAYING, seq
                self.has_bots = any(seat.bot for seat in self.seats.values())
            case event_pb2.PlayerResigned():
                self.seats[fact.seat].resigned = True
            case event_pb2.MatchPaused():
                self.status = PAUSED
            case event_pb2.MatchResumed():
                self.status = PLAYING
            case event_pb2.MatchEnded():
                self.status = match_pb2.MATCH_STATUS_ENDED
                self.outcome, self.ended_seq = fact.outcome, seq
            case event_pb2.MatchClosed():
                self.status = match_pb2.MATCH_STATUS_CLOSED
            case event_pb2.PlayerTalked():
                self.seats[fact.seat].talks += 1
                return
            case _:
                # The others only tell viewers something, or are read with the first record.
                return
        self.roster_seq = seq
        self.names = {n: plain(seat.name) or f"Seat {n}" for n, seat in self.seats.items()}
        self.tokens = {seat.token_hash: n for n, seat in self.seats.items() if seat.token_hash}
