"""The simulator is the referee without the paperwork."""

import copy
import pickle
from pathlib import Path

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1.log_pb2 import Record
from tablefold.bots import RandomBot, action_of, any_of, sensible_bot
from tablefold.engine import (
    ALL,
    SPECTATOR,
    Chance,
    MatchError,
    Refused,
    find_game,
    read_archive,
    write_archive,
)
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.present.redaction import event_for
from tablefold.engine.referee.timers import next_due, tick
from tablefold.games.takeover import Takeover
from tablefold.search import Simulator, headless
from tests.games.ours import GAMES
from tests.support.forking import branch_of, started

RELEASED = Path(__file__).parents[1] / "release" / "format-1"


def a_move(simulator, chance):
    """Mostly the game's bot's, so that the game gets somewhere."""
    seat = simulator.mover
    legal = simulator.legal_actions(seat)
    if chance.below(4):
        bot, must = sensible_bot(simulator.game.id), not simulator.may_pass
        choice = bot.choose(seat, simulator.view(seat), legal, must, chance)
        return choice and choice.action
    return any_of(legal, chance)


def advance(simulator, chance, moves):
    for _ in range(moves):
        if simulator.outcome is None:
            action = a_move(simulator, chance)
            simulator.pass_go() if action is None else simulator.step(simulator.mover, action)
    return simulator


def facts_seen(match, viewer):
    events = (event_for(match, Record.FromString(e.data), viewer) for e in match.entries_after(0))
    facts = (match.codec.fact(packed) for event in events for packed in event.facts)
    return [fact for fact in facts if type(fact) not in REFEREE_FACTS]


@pytest.mark.parametrize("size", ["min_players", "max_players"])
@pytest.mark.parametrize("game_id", GAMES)
def test_it_reaches_the_referees_states(game_id, size):
    game, chance = find_game(game_id), Chance.from_seed(game_id, size)
    players = getattr(game, size)
    simulator, match = Simulator(game, players, seed=7), headless.start_match(game, players, 7)
    while simulator.outcome is None:
        assert simulator.state == match.table.state
        assert simulator.asked == [s for s in range(1, players + 1) if match.is_asked(s)]
        seat, action = simulator.mover, a_move(simulator, chance)
        has_seats_timer = any(p.seat and p.due_clock_micros for p in match.open_prompts)
        if has_seats_timer and not chance.below(5):
            simulator.wait()
        elif action is None:
            simulator.pass_go()
        else:
            simulator.step(seat, action)
            assert headless.send(match, seat, action, match.last.time_micros).HasField("accepted")
        while match.seq < simulator._seq:
            assert tick(match, next_due(match))
    assert (simulator.state, simulator.outcome) == (match.table.state, match.table.outcome)
    assert (simulator.mover, simulator.actors, simulator.may_pass) == (0, [], False)
    for viewer in (1, SPECTATOR, ALL):
        assert simulator.history(viewer) == facts_seen(match, viewer)


@pytest.mark.parametrize("game_id", GAMES)
def test_a_clone_goes_its_own_way_with_the_same_chance(game_id):
    simulator = advance(Simulator(game_id), Chance.from_seed(1), 20)
    before, history = simulator.view(ALL), simulator.history(ALL)
    first = advance(simulator.clone(), Chance.from_seed(2), 30)
    assert (simulator.view(ALL), simulator.history(ALL)) == (before, history)
    advance(simulator, Chance.from_seed(2), 30)
    assert simulator.state == first.state == simulator.clone().state
    assert simulator.history(ALL) == first.history(ALL) != history


@pytest.mark.parametrize("game_id", GAMES)
def test_dealing_again_keeps_only_what_the_seat_knows(game_id):
    simulator = advance(Simulator(game_id), Chance.from_seed(1), 20)
    seat = simulator.mover
    other = simulator.redealt(seat, seed=1)
    assert (other.mover, other.view(seat)) == (seat, simulator.view(seat))
    assert other.legal_actions(seat) == simulator.legal_actions(seat)
    assert other.state not in (simulator.state, simulator.redealt(seat, seed=2).state)
    assert other.history(ALL) == []
    assert advance(other, Chance.from_seed(3), 5_000).outcome is not None


