"""A release that has a second format keeps each match in its own."""

from importlib import import_module
from pathlib import Path

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.duration_pb2 import Duration

from tablefold.api.v1.event_pb2 import OutageEnded
from tablefold.api.v1.log_pb2 import Command, Record
from tablefold.api.v1.move_pb2 import HostOrder, Move, Talk
from tablefold.engine import audit, read_archive, write_archive
from tablefold.engine.log import formats
from tablefold.engine.log.export_file import frame, header
from tablefold.engine.log.formats import FORMATS, Format
from tablefold.engine.log.records import read_charter
from tablefold.engine.match import Match
from tablefold.engine.referee.folded import FoldedMatch
from tests.support.sitting import Sitting, fails_with, forge

AUDITORS = import_module("tablefold.engine.audit").AUDITORS
RECORDS = Path(__file__).parents[1] / "release"
RELEASED = sorted((RECORDS / "format-1").glob("*.tfm"))
NEXT = formats.FORMAT_VERSION + 1
each_released_file = pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)


@pytest.fixture
def audited(monkeypatch):
    """Adds a format with one more fact, a `Duration`. Lists the logs that its auditor is given."""
    logs = []

    def auditor(log, games):
        logs.append(log)
        return AUDITORS[1](log, games)

    monkeypatch.setitem(FORMATS, NEXT, Format(NEXT, FORMATS[NEXT - 1].referee_facts | {Duration}))
    monkeypatch.setitem(AUDITORS, NEXT, auditor)
    monkeypatch.setattr(formats, "FORMAT_VERSION", NEXT)
    return logs


def test_every_format_up_to_the_newest_has_a_reader_and_an_auditor():
    assert list(FORMATS) == list(AUDITORS) == list(range(1, NEXT))
    assert all(each.version == version for version, each in FORMATS.items())


@each_released_file
def test_a_released_file_opens_verifies_and_exports_byte_for_byte(path, audited):
    content = path.read_bytes()
    log = read_archive(content)
    assert audit(log).passed
    assert audited == []
    assert write_archive(iter(log)) == content
    assert Match.load(log).file_header + b"".join(map(frame, log)) == content


@each_released_file
def test_a_released_match_plays_on_to_the_bytes_that_it_would_have_had(path, request):
    def played_on():
        log = read_archive(path.read_bytes())
        log = log[: len(log) // 2]
        match = Match.load(log)
        now = match.last_event_micros
        match.decide(1, Move(request_id="later", talk=Talk(text="Still here")), now)
        match.decide(0, Command(order=HostOrder(abort={})), now)
        while not match.is_closed:
            match.pass_time(match.due_micros)
        return write_archive(log + match.unstored().entries)

    before = played_on()
    audited = request.getfixturevalue("audited")
    assert played_on() == before
    assert before.startswith(header(1))
    assert audit(read_archive(before)).passed
    assert audited == []


def test_a_new_match_is_in_the_new_format_and_goes_to_its_auditor(audited):
    sitting = Sitting()
    content = sitting.archive()
    assert content.startswith(header(NEXT))
    assert sitting.records[0].format_version == NEXT
    assert audit(read_archive(content), games=lambda _: sitting.game).passed
    assert audited == [sitting.log]


def test_only_the_new_format_may_hold_the_new_fact(audited):
    def with_new_fact(log):
        records = [Record.FromString(entry.data) for entry in log[:2]]
        records[1].facts.add().body.Pack(Duration(seconds=5))
        return forge(records, read_charter(log[0].data)[1].secret)

    sitting = Sitting()
    assert FoldedMatch.load(with_new_fact(sitting.log), lambda _: sitting.game).seq == 2
    with fails_with("LOG_DAMAGED", "Event 2 .* can't be folded"):
        Match.load(with_new_fact(read_archive(RELEASED[0].read_bytes())))


def test_a_header_must_agree_with_the_first_record(audited):
    for content, ours, other in (
        (RELEASED[0].read_bytes(), 1, NEXT),
        (Sitting().archive(), NEXT, 1),
    ):
        with fails_with("MALFORMED_MESSAGE", f"says format {other}, and the match is in {ours}"):
            read_archive(header(other) + content.removeprefix(header(ours)))


def test_a_first_record_whose_version_is_damaged_is_blamed_and_not_the_header(audited):
    first, *rest = read_archive(RELEASED[0].read_bytes())
    record = Record.FromString(first.data)
    record.format_version = NEXT
    log = [first._replace(data=record.SerializeToString()), *rest]
    with fails_with("LOG_DAMAGED", "Event 1 "):
        read_archive(header(1) + b"".join(map(frame, log)))


def test_the_release_before_refuses_the_new_format(audited, monkeypatch):
    sitting = Sitting()
    content = sitting.archive()
    monkeypatch.undo()
    for read, stored in ((read_archive, content), (Match.load, sitting.log), (audit, sitting.log)):
        with fails_with("NEWER_FORMAT", f"format {NEXT}.*Upgrade"):
            read(stored)


@pytest.mark.parametrize("image", sorted(RECORDS.glob("contracts/*")), ids=lambda path: path.stem)
def test_a_released_format_knows_every_stored_field_that_came_after_it(image):
    log_format, released = FORMATS[int(image.stem.removeprefix("format-"))], DescriptorPool()
    for file in FileDescriptorSet.FromString(image.read_bytes()).file:
        released.Add(file)
    later, seen = set(), set()
    waiting = [Record.DESCRIPTOR, *(fact.DESCRIPTOR for fact in log_format.referee_facts)]
    while waiting:
        seen.add(message := waiting.pop())
        known = released.FindMessageTypeByName(message.full_name).fields_by_name
        for field in message.fields:
            if field.name not in known:
                later.add(field.full_name)
            elif field.message_type and field.message_type not in seen:
                waiting.append(field.message_type)
    assert later == log_format.later_fields


def test_a_format_1_match_has_no_outages_or_banks():
    log = read_archive(RELEASED[0].read_bytes())[:12]
    match, secret = Match.load(log), read_charter(log[0].data)[1].secret
    assert not match.stops_for_outages
    with fails_with("INVALID_REQUEST", "don't stop"):
        match.log_outage(0, match.last_event_micros + 1)
    banked, stopped = ([Record.FromString(entry.data) for entry in log] for _ in range(2))
    banked[-1].clocks.add(bank_micros=1)
    stopped[-1].facts.add().body.Pack(OutageEnded())
    for records in (banked, stopped):
        with fails_with("LOG_DAMAGED", "Event 12 "):
            Match.load(forge(records, secret))
