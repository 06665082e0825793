"""Each stride, page and cache of the engine, at its edge and crossed twice."""

import pytest

from tablefold.api.v1.match_pb2 import LegalActions
from tablefold.engine import ALL, EVERYONE
from tablefold.engine.log.codec import pack
from tablefold.engine.present.position import legal_page, whole_update
from tablefold.engine.present.timeline import Playhead, Snapshots
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import GameFault
from tests.support.sitting import Sitting, fails_with, whole_state
from tests.support.snatch import Peek, Peeked, Snatch

MIB = 1 << 20
GAME = Snatch()


@pytest.fixture(scope="module")
def log():
    """130 events, each of which leaves another view."""
    sitting = Sitting()
    while sitting.seq < 130:
        sitting.act(1, Peek(number=sitting.seq))
    return sitting.log


def folded(entries):
    return FoldedMatch.load(entries, lambda _: GAME)


def go_to(whole, log, seq, snapshots):
    """Checks what the playhead shows there, and gives the event that it started from."""
    playhead = Playhead(whole, seq, snapshots)
    start = playhead.seq
    for entry in log[start:seq]:
        playhead.step(entry)
    assert playhead.update(ALL) == whole_update(folded(log[:seq]), ALL)
    return start


def test_a_rewind_reaches_the_last_checkpoint_on_each_side_of_a_copy(log):
    match = folded(log[:1])
    for seq in range(1, 100):
        match.checkpoint()
        for entry in log[seq : seq + 3]:
            match.fold(entry)
        match.rewind(seq)
        assert whole_state(match) == whole_state(folded(log[:seq]))
        copied = seq // 32 * 32
        assert match.entries_after(copied) == log[copied:seq]
        with pytest.raises(ValueError, match="before the last checkpoint"):
            match.rewind(copied - 1)
        match.fold(log[seq])


def test_a_playhead_starts_from_the_last_snapshot_before_its_event(log):
    whole, snapshots = folded(log), Snapshots()
    assert go_to(whole, log, 130, snapshots) == 0
    starts = {1: 0, 31: 0, 32: 0, 33: 32, 63: 32, 64: 32, 65: 64, 128: 96, 129: 128}
    assert {seq: go_to(whole, log, seq, snapshots) for seq in starts} == starts


def test_a_full_cache_drops_the_snapshot_that_was_used_longest_ago(log):
    whole, size = folded(log), len(folded(log[:32]).snapshot())
    snapshots = Snapshots(2 * size)
    visits = [(65, 0), (33, 32), (65, 64), (97, 64), (33, 0), (97, 96), (65, 32), (97, 64)]
    assert [(seq, go_to(whole, log, seq, snapshots)) for seq, _ in visits] == visits
    assert snapshots.currsize == 2 * size


@pytest.mark.parametrize(("spare_bytes", "start"), [(0, 64), (-1, 0)])
def test_a_snapshot_larger_than_the_cache_is_done_without(log, spare_bytes, start):
    whole = folded(log)
    snapshots = Snapshots(len(folded(log[:32]).snapshot()) + spare_bytes)
    assert [go_to(whole, log, 65, snapshots) for _ in range(2)] == [0, start]


@pytest.mark.parametrize(("spare_bytes", "counts"), [(0, [2, 2, 1]), (1, [3, 2])])
def test_a_page_of_legal_actions_ends_with_the_one_that_takes_it_to_1_mib(spare_bytes, counts):
    class Wordy(Snatch):
        letters = 100_000

        def legal_actions(self, state, seat):
            return [Peek(number=number) for number in range(1, 6)]

        def describe_action(self, action, view):
            return "x" * self.letters

    sitting = Sitting(game := Wordy())
    one = LegalActions(actions=legal_page(sitting.match, 1, 0, 1).actions)
    game.letters += MIB // 2 - one.ByteSize() - spare_bytes
    pages = [whole_update(sitting.match, 1).legal_actions]
    while token := pages[-1].next_page_token:
        pages.append(legal_page(sitting.match, 1, int(token.partition(":")[2]), 500))
    assert [len(page.actions) for page in pages] == counts
    listed = [each.action for page in pages for each in page.actions]
    assert listed == [pack(Peek(number=number)) for number in range(1, 6)]


def test_actions_are_read_alike_among_and_beyond_the_1024_that_are_remembered():
    codec = Sitting().match.codec
    for number in [*range(2049)] * 2:
        packed = pack(Peek(number=number))
        assert codec.action(packed) == Peek(number=number)
        packed.value += b"\x78\x01"
        with fails_with("MALFORMED_MESSAGE", "doesn't know"):
            codec.action(packed)
    assert len(codec._known[Peek]) == 1024


@pytest.mark.parametrize(("size", "remembered"), [(31, 1), (32, 1), (33, 0), (65, 0)])
def test_only_an_action_of_up_to_32_bytes_is_remembered(size, remembered):
    codec, packed = Sitting().match.codec, pack(Peek())
    # A field may be written again and again, and the last value counts.
    packed.value = b"\x08\x80\x01" * (size % 2) + b"\x08\x07" * (size // 2 - size % 2)
    assert len(packed.value) == size
    assert codec.action(packed) == codec.action(packed) == Peek(number=7)
    assert len(codec._known[Peek]) == remembered


def test_an_event_may_have_5000_facts():
    class Gushing(Snatch):
        def decide(self, state, seat, action, context):
            for number in range(action.number):
                context.emit(Peeked(seat=seat, number=number), to=EVERYONE)

    sitting = Sitting(Gushing())
    sitting.act(1, Peek(number=5000))
    with pytest.raises(GameFault):
        sitting.act(1, Peek(number=5001))
    assert len(sitting.records[-1].facts) == 5000
    sitting.assert_sound()