@pytest.mark.parametrize("game_id", GAMES)
def test_it_starts_from_any_event_of_a_replay(game_id, tmp_path):
    game = find_game(game_id)
    bots = [sensible_bot(game_id)] * game.min_players
    match, views = headless.start_match(game, len(bots), 3), {}
    while match.table.outcome is None:
        headless.step(match, bots)
        views[match.seq] = game.view(match.table.state, ALL)
    path = tmp_path / "match.tfm"
    path.write_bytes(write_archive(match.entries_after(0)))
    for seq in list(views)[:: len(views) // 6]:
        assert Simulator.from_replay(path, seq).view(ALL) == views[seq]
    last = Simulator.from_replay(match.entries_after(0), match.seq)
    assert (last.outcome, last.history(2)) == (match.table.outcome, facts_seen(match, 2))


@pytest.mark.parametrize("game_id", GAMES)
def test_it_plays_on_from_a_released_export(game_id):
    simulator = Simulator.from_replay(RELEASED / f"{game_id}.tfm", 20)
    assert advance(simulator, Chance.from_seed(1), 5_000).outcome is not None


def test_a_long_game_can_be_copied_and_sent_to_another_process():
    simulator = advance(Simulator("domination"), Chance.from_seed(1), 400)
    history = simulator.history(1)
    assert len(history) > 500
    sent = pickle.loads(pickle.dumps(simulator))
    for twin in (copy.copy(simulator), copy.deepcopy(simulator), sent):
        assert twin.state is not simulator.state
        assert (twin.state, twin.history(1)) == (simulator.state, history)


def test_the_clock_runs_on_from_a_replay_and_from_its_fork():
    clocks = []

    class Timed(Takeover):
        def decide(self, state, seat, action, context):
            clocks.append(context.clock_micros)
            super().decide(state, seat, action, context)

    content = (RELEASED / "takeover.tfm").read_bytes()
    log = read_archive(content)
    fork = started(branch_of(log, 9))
    for replay, seq in (content, 9), (fork.entries_after(0), fork.seq):
        simulator = Simulator.from_replay(replay, seq, game=Timed())
        simulator.step(simulator.mover, action_of(simulator.legal_actions(simulator.mover)[0]))
    assert clocks == [Record.FromString(log[8].data).clock_micros] * 2 != [0, 0]


def test_a_race_goes_to_either_seat_and_a_timer_waits_for_all_to_pass():
    def at_war(seed):
        simulator = Simulator("takeover", seed=seed, jokers_per_deck=0)
        simulator.step(1, takeover.DeclareWar())
        return simulator

    assert 70 < sum(at_war(seed).mover == 1 for seed in range(200)) < 130
    simulator = at_war(1)
    assert (simulator.actors, simulator.asked, simulator.may_pass) == ([1, 2], [], True)
    simulator.pass_go()
    assert simulator.outcome is None
    simulator.pass_go()
    assert simulator.outcome.reason == "IDLE"


def test_mistakes_are_refused_and_change_nothing():
    simulator = Simulator("takeover")
    before = simulator.clone()
    with pytest.raises(Refused):
        simulator.step(1, takeover.Slap())
    with pytest.raises(Refused, match="MUST_ACT"):
        simulator.pass_go()
    with pytest.raises(TypeError, match="View is not an action of takeover"):
        simulator.step(1, takeover.View())
    with pytest.raises(ValueError, match="no seat 3"):
        simulator.legal_actions(3)
    assert (simulator.state, simulator.mover) == (before.state, before.mover)
    with pytest.raises(MatchError, match="players must be"):
        Simulator("takeover", 40)
    for options, why in [
        ({"deks": 2}, "has no option deks. It has: decks"),
        ({"decks": -1}, "decks can't be -1"),
        ({"config": {"decks": 2}}, "config must be a tablefold.api.takeover.v1.Config"),
    ]:
        with pytest.raises(MatchError, match=why):
            Simulator("takeover", **options)
    with pytest.raises(MatchError, match="seed must be"):
        Simulator("takeover", seed=-1)
    log = headless.play(find_game("takeover"), [RandomBot()] * 2, 1).entries_after(0)
    with pytest.raises(MatchError, match="had not started at event 2"):
        Simulator.from_replay(log, 2)
    with pytest.raises(MatchError, match="seq must be from 1 to"):
        Simulator.from_replay(log, 10_000)
