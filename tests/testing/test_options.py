"""A game's options, as keywords and as a whole config."""

from tablefold.api.takeover.v1.takeover_pb2 import Config
from tablefold.games.takeover import Takeover
from tablefold.testing import Scene, playthrough


def test_a_scene_merges_keywords_into_a_copy_of_its_config():
    config = Config(decks=2, jokers_per_deck=4)
    used = Scene(Takeover(), config=config, jokers_per_deck=0).state.config
    assert (used.decks, used.jokers_per_deck) == (2, 0)
    assert config == Config(decks=2, jokers_per_deck=4)


def test_a_playthrough_takes_a_config_as_it_takes_keywords():
    game = Takeover()
    played = playthrough(game, config=Config(decks=2))
    assert played == playthrough(game, decks=2) != playthrough(game)
