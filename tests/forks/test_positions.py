"""Forks in the engine: at every event, across the change of event numbers, and from bad input."""

import random
from copy import copy
from functools import cache
from pathlib import Path
from typing import Any

import pytest
from msgspec import Struct, msgpack

from tablefold.api.domination.v1 import domination_pb2
from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import Command, Record
from tablefold.api.v1.match_pb2 import BotSeat
from tablefold.api.v1.move_pb2 import Move
from tablefold.bots import sensible_bot
from tablefold.engine import ALL, SPECTATOR, MatchError, audit, find_game, forks, read_archive
from tablefold.engine.log.codec import pack
from tablefold.engine.log.states import MAX_STATE_BYTES, encode_state
from tablefold.engine.present.position import legal_for, view_for
from tablefold.engine.referee import dry_run, lobby
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import DamagedLog
from tablefold.games.takeover import Takeover
from tablefold.search import Simulator
from tablefold.search.headless import START_MICROS, send, start_match, step
from tests.games.ours import GAMES
from tests.support.coups import CONFIG, way_to_a_coup
from tests.support.forking import branch_of, branches, closed, lobby_of, started
from tests.support.sitting import forge

RELEASED = Path(__file__).parents[1] / "release/format-1"
SECRET = bytes(range(32))


@cache
def released(game):
    return read_archive((RELEASED / f"{game}.tfm").read_bytes())


def seen_in(match):
    seats = match.table.seats
    views = [view_for(match, viewer) for viewer in (ALL, SPECTATOR, *seats)]
    asked = [(each.seat, each.kind, each.key, each.optional) for each in match.open_prompts]
    return views, asked, [legal_for(match, seat) for seat in seats]


def play_on(match, steps):
    bots = [sensible_bot(match.game.id)] * len(match.table.seats)
    for _ in range(steps):
        if match.table.outcome is None:
            step(match, bots)


@pytest.mark.parametrize("game", GAMES)
def test_a_released_match_forks_at_every_event_plays_on_and_verifies_alone(game):
    log = released(game)
    parent = FoldedMatch.load(log[:1])
    for branch in branches(log):
        for entry in log[parent.seq : branch.origin.cursor.seq]:
            parent.fold(entry)
        if parent.table.outcome is not None:
            with pytest.raises(MatchError, match=f"was over by event {parent.seq}"):
                forks.prepare(branch, None)
            continue
        fork = started(branch)
        assert fork.charter.origin.cursor == parent.cursor
        assert seen_in(fork) == seen_in(parent)
        play_on(fork, 2)
        assert fork.seq > fork.table.started_seq
        report = audit(closed(fork))
        assert report.passed and report.position_given
    assert parent.seq == len(log)


@pytest.mark.parametrize("game", GAMES)
def test_a_redeal_changes_only_what_a_spectator_could_not_see_and_a_fork_forks(game):
    branch = branch_of(released(game), 15)
    same, fork = started(branch), started(forks.prepare(branch, "seed"))
    assert fork.charter.origin.redealt and not same.charter.origin.redealt
    assert view_for(fork, SPECTATOR) == view_for(same, SPECTATOR)
    assert view_for(fork, ALL) != view_for(same, ALL)

    play_on(fork, 3)
    seq, seen = fork.seq, seen_in(fork)
    second = started(branch_of(closed(fork), seq))
    assert seen_in(second) == seen
    assert second.given.seq == 18


def at_a_coup(talks):
    """A closed match, and the event at which a Joker lay there to be slapped."""
    seed, _ = way_to_a_coup(2, decisive=False)
    parent = start_match(Takeover(), 2, seed, CONFIG)
    for number in range(talks):
        execute(parent, 1, Move(request_id=f"t{number}", talk={"text": "hi"}), START_MICROS)
    send(parent, 1, pb.DeclareWar(), START_MICROS)
    seq = parent.seq
    return closed(parent), seq


