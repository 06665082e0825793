"""Whatever is sent, and whenever, the log folds to the live match and passes the audit."""

import os
import subprocess
import sys
from collections import Counter

import pytest

from tablefold.api.v1 import errors_pb2, event_pb2, match_pb2
from tablefold.bots import any_of
from tablefold.engine import Chance, MatchError, find_game
from tablefold.engine.present.position import legal_for
from tablefold.engine.referee.requests import BY_STAND_IN
from tests.support.sitting import REACTION, Sitting
from tests.support.snatch import Config, Snatch

# Around the lag, the grace and the games' own deadlines. A server's time may also step back.
STEPS_MS = (0, 0, 0, 0.001, 5, 20, 60, 149.999, 150, 400, 1_000, 1_950, -30)


def send_anything(sitting, chance, offered):
    """`offered` gathers actions that were once legal, so most of what is sent is stale."""
    match = sitting.match
    seat = chance.choice(list(match.table.seats) or [0])
    request_id = f"id{chance.below(400)}"
    roll = chance.below(100)
    if not seat or (sitting.status == "LOBBY" and roll < 50):
        sitting.wait(0).join(f"P{chance.below(9)}", entropy=bytes([roll]))
        return None
    if roll < 12:
        return send_anything_about_clocks(sitting, chance, seat)
    if roll < 80:
        if legal := legal_for(match, seat):
            offered.append(any_of(legal, chance))
        if not offered:
            return sitting.leave(seat) if roll < 60 else sitting.order("start")
        return sitting.act(
            seat,
            chance.choice(offered[-3:]),
            seen=max(1, match.released_seq - chance.choice((0, 0, 0, 1, 3))),
            reacted=chance.choice((None, 0, 10, 100, 1_990)),
            request_id=request_id,
        )
    if roll < 96:
        return sitting.order(chance.choice(("pause", "resume", "resume", "resume")))
    if roll < 98:
        return sitting.talk(seat, "hello", request_id)
    if roll < 99:
        return sitting.order("replace_token", seat=seat, token=request_id)
    return chance.choice((sitting.resign, sitting.leave))(seat)


def send_anything_about_clocks(sitting, chance, seat):
    match, roll = sitting.match, chance.below(8)
    if roll < 2:
        sitting.outage(chance.choice((1, 200, 5_000)))
        return None
    if roll < 3:
        return sitting.come_back(seat)
    if roll < 4:
        return sitting.order(chance.choice(("mute", "unmute")), seat=seat)
    if roll < 5 or not (legal := legal_for(match, seat)):
        return sitting.order("add_bot")
    request_id = f"{BY_STAND_IN}{match.released_seq}"
    return sitting.act(seat, any_of(legal, chance), request_id=request_id)


def any_clocks(chance):
    """About half of the matches have only a turn clock, or none."""
    clocks = {"turn_seconds": chance.choice((0, 1)), "count_outages": not chance.below(6)}
    if chance.below(5) < 2:
        return clocks
    bank, ends = chance.choice((1, 3) if not clocks["turn_seconds"] else (0, 3)), chance.below(2)
    out_of_time = chance.choice((1, 2, 3, 3))
    return clocks | {
        "bank_seconds": bank,
        "increment_seconds": bank and chance.choice((0, 0.2)),
        "out_of_time": out_of_time,
        "max_timeouts": chance.below(3) if ends or out_of_time > 1 else 0,
        "end_when_abandoned": bool(ends),
        "last_word_seconds": chance.choice((0, 3)),
        "no_talk": not chance.below(8),
    }


def stormy_sitting(game, arbitration, seed):
    chance, offered, claims = Chance.from_seed(game.id, seed), [], []
    sitting = Sitting(
        game,
        4,
        joined=0,
        config=Config(rounds=8) if game.id == "snatch" else None,
        arbitration=arbitration,
        keyed={"max_events": chance.choice((0, 0, 60)), "lobby_micros": 20_000_000},
        **any_clocks(chance),
    )
    for _ in range(150):
        step = chance.choice(STEPS_MS)
        if step < 0 or chance.below(3) == 0:
            sitting.now += round(step * 1000)
        else:
            sitting.wait(step)
        try:
            result = send_anything(sitting, chance, offered)
        except MatchError as error:
            assert error.reason != errors_pb2.ERROR_REASON_GAME_FAULT, error.__cause__
        else:
            if isinstance(result, int):
                claims.append(result)
    return sitting, claims


@pytest.mark.parametrize("arbitration", [match_pb2.ARBITRATION_ARRIVAL, REACTION])
@pytest.mark.parametrize("game", [Snatch(), find_game("takeover")], ids=lambda game: game.id)
def test_any_commands_at_any_times(game, arbitration):
    met = set()
    for seed in range(60):
        sitting, claims = stormy_sitting(game, arbitration, seed)
        sitting.assert_sound()
        records = sitting.records
        assert Counter(r.claim_seq for r in records if r.claim_seq) == Counter(set(claims))
        assert all(sitting.verdict(claim).WhichOneof("verdict") for claim in claims)
        for clock in ("time_micros", "clock_micros"):
            times = [getattr(record, clock) for record in records]
            assert times == sorted(times)
        claimed = (r for r in records if r.kind == event_pb2.EVENT_KIND_CLAIM)
        assert all(0 <= record.backdated_micros <= 150_000 for record in claimed)
        for record in records:
            assert all(clock.bank_micros >= 0 for clock in record.clocks)
            running = {seat for seat, clock in enumerate(record.clocks, 1) if clock.running}
            assert running <= {p.seat for p in record.prompts if p.due_clock_micros}
        met.update(sitting.kinds_after(0).split())
    every_kind = {name.removeprefix("EVENT_KIND_") for name in event_pb2.EventKind.keys()[1:]}
    assert every_kind - met == (set() if arbitration == REACTION else {"CLAIM", "VOID"})


PLAY_AND_PRINT = """
from hashlib import sha256
from tablefold.bots import sensible_bot
from tablefold.engine import ALL, installed_games
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.present.position import view_for
from tablefold.search.headless import play

for game in installed_games():
    played = play(game, [sensible_bot(game.id)] * min(4, game.max_players), seed=5)
    match = FoldedMatch.load(played.entries_after(0))
    state = repr((match.table, view_for(match, ALL)))
    print(game.id, match.mark.hex(), sha256(state.encode()).hexdigest())
"""


def test_every_game_plays_and_folds_the_same_under_any_hash_seed():
    def run(hash_seed):
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, "-c", PLAY_AND_PRINT], env=environment)

    first = run("1")
    assert b"takeover " in first
    assert run("2") == first
