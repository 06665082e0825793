"""Checking a closed match offline, by deciding all of it again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from google.protobuf.message import DecodeError, Message
from msgspec import Struct

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Record, StoredFact
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import MoveResult
from tablefold.engine.log import hashes
from tablefold.engine.log.records import Entry, read_format
from tablefold.engine.present.vetting import vet
from tablefold.engine.referee import lobby
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.outages import log_outage
from tablefold.engine.referee.requests import unwrapped
from tablefold.engine.referee.timers import tick
from tablefold.engine.rules.errors import DamagedLog, MatchError
from tablefold.engine.rules.game import AnyGame
from tablefold.engine.rules.registry import find_game


class AuditReport(Struct, frozen=True):
    events: int
    bad_seq: int = 0
    """The first bad event, or 0."""
    problem: str = ""
    """What is wrong with it."""
    undecided: int = 0
    """Events from rules that this release no longer has. Only their marks and fold were checked."""
    position_given: bool = False
    """It is a fork or a scene. Nothing proves its first position, or any dice that were loaded."""

    @property
    def passed(self) -> bool:
        return not self.problem and not self.undecided


def audit(
    log: Sequence[Entry],
    cursors: Iterable[Cursor] = (),
    games: Callable[[str], AnyGame] = find_game,
) -> AuditReport:
    """Check the commitment, the marks, every decision, and any cursors that viewers kept.

    Raises `MatchError` only if the game is not installed, or the log is from a later release.
    """
    try:
        if not log:
            raise DamagedLog(1, "it is missing")
        match, undecided = AUDITORS[read_format(log[0].data).version](log, games)
        for cursor in sorted(cursors, key=lambda cursor: cursor.seq):
            if cursor.seq > match.seq:
                raise DamagedLog(cursor.seq, "a viewer saw it, but the log ends before it")
            if match.history.mark(cursor.seq) != cursor.mark:
                why = "its mark is not the one that was kept, so it or an earlier event was changed"
                raise DamagedLog(cursor.seq, why)
    except DamagedLog as damage:
        return AuditReport(len(log), damage.seq, damage.why)
    return AuditReport(len(log), undecided=undecided, position_given=match.given is not None)


def _decide_again(log: Sequence[Entry], games: Callable[[str], AnyGame]) -> tuple[FoldedMatch, int]:
    # `stored` folds the log as it is. `judge` is a step behind, and decides each event for itself.
    stored, judge = FoldedMatch.load(log[:1], games), FoldedMatch.load(log[:1], games)
    game = stored.game
    if hashes.commitment(stored.keyed) != stored.charter.commitment:
        raise DamagedLog(1, "its secret does not match the commitment")
    decidable = {game.rules_version, *game.audited_versions}
    undecided = 0
    if stored.last.rules_version in decidable:
        with _blaming(1):
            _check_creation(stored)
    else:
        undecided += 1
    for entry in log[1:]:
        before = stored.seq
        stored.fold(entry)
        stored.checkpoint()
        record = stored.last
        if record.rules_version in decidable:
            with _blaming(record.seq):
                _check_decision(judge, record)
        else:
            undecided += 1
        # Serialization isn't canonical, so equal records may differ in their bytes and marks.
        if judge.mark != stored.mark:
            judge.rewind(before)
            judge.fold(entry)
        judge.checkpoint()
    if stored.table.status != match_pb2.MATCH_STATUS_CLOSED:
        raise DamagedLog(stored.seq + 1, "it is missing: the log ends before the match closes")
    return stored, undecided


Auditor: TypeAlias = Callable[[Sequence[Entry], Callable[[str], AnyGame]], tuple[FoldedMatch, int]]
"""Gives the folded match and how many events it couldn't decide, or raises `DamagedLog`."""

AUDITORS: dict[int, Auditor] = {1: _decide_again, 2: _decide_again}
"""For each version of the format."""


@contextmanager
def _blaming(seq: int) -> Iterator[None]:
    """Whoever has the file has its key, so a well-marked event may still hold anything."""
    try:
        yield
    except DamagedLog:
        raise
    except MatchError as error:
        raise DamagedLog(seq, f"it is not allowed: {error.message.rstrip('.')}") from error
    except Exception as error:
        raise DamagedLog(seq, f"it can't be decided ({type(error).__name__})") from error