@pytest.mark.parametrize(("parents_talks", "lobbys_talks"), [(20, 0), (0, 20)])
def test_a_race_is_told_in_the_forks_own_event_numbers(parents_talks, lobbys_talks):
    fork = lobby_of(branch_of(*at_a_coup(parents_talks)))
    lobby.join(fork, Command(join={}), START_MICROS)
    for number in range(lobbys_talks):
        execute(fork, 1, Move(request_id=f"t{number}", talk={"text": "hi"}), START_MICROS)
    lobby.join(fork, Command(join={}), START_MICROS)

    blind = send(fork, 2, pb.Slap(), START_MICROS)
    start = fork.table.started_seq
    assert blind.refused.reason == "NOT_SEEN"
    slap = Move(action=pack(pb.Slap()), seen=fork.cursor)
    assert not dry_run.check(fork, 2, slap, START_MICROS).HasField("refused")
    simulator = Simulator.from_replay(fork.entries_after(0), start)
    simulator.step(2, pb.Slap())

    assert send(fork, 2, pb.Slap(), START_MICROS).accepted.seq == start + 1
    assert simulator.state.battles == fork.table.state.battles
    lost = send(fork, 1, pb.Slap(), START_MICROS, seen=start).race_lost
    assert (lost.winning_seq, lost.winning_seat) == (start + 1, 2)
    assert audit(closed(fork)).passed


def test_a_seat_that_resigned_stays_out_and_the_server_fills_it():
    parent = start_match(Takeover(), 3, 1)
    send(parent, 3, None, START_MICROS)
    seq = parent.seq
    branch = forks.prepare(branch_of(closed(parent), seq), None)
    for asked, seats in [(0, [3]), (1, [2, 3]), (3, [2, 1, 3])]:
        assert [bot.seat for bot in forks.bots_for(branch, [BotSeat()] * asked)] == seats
    fork = started(branch)
    assert send(fork, 3, pb.DeclareWar(), START_MICROS).refused.reason == "RESIGNED"


def test_prompts_get_whole_clocks_and_a_fork_starts_only_when_full():
    branch = branch_of(released("franchise"), 9)
    fork = started(branch, turn_seconds=30, bank_seconds=100)
    assert {each.due_clock_micros for each in fork.open_prompts} == {30_000_000}

    waiting = lobby_of(branch)
    for _ in range(2):
        lobby.join(waiting, Command(join={}), START_MICROS)
    with pytest.raises(MatchError, match="the position is for 3 players, and there are 2"):
        execute(waiting, 0, Command(order={"request_id": "go", "start": {}}), START_MICROS)


def changed(branch, state=None, **fields):
    position, stored = copy(branch.position), msgpack.decode(branch.position.state)
    position.state = state if isinstance(state, bytes) else msgpack.encode(stored | (state or {}))
    position.MergeFrom(type(position)(**fields))
    return branch._replace(position=position)


BAD_POSITIONS = [
    ({"state": b"\x80\x04K\x01."}, "not a state of takeover"),
    ({"state": b""}, "not a state of takeover"),
    ({"state": b"\x91" * 100_000}, "not a state of takeover"),
    ({"state": bytes(MAX_STATE_BYTES + 1)}, "may have 524,288"),
    ({"state": {"deck": "cards"}}, r"Expected `array`, got `str` - at `\$.deck`"),
    ({"state": {"config": pb.Config(decks=2).SerializeToString()}}, "Expected a Config"),
    ({"state": {"deck": []}}, "a card was made or lost"),
    ({"state": {"treaty": {"proposer": 1, "cut": 1, "waiting": [9]}}}, "not a possible one"),
    ({"state": {"phase": 99}}, "the view's phase has an unknown value"),
    ({"state": {"resigned": [1] * 4_001}}, "has over 4,000 items"),
    ({"dice": [{"seq": 6, "rolls": [7]}]}, "a face that it lacks"),
    ({"seq": 2**32 - 1}, "number is out of range"),
    ({"clock_micros": -1}, "out of range"),
    ({"resigned_seats": [7]}, "resigned seats"),
    ({"resigned_seats": [1, 2, 3]}, "every seat has resigned"),
]


@pytest.mark.parametrize(("change", "why"), BAD_POSITIONS, ids=range(len(BAD_POSITIONS)))
def test_a_bad_position_is_refused_and_its_log_does_not_verify(change, why):
    good = branch_of(released("takeover"), 5)
    with pytest.raises(MatchError, match=why):
        forks.prepare(bad := changed(good, **change), None)
    records = [Record.FromString(entry.data) for entry in closed(started(good))]
    records[0].facts[2].body.Pack(bad.position)
    assert audit(forge(records, SECRET)).bad_seq == 1


