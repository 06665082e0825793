"""A game in one file as a PettingZoo environment."""

import pytest
from pettingzoo.test import api_test

from tablefold.rl import GameEnv


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
def test_each_square_has_its_own_action_and_columns(forget_games):
    env = GameEnv("docs/examples/tic_tac_toe.py")
    api_test(env, num_cycles=20)
    env.reset(seed=1)
    env.step(env.action_names.index("Act.choices=b2"))
    seen = env.last()[0]
    assert seen["observation"][env.observation_names.index("view.squares[b2].piece=X")] == 1
    assert seen["action_mask"].sum() == 8
