"""A match driven as a server drives one, on a clock that the test moves, in milliseconds."""

from itertools import count

import pytest

from tablefold.api.v1 import errors_pb2, event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Command, MatchKeyed, Record
from tablefold.api.v1.match_pb2 import MatchSettings, Player
from tablefold.api.v1.move_pb2 import HostOrder, Move, Resign, Talk
from tablefold.engine import MatchError, audit, write_archive
from tablefold.engine.log import hashes
from tablefold.engine.log.codec import pack
from tablefold.engine.log.records import Entry
from tablefold.engine.present.redaction import event_for
from tablefold.engine.referee import lobby
from tablefold.engine.referee.commands import execute, verdict_of
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.outages import log_outage
from tablefold.engine.referee.timers import next_due, tick
from tests.support.snatch import Snatch

START = 1_800_000_000_000_000
SECRET = bytes(range(32))
REACTION = match_pb2.ARBITRATION_REACTION
GRACE_MS = 500


class Sitting:
    """Other keywords are `MatchSettings`. It seats `joined` players, by default all."""

    def __init__(self, game=None, players=2, *, joined=None, config=None, keyed=(), **settings):
        self.game = game or Snatch()
        self.now = START
        self._ids = count(1)
        self.match = lobby.create(
            self.game,
            "m",
            MatchSettings(players=players, **settings),
            None if config is None else pack(config),
            MatchKeyed(secret=SECRET, grace_micros=GRACE_MS * 1000, **dict(keyed)),
            START,
        )
        for number in range(1, 1 + (players if joined is None else joined)):
            self.join(f"P{number}")

    def join(self, name, *, seat=0, code="", entropy=b""):
        """The name is also the token."""
        asked = Command.Join(player=Player(name=name, seat=seat), entropy=entropy)
        asked.invitation_hash = hashes.token_hash(code) if code else b""
        seat = lobby.join(
            self.match, Command(join=asked, token_hash=hashes.token_hash(name)), self.now
        )
        self.wait(0)
        return seat

    def wait(self, millis, on_fault=None):
        """Let time pass, with a tick at each moment that `next_due` names."""
        until = max(self.now + round(millis * 1000), self.match.last.time_micros)
        while (due := next_due(self.match)) is not None and due <= until:
            assert tick(self.match, due, on_fault), "next_due named a time with nothing due"
        assert not tick(self.match, until, on_fault), "something was due that next_due left out"
        self.now = until
        return self

    def act(self, seat, action, *, seen=None, reacted=None, request_id=None):
        move = Move(action=pack(action))
        move.seen.CopyFrom(self.match.history.cursor(seen or self.match.released_seq))
        if reacted is not None:
            move.reaction_micros = round(reacted * 1000)
        return self.move(seat, move, request_id)

    def resign(self, seat):
        return self.move(seat, Move(resign=Resign()))

    def talk(self, seat, text, request_id=None):
        return self.move(seat, Move(talk=Talk(text=text)), request_id)

    def come_back(self, seat):
        return self.move(seat, Move(come_back={}))

    def outage(self, millis):
        """No server runs for this long."""
        self.now, since = (
            max(self.now, self.match.last.time_micros) + round(millis * 1000),
            self.now,
        )
        log_outage(self.match, since, self.now)
        return self

    def move(self, seat, move, request_id=None):
        move.request_id = f"r{next(self._ids)}" if request_id is None else request_id
        return execute(self.match, seat, move, self.now)

    def leave(self, seat):
        return execute(self.match, seat, Command(leave=Command.Leave()), self.now)

    def order(self, kind, *, request_id="", token="", **fields):
        command = Command(order=HostOrder(request_id=request_id, **{kind: fields}))
        command.token_hash = hashes.token_hash(token) if token else b""
        return execute(self.match, 0, command, self.now)

    def verdict(self, claim_seq):
        return verdict_of(self.match, claim_seq, "")

    @property
    def seq(self):
        return self.match.seq

    @property
    def state(self):
        return self.match.table.state

    @property
    def status(self):
        return match_pb2.MatchStatus.Name(self.match.table.status).removeprefix("MATCH_STATUS_")

    @property
    def log(self):
        return self.match.entries_after(0)

    @property
    def records(self):
        return [Record.FromString(entry.data) for entry in self.log]

    def kinds_after(self, seq):
        names = (event_pb2.EventKind.Name(record.kind) for record in self.records[seq:])
        return " ".join(name.removeprefix("EVENT_KIND_") for name in names)

    def event(self, seq, viewer):
        return event_for(self.match, self.records[seq - 1], viewer)

    def close(self):
        """Abort the match unless it is over, and wait for its close."""
        self.wait(1_000)
        if self.match.table.outcome is None:
            self.order("abort")
        return self.wait(5_000)

    def archive(self):
        return write_archive(self.close().log)

    def assert_sound(self):
        """The log folds to the live match and, once closed, passes the audit."""
        assert whole_state(FoldedMatch.load(self.log, lambda _: self.game)) == whole_state(
            self.match
        )
        report = audit(self.close().log, games=lambda _: self.game)
        assert report.passed, report


def whole_state(match):
    requests = match.history.requests
    history = vars(match.history) | {"requests": (requests.keys, requests.contents)}
    return match.table, history, match.open_prompts, match.last, match.cursor


def fails_with(reason, words=""):
    number = errors_pb2.ErrorReason.Value(f"ERROR_REASON_{reason}")
    return pytest.raises(MatchError, match=words or None, check=lambda e: e.reason == number)


def forge(records, secret=SECRET):
    """A log of these records with the right marks, as anyone who has the secret can make."""
    marker, mark, log = hashes.Marker(MatchKeyed(secret=secret)), b"", []
    for record in records:
        data = record if isinstance(record, bytes) else record.SerializeToString()
        mark = marker.next_mark(mark, data)
        log.append(Entry(data, mark))
    return log