def test_a_position_brings_no_endless_flight_and_no_cards_of_its_own():
    branch = branch_of(released("mad"), 57)
    nukes = msgpack.decode(branch.position.state)["nukes"]
    nukes[min(nukes)]["distance"] = 10**9
    with pytest.raises(MatchError, match="a nuke is off the map"):
        forks.prepare(changed(branch, {"nukes": nukes}), None)

    branch = branch_of(released("domination"), 15)
    cards = msgpack.decode(branch.position.state)["cards"]
    cards[min(cards)] = cards[max(cards)]
    with pytest.raises(MatchError, match="a card was rewritten"):
        forks.prepare(changed(branch, {"cards": cards}), None)


def swell_a_text(state):
    shown = domination_pb2.View.FromString(state["piles"])
    shown.supply[0].text = "x" * 5000
    state["piles"] = shown.SerializeToString()


@pytest.mark.parametrize(
    ("game", "forge_state", "why"),
    [
        ("domination", swell_a_text, "text is too long"),
        ("franchise", lambda s: s.update(cities=[[99, 99]]), "off the map"),
        ("franchise", lambda s: s["seats"][1].update(last_play=[[1, 1], [0, 7]]), "no such card"),
        ("franchise", lambda s: s["seats"][1].update(portfolio=[1] * 99), "too much stock"),
        ("soldier-spy", lambda s: s["pieces"][1].update(seen_by=[1] * 99), "more seats saw"),
    ],
)
def test_a_position_brings_nothing_that_would_swell_a_cache(game, forge_state, why):
    branch = branch_of(released(game), 15)
    forge_state(state := msgpack.decode(branch.position.state))
    with pytest.raises(MatchError, match=why):
        forks.prepare(changed(branch, state), None)


def test_a_file_is_played_on_to_find_what_the_invariants_miss():
    branch = forks.branch_of_file((RELEASED / "mad.tfm").read_bytes(), 57)
    forks.prepare(branch, None)
    nukes = msgpack.decode(branch.position.state)["nukes"]
    nukes[min(nukes)]["id"] = 99
    with pytest.raises(MatchError, match="can't be played on"):
        forks.prepare(changed(branch, {"nukes": nukes}), None)

    branch = forks.branch_of_file((RELEASED / "soldier-spy.tfm").read_bytes(), 38)
    pieces = msgpack.decode(branch.position.state)["pieces"]
    pieces[min(pieces)]["handle"] = 10**6
    with pytest.raises(MatchError, match="not a possible one"):
        forks.prepare(changed(branch, {"pieces": pieces}), None)


def test_a_position_for_other_seats_is_refused():
    branch = branch_of(released("takeover"), 5)
    del branch.parent.players[-1]
    with pytest.raises(MatchError, match="not a possible one"):
        forks.prepare(branch, None)


@pytest.mark.parametrize("game", GAMES)
def test_a_garbled_position_is_refused_clearly_or_can_be_shown(game):
    branch, rng, refused = branch_of(released(game), 15), random.Random(1), 0
    for _ in range(40):
        state = bytearray(branch.position.state)
        state[rng.randrange(len(state))] = rng.randrange(256)
        try:
            seen_in(started(forks.prepare(changed(branch, bytes(state)), None)))
        except MatchError as error:
            assert error.message.startswith(("The position is not a", "The match was over"))
            refused += 1
    assert refused


def test_a_log_cannot_hide_that_its_position_was_given():
    log = closed(started(branch_of(released("takeover"), 9)))
    records = [Record.FromString(entry.data) for entry in log]
    created = event_pb2.MatchCreated.FromString(records[0].facts[0].body.value)
    created.match.ClearField("origin")
    records[0].facts[0].body.Pack(created)
    assert audit(forge(records, SECRET)).bad_seq == 1


@pytest.mark.parametrize(("facts", "why"), [(3, "can't be folded"), (2, "has no field origin")])
def test_format_1_has_no_given_positions(facts, why):
    first = lobby_of(branch_of(released("takeover"), 9)).last
    first.format_version = 1
    del first.facts[facts:]
    with pytest.raises(DamagedLog, match=why):
        FoldedMatch.load(forge([first], SECRET))


class Loose(Struct):
    anything: Any


@pytest.mark.parametrize(("held", "why"), [(range(3), "holds a range"), ((1, 2), "not the same")])
def test_a_state_that_is_not_plain_annotated_data_gets_a_clear_error(held, why):
    class Odd(Takeover):
        def initial_state(self, config, players):
            return Loose(None)

    with pytest.raises(MatchError, match=f"can't be stored as a position: it .*{why}"):
        encode_state(Odd(), find_game("takeover").config_type(), 2, Loose(held))
