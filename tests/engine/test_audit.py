"""Any change to a closed match's log is found, and its place named."""

import pytest
from google.protobuf.descriptor import FieldDescriptor
from hypothesis import given, settings
from hypothesis import strategies as st

from tablefold.api.v1.event_pb2 import ClaimDropped, MatchCreated
from tablefold.api.v1.log_pb2 import MatchKeyed, Record
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.engine import (
    Chance,
    MatchError,
    Refused,
    audit,
    find_game,
    read_archive,
    write_archive,
)
from tablefold.engine.log.codec import pack
from tablefold.engine.log.export_file import MAGIC, frame, header
from tablefold.engine.rules.errors import DamagedLog
from tests.support.sitting import REACTION, Sitting, fails_with, forge
from tests.support.snatch import Config, Grab, Peek, Roll, Snatch

GAME = Snatch()
fuzzed = settings(derandomize=True, max_examples=300, deadline=None, database=None)


def eventful(peeked=1):
    """Sixteen events, with a race by reaction, a pause and a timeout."""
    sitting = Sitting(config=Config(rounds=2), arbitration=REACTION, labels={"a": "1", "b": "2"})
    sitting.wait(5).act(1, Roll())
    sitting.wait(300).act(1, Grab(), reacted=290)
    sitting.wait(10).act(2, Grab(), reacted=250)
    sitting.wait(200).act(1, Peek(number=peeked))
    sitting.wait(5).order("pause")
    sitting.wait(5).order("resume")
    sitting.wait(5).act(2, Roll())
    return sitting.wait(3_000)


SITTING = eventful()
LOG, LAST = SITTING.log, SITTING.seq
CONTENT = write_archive(LOG)
HEADER = header(SITTING.match.format.version)
EVERY_SEQ = range(1, LAST + 1)


def checked(log, *cursors):
    return audit(log, cursors, lambda name: GAME if name == GAME.id else find_game(name))


def place_of_damage(content):
    """The event that a file is faulted at, or 0 for a clear error about the file as a whole."""
    try:
        report = checked(read_archive(content))
    except DamagedLog as damage:
        return damage.seq
    except MatchError as error:
        assert error.message.endswith(".")
        return 0
    assert not report.passed
    assert report.bad_seq > 0 < len(report.problem)
    return report.bad_seq


def test_the_honest_log_passes_with_every_cursor_and_survives_its_file():
    assert SITTING.kinds_after(4) == (
        "ACTION CLAIM CLAIM ACTION RACE_LOST ACTION PAUSED RESUMED ACTION TIMEOUT CLOSED"
    )
    assert checked(LOG, *map(SITTING.match.history.cursor, EVERY_SEQ)).passed
    assert read_archive(CONTENT) == LOG == forge(SITTING.records)


def edited(items, edit, seq):
    before, it, after = items[: seq - 1], items[seq - 1], items[seq:]
    return {
        "drop": [*before, *after],
        "swap": [*before, *after[:1], it, *after[1:]],
        "add": [*before, it, it, *after],
    }[edit]


EDITS = [
    (e, seq) for e in ("drop", "swap", "add") for seq in EVERY_SEQ if (e, seq) != ("swap", LAST)
]


def test_dropping_swapping_or_adding_any_event_is_found_there():
    for edit, seq in EDITS:
        assert checked(edited(LOG, edit, seq)).bad_seq == seq + (edit == "add"), (edit, seq)


def test_so_it_is_with_the_events_renumbered_and_the_marks_recomputed():
    for edit, seq in EDITS:
        records = [Record.FromString(entry.data) for entry in edited(LOG, edit, seq)]
        for number, record in enumerate(records, start=1):
            record.seq = number
        # An edit that the rules allow shows when the next move quotes its cursor.
        assert seq <= checked(forge(records)).bad_seq <= seq + 3, (edit, seq)


def changes_to(record):
    """The record with each of its fields changed in turn."""
    for field in Record.DESCRIPTOR.fields:
        changed = Record.FromString(record.SerializeToString())
        if field.type != FieldDescriptor.TYPE_MESSAGE:
            value = getattr(record, field.name)
            setattr(changed, field.name, not value if isinstance(value, bool) else value + 1)
        elif field.is_repeated:
            getattr(changed, field.name).add()
        else:
            changed.command.leave.SetInParent()
        yield field.name, changed.SerializeToString()
    yield "unknown", record.SerializeToString() + b"\xf8\x07\x01"