def _check_creation(stored: FoldedMatch) -> None:
    info, record, game = stored.charter, stored.last, stored.game
    again = lobby.create(
        game,
        info.match_id,
        info.settings,
        info.config,
        stored.keyed,
        record.time_micros,
        stored.format,
        None if stored.given is None else (info.origin, stored.given),
    )
    if stored.given is not None:
        vet(game, info.config, info.settings.players, stored.given)
        if bool(stored.given.dice) != info.origin.loaded_dice:
            raise DamagedLog(1, "it does not say truly whether its dice are loaded")
    # A config is compared as a message, since its bytes are not canonical. One from older rules
    # lacks the options that have been added since.
    is_complete = again.codec.config(again.charter.config) == again.codec.config(info.config)
    if not is_complete and record.rules_version == game.rules_version:
        raise DamagedLog(1, "its config is not complete")
    again.charter.config.CopyFrom(info.config)
    again.last.facts[0].body.Pack(event_pb2.MatchCreated(match=again.charter))
    again.last.rules_version = record.rules_version
    _compare(again, again.last, record)


def _check_decision(judge: FoldedMatch, record: Record) -> None:
    judge.rules_version = record.rules_version
    command, result = record.command, None
    if record.kind == event_pb2.EVENT_KIND_OUTAGE:
        # When it began is the server's word, as every time is. The rest follows from that.
        claimed = event_pb2.OutageEnded()
        if not (record.facts and record.facts[0].body.Unpack(claimed)):
            raise DamagedLog(record.seq, "it does not say when the outage began")
        log_outage(judge, claimed.from_micros, record.time_micros)
    # Whatever was due comes first, so a command that jumped a deadline differs here.
    elif not tick(judge, record.time_micros, on_fault=lambda _: None):
        if record.claim_seq or command.WhichOneof("kind") is None:
            raise DamagedLog(record.seq, "nothing was due at that time")
        if command.HasField("join"):
            lobby.join(judge, command, record.time_micros)
        elif record.seat in ((0,) if command.HasField("order") else judge.table.seats):
            result = execute(judge, record.seat, unwrapped(command), record.time_micros)
        else:
            raise DamagedLog(record.seq, "its sender had no right to that command")
    if judge.seq != record.seq:
        refusal = result.refused.message.rstrip(".") if isinstance(result, MoveResult) else ""
        why = f"the rules refuse it: {refusal}" if refusal else "it repeats an earlier event"
        raise DamagedLog(record.seq, why)
    _compare(judge, judge.last, record)


def _compare(match: FoldedMatch, decided: Record, stored: Record) -> None:
    if decided == stored:
        return
    for number, (ours, theirs) in enumerate(zip(decided.facts, stored.facts, strict=False), 1):
        if not _is_same_fact(match, ours, theirs):
            name = theirs.body.type_url.rpartition(".")[2]
            raise DamagedLog(
                stored.seq, f"its fact {number}, {name}, is not what the rules and the seed give"
            )
    if len(decided.facts) != len(stored.facts):
        raise DamagedLog(
            stored.seq, f"it has {len(stored.facts)} facts, and the rules give {len(decided.facts)}"
        )
    if decided.clocks != stored.clocks:
        raise DamagedLog(stored.seq, "its banks or counts of timeouts are not what the clocks give")
    for field in Record.DESCRIPTOR.fields:
        if field.name != "facts" and getattr(decided, field.name) != getattr(stored, field.name):
            raise DamagedLog(stored.seq, f"its {field.name} is not what deciding it again gives")
    known = Record.FromString(stored.SerializeToString())
    known.DiscardUnknownFields()
    if known.ByteSize() != stored.ByteSize():
        raise DamagedLog(stored.seq, "it has fields that are no part of the format")


def _is_same_fact(match: FoldedMatch, ours: StoredFact, theirs: StoredFact) -> bool:
    def parts(fact: StoredFact) -> tuple[object, ...]:
        cover = match.codec.fact(fact.cover) if fact.HasField("cover") else None
        return fact.public, list(fact.seats), _without_wording(match.codec.fact(fact.body)), cover

    try:
        return parts(ours) == parts(theirs)
    except (KeyError, DecodeError):
        return False


def _without_wording(fact: Message) -> Message:
    """Clear the stored sentences, which a later release may word differently."""
    if isinstance(fact, event_pb2.MatchEnded):
        fact.outcome.ClearField("text")
    elif isinstance(fact, event_pb2.ClaimDropped):
        # Clearing a field of an unset verdict would make it the verdict.
        verdict = fact.result.WhichOneof("verdict")
        if verdict in ("refused", "error"):
            getattr(fact.result, verdict).ClearField("message")
    return fact
