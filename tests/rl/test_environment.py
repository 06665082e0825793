import pickle
import subprocess
import sys

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from tablefold.api.domination.v1.domination_pb2 import CardCount, Config, View
from tablefold.api.v1.cards_pb2 import Rank, Suit
from tablefold.bots import any_of
from tablefold.engine import ALL, Chance, OptionError
from tablefold.rl import GameEnv, LimitError
from tablefold.rl.observations import columns_of
from tablefold.rl.survey import Survey
from tablefold.search import Simulator

GAMES = ["domination", "franchise", "mad", "soldier-spy", "takeover"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


def some_action(env, chance):
    return chance.choice(np.flatnonzero(env.observe(env.agent_selection)["action_mask"]))


def named(env, agent):
    columns = zip(env.observation_names, env.observe(agent)["observation"], strict=True)
    return {name: value for name, value in columns if value}


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_own_tests_pass(game):
    api_test(GameEnv(game, max_moves=60), num_cycles=200)
    seed_test(lambda: GameEnv(game), num_cycles=10)


@pytest.mark.parametrize("game", GAMES)
def test_worlds_that_a_seat_cannot_tell_apart_give_it_one_observation(game):
    env, other, chance = GameEnv(game), GameEnv(game), Chance.from_seed(game)
    env.reset(seed=5)
    told_apart_by_others = 0
    for seed in range(8):
        for _ in range(4):
            env.play(any_of(env.simulator.legal_actions(env.simulator.mover), chance))
        agent, seat = env.agent_selection, env.simulator.mover
        other.reset(options={"simulator": env.simulator.redealt(seat, seed)})
        assert other.simulator.view(ALL) != env.simulator.view(ALL)
        ours, theirs = env.observe(agent), other.observe(agent)
        assert ours["action_mask"].any()
        assert all(np.array_equal(ours[part], theirs[part]) for part in ours)
        rival = next(each for each in env.agents if each != agent)
        assert not env.observe(rival)["action_mask"].any()
        views = (each.observe(rival)["observation"] for each in (env, other))
        told_apart_by_others += not np.array_equal(*views)
    assert told_apart_by_others


def test_columns_mean_what_their_names_say():
    env = GameEnv("takeover")
    env.reset(seed=3)
    view, columns = env.simulator.view(2), named(env, "seat_2")
    assert view == Simulator("takeover", seed=3).view(2)
    assert (columns["me=2"], columns["view.deck_size"]) == (1, view.deck_size)
    for place, card in enumerate(view.seats[1].hand, start=1):
        name = f"view.seats[1].hand={Rank.Name(card.rank)},{Suit.Name(card.suit)}"
        assert (columns[f"{name} (count)"], columns[f"{name} (place)"]) == (1, place)
    assert not any(name.startswith("view.seats[0].hand=") for name in columns)


def test_every_domination_card_has_its_own_column_and_action():
    env = GameEnv("domination")
    assert {"Buy.card=Old Belfry", "React.card=Minefield"} <= set(env.action_names)
    assert "view.supply[Precision Strike].count" in env.observation_names
    env.reset(seed=1)
    columns = named(env, "seat_1")
    for place, pile in enumerate(env.simulator.view(1).supply, start=1):
        assert columns[f"view.supply[{pile.card.name}] (place)"] == place
        assert columns[f"view.supply[{pile.card.name}].count"] == pile.count
    assert columns["view.seats[1].owned[Basic Factory].count"] == 7
    assert len(set(env.observation_names)) == len(env.observation_names)


def test_another_process_has_the_same_columns_and_actions():
    script = "from tablefold.rl import GameEnv; e = GameEnv('domination');"
    script += "print(e.observation_names, e.action_names)"
    there = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    here = GameEnv("domination")
    assert there.stdout == f"{here.observation_names} {here.action_names}\n"


def test_a_match_ends_with_rewards_by_rank_and_a_seed_fixes_the_matches_after_it():
    env, chance, rewards = GameEnv("takeover"), Chance.from_seed(1), {}
    env.reset(seed=1)
    for _ in env.agent_iter():
        _, reward, ended, _, info = env.last(observe=False)
        if ended:
            rewards[info["rank"]] = reward
        assert ended or not reward
        env.step(None if ended else some_action(env, chance))
    assert rewards == {1: 1, 2: -1}
    with pytest.raises(ValueError, match="reset"):
        env.step(0)
    deals = []
    for seed in (7, None, 7, None):
        env.reset(seed)
        deals.append(env.simulator.view(ALL))
    assert deals[0] == deals[2] != deals[1] == deals[3]


def test_a_masked_action_is_refused_and_changes_nothing():
    env = GameEnv("takeover")
    env.reset(seed=1)
    before = named(env, env.agent_selection)
    with pytest.raises(ValueError, match=r"can't take action .* DeclareWar"):
        env.step(env.action_names.index("Slap"))
    assert named(env, env.agent_selection) == before


def test_a_list_past_its_limit_is_an_error_that_says_what_to_give():
    env = GameEnv("domination", limits={"seats": 1})
    env.reset()
    with pytest.raises(LimitError, match=r"2 slots for seats.*limits=\{'seats': 2\}"):
        env.last()
    with pytest.raises(OptionError, match=r"no list 'suply'.*supply"):
        GameEnv("domination", limits={"suply": 20})
    with pytest.raises(LimitError, match="may have 1,000,000"):
        GameEnv("domination", limits={"supply": 100_000})


def test_an_item_whose_key_is_new_or_taken_goes_to_a_spare_slot():
    def view(*cards):
        return View(scrapheap=[CardCount(card=card, count=count) for card, count in cards])

    survey = Survey(Config())
    survey.add_view(view(("a", 1), ("b", 2)))
    survey.add_view(view(("b", 2)))
    columns = columns_of(View, survey, {"scrapheap": 2})
    columns.write(view(("b", 3), ("new", 4), ("b", 5)), vector := np.zeros(columns.width), 0)
    found = dict(zip(columns.names("view"), vector, strict=True))
    slots = ("[a]", "[b]", "(spare)[0]", "(spare)[1]")
    assert [found[f"view.scrapheap{slot}.count"] for slot in slots] == [0, 3, 4, 5]
    assert any(found[f"view.scrapheap(spare)[0].card=(other, bit {bit})"] for bit in range(16))
    with pytest.raises(LimitError, match="3 slots for scrapheap"):
        columns.write(view(("x", 1), ("y", 1), ("z", 1)), np.zeros(columns.width), 0)


def test_it_can_be_sent_to_another_process():
    env = GameEnv("takeover", max_moves=1)
    twin = pickle.loads(pickle.dumps(env))
    twin.reset()
    twin.step(some_action(twin, Chance.from_seed(1)))
    assert twin.action_names == env.action_names and all(twin.truncations.values())


def test_it_renders_what_the_selected_seat_sees():
    env = GameEnv("takeover", render_mode="ansi")
    env.reset(seed=1)
    text = env.render()
    for seat in env.simulator.view(ALL).seats:
        rank, suit = Rank.Name(seat.hand[0].rank), Suit.Name(seat.hand[0].suit)
        is_shown = f"{rank[5:]} of {suit[5:]}".lower() in text
        assert is_shown == (seat.seat == env.simulator.mover)


def test_without_the_extra_the_error_names_it():
    script = "import sys; sys.modules['gymnasium'] = None; import tablefold.rl"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "needs the extra tablefold[rl]" in result.stderr.splitlines()[-1]