@pytest.mark.parametrize("seq", EVERY_SEQ)
def test_changing_any_field_with_the_marks_recomputed_is_found_there(seq):
    records = SITTING.records
    for name, changed in changes_to(records[seq - 1]):
        found = place_of_damage(
            write_archive(forge([*records[: seq - 1], changed, *records[seq:]]))
        )
        # A later version is not damage. A resume could have come at any time, and the claim at
        # event 6 from either seat, until what follows disagrees.
        allowed = {"rules_version": [0], "format_version": [0, seq], "time_micros": [seq, seq + 1]}
        assert found in allowed.get(name, [seq]) or (seq, name, found) == (6, "seat", 9), name


def test_widening_a_facts_audience_is_found():
    records = SITTING.records
    records[9].facts[0].seats.append(2)
    report = checked(forge(records))
    assert (report.bad_seq, report.problem[:19]) == (10, "its fact 1, Peeked,")


@pytest.mark.parametrize(("field", "passes"), [("text", True), ("reason", False)])
def test_a_later_release_may_reword_an_ending_but_not_change_its_reason(field, passes):
    class Later(Snatch):
        def outcome(self, state):
            if outcome := super().outcome(state):
                setattr(outcome, field, "Finished.")
            return outcome

    report = audit(LOG, [SITTING.match.cursor], lambda _: Later())
    assert (report.passed, "MatchEnded" in report.problem) == (passes, not passes)


class Jealous(Snatch):
    """It turns down a peek once the prize has gone, so a peek behind a grab is dropped."""

    def __init__(self, error):
        self.error = error

    def decide(self, state, seat, action, context):
        if isinstance(action, Peek) and state.taken:
            raise self.error
        super().decide(state, seat, action, context)


@pytest.mark.parametrize(
    ("verdict", "error"), [("refused", Refused("LATE", "Too late.")), ("error", KeyError())]
)
def test_a_dropped_claim_may_be_reworded_but_keeps_its_reason(verdict, error):
    game = Jealous(error)
    sitting = Sitting(game, config=Config(rounds=2), arbitration=REACTION)
    sitting.wait(5).act(1, Roll())
    sitting.wait(300).act(1, Grab(), reacted=290)
    sitting.wait(10).act(2, Peek(number=1))
    records, dropped = sitting.wait(200, on_fault=lambda _: None).close().records, ClaimDropped()
    [void] = [r for r in records if r.facts and r.facts[0].body.Unpack(dropped)]
    assert dropped.result.WhichOneof("verdict") == verdict

    def audited_with(**fields):
        said = getattr(dropped.result, verdict)
        said.MergeFrom(type(said)(**fields))
        void.facts[0].body.Pack(dropped)
        return audit(forge(records), games=lambda _: game)

    assert audited_with(message="In other words.").passed
    assert audited_with(reason="ERROR_REASON_INTERNAL").bad_seq == void.seq


class Loaded(Chance):
    def below(self, bound):
        return (super().below(bound) + 1) % bound


@pytest.mark.parametrize(
    ("game", "seq", "fact"), [(GAME, 5, "Rolled"), (find_game("takeover"), 4, "DeckShuffled")]
)
def test_a_server_that_rigs_a_die_or_a_shuffle_is_found(game, seq, fact):
    sitting = Sitting(game, joined=1, turn_seconds=1)
    sitting.match.make_chance = Loaded
    sitting.join("Bo")
    report = checked(sitting.wait(1_000).close().log)
    assert report.bad_seq == seq
    assert f"{fact}, is not what the rules and the seed give" in report.problem


def test_a_secret_that_was_not_the_one_committed_to_is_found():
    records, other = SITTING.records, bytes(32)
    records[0].facts[1].body.CopyFrom(pack(MatchKeyed(secret=other)))
    report = checked(forge(records, other))
    assert (report.bad_seq, report.problem) == (1, "its secret does not match the commitment")


def test_a_move_in_another_seats_name_is_refused_by_the_rules():
    records = SITTING.records
    records[4].seat = 2
    assert checked(forge(records)).problem.startswith("the rules refuse it: You are not being")


