"""The environment's table of effects, as an option."""

from collections import Counter

import pytest

from tablefold._input.complaints import WrongCall
from tablefold._input.options import read_options
from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import OptionError
from tablefold.engine.kit import JOKER, parse_cards
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.games.soldier_spy.cards import FACES, all_cards
from tablefold.games.soldier_spy.environment import WILD_EFFECTS, effect_of
from tablefold.testing import Scene
from tests.games.soldier_spy.positions import War


def draws(card, count, **effects):
    war = War("", "", environment=pb.ENVIRONMENT_EACH_ROUND, effects=pb.Effects(**effects))
    for _ in range(count):
        with war.given() as state:
            state.deck, state.last_death_turn = parse_cards(card), state.turn
        yield war.end_rounds().one(pb.EnvironmentDrawn).effect


@pytest.mark.rule("S32")
@pytest.mark.parametrize("jokers", [True, False])
@pytest.mark.parametrize("players", range(2, 7))
def test_by_default_each_effect_has_a_fair_share_of_the_deck(players, jokers):
    config, cards = Scene(SoldierSpy(), players).state.config, all_cards(players, jokers)
    faces = [card for card in cards if card in FACES]
    others = [card for card in cards if card not in FACES and card != JOKER]
    left_over = {JOKER: cards.count(JOKER)}
    for pile, dealt in ((faces, 4 * players), (others, 12 * players)):
        left_over |= {card: pile.count(card) * (1 - dealt / len(pile)) for card in pile}
    expected = Counter()
    for card, count in left_over.items():
        effect = effect_of(card, config)
        brought = WILD_EFFECTS if effect == pb.EFFECT_WILD else [effect]
        expected.update(dict.fromkeys(brought, count / len(brought)))
    shares = [round(100 * count / expected.total()) for count in expected.values()]
    assert len(shares) == 7 and min(shares) >= 10 and max(shares) <= 20


@pytest.mark.rule("S32")
def test_a_rank_brings_the_effect_that_it_was_given_and_a_wild_one_any_that_needs_no_suit():
    assert list(draws("7♥", 1, seven=pb.EFFECT_CALM)) == [pb.EFFECT_CALM]
    assert set(draws("Joker", 30)) == set(WILD_EFFECTS)


def test_ranks_are_set_by_flag_or_file_and_the_rest_keep_their_defaults(tmp_path):
    file = tmp_path / "house.toml"
    file.write_text('[effects]\nace = "calm"\nking = "Open ground"\n')
    config, _ = read_options(SoldierSpy(), ["effects.seven=fog"], file)
    effects = Scene(SoldierSpy(), config=config).view(1).config.effects
    assert (effects.ace, effects.seven) == (pb.EFFECT_CALM, pb.EFFECT_FOG)
    assert (effects.king, effects.two) == (pb.EFFECT_OPEN_GROUND, pb.EFFECT_RALLY)


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("effects.7=fog", "The options are: effects.ace, effects.two"),
        ("effects.seven=frog", "effects.seven must be one of rally, .* Did you mean fog"),
        ("effects.joker=rally", "a Joker has none"),
    ],
)
def test_a_mistake_is_named(typed, complaint):
    with pytest.raises((WrongCall, OptionError), match=complaint):
        Scene(SoldierSpy(), config=read_options(SoldierSpy(), [typed])[0])


def test_an_effect_that_does_not_exist_is_refused():
    with pytest.raises(OptionError, match=r"effects\.two must be one of EFFECT_RALLY, .* not 99"):
        Scene(SoldierSpy(), effects=pb.Effects(two=99))