def test_a_history_rewritten_whole_is_consistent_and_only_a_kept_cursor_shows_it():
    rewritten, kept = eventful(peeked=2).log, SITTING.match.history.cursor
    assert checked(rewritten).passed
    assert checked(rewritten, kept(9)).passed
    assert checked(rewritten, kept(LAST), kept(10), kept(9)).bad_seq == 10


def test_a_kept_cursor_past_the_end_shows_a_log_that_was_cut_short():
    report = checked(LOG, Cursor(seq=LAST + 1, mark=bytes(16)))
    assert (report.bad_seq, "the log ends before it" in report.problem) == (LAST + 1, True)


@pytest.mark.parametrize("seconds", [float("nan"), float("inf"), 1e305, 1e300, -1])
def test_a_forged_setting_is_damage_and_not_a_crash(seconds):
    records, created = SITTING.records, MatchCreated()
    records[0].facts[0].body.Unpack(created)
    created.match.settings.max_lag_seconds = seconds
    records[0].facts[0].body.Pack(created)
    assert checked(forge(records)).bad_seq == 1


@pytest.mark.parametrize("seq", [1, 5, 8])
@pytest.mark.parametrize("micros", [2**63 - 1, -(2**63)])
def test_a_forged_time_is_damage_and_not_a_crash(seq, micros):
    records = SITTING.records
    records[seq - 1].time_micros = micros
    assert checked(forge(records)).bad_seq == seq


OWNERS = [0] * len(HEADER) + [seq for seq in EVERY_SEQ for _ in frame(LOG[seq - 1])]
"""The event that each byte of the file belongs to."""


def test_every_byte_of_the_file_is_covered():
    for position, owner in enumerate(OWNERS):
        content = bytearray(CONTENT)
        content[position] ^= 1 << position % 8
        found = place_of_damage(bytes(content))
        # A damaged format number can read as a later format's.
        assert found == owner or (owner, found) == (1, 0), position


def test_a_file_that_is_cut_off_anywhere_is_faulted_there():
    for length, owner in enumerate(OWNERS):
        assert place_of_damage(CONTENT[:length]) == (owner if length > len(HEADER) else 0)


@pytest.mark.parametrize(
    ("content", "reason", "words"),
    [
        (b"", "MALFORMED_MESSAGE", "is empty"),
        (b'{"seq": 1}', "MALFORMED_MESSAGE", "not a Tablefold match"),
        (CONTENT.replace(b"\r\n", b"\n"), "MALFORMED_MESSAGE", "not a Tablefold match"),
        (HEADER, "MALFORMED_MESSAGE", "cut off before its first event"),
        (MAGIC + bytes(8), "MALFORMED_MESSAGE", "no format 0"),
        (MAGIC + b"\0\0\0\11more", "NEWER_FORMAT", "format 9.*Upgrade"),
        (CONTENT + b"\n", "LOG_DAMAGED", f"Event {LAST + 1} .* cut off"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_says_why(content, reason, words):
    with fails_with(reason, words):
        read_archive(content)


def splice(content, start, length, filling):
    start %= len(content)
    return content[:start] + filling + content[start + length :]


SPLICES = st.tuples(st.integers(0, 10_000), st.integers(0, 12), st.binary(max_size=12))


@fuzzed
@given(SPLICES)
def test_any_splice_of_the_file_is_a_clear_failure(edit):
    content = splice(CONTENT, *edit)
    assert content == CONTENT or place_of_damage(content) <= LAST + 1


@fuzzed
@given(st.lists(st.binary(max_size=60), min_size=1, max_size=3))
def test_any_bytes_with_good_frames_and_marks_are_a_clear_failure(junk):
    assert place_of_damage(write_archive(forge(junk))) in (0, 1)
    assert place_of_damage(write_archive(forge([LOG[0].data, *junk]))) == 2


@settings(fuzzed, max_examples=600)
@given(st.sampled_from(EVERY_SEQ), SPLICES)
def test_any_splice_of_a_record_with_the_marks_recomputed_is_a_clear_failure(seq, edit):
    records = [entry.data for entry in LOG]
    records[seq - 1] = splice(records[seq - 1], *edit)
    try:
        report = checked(forge(records), SITTING.match.cursor)
    except MatchError as error:
        assert "Upgrade" in error.message or "There is no game" in error.message
    else:
        assert report.passed if forge(records) == LOG else report.bad_seq >= seq
