from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.domination import DominationBot
from tablefold.engine import Chance
from tests.games.domination.factories_only import FactoriesOnlyBot, wins_against
from tests.games.domination.positions import ADVANCED, BASIC, MUNITIONS, PLATOON, position
from tests.games.domination.positions import unit as plain_unit


def test_it_beats_the_random_bot():
    assert wins_against(RandomBot(), matches=8) >= 7


def test_it_beats_a_bot_that_buys_only_factories():
    assert wins_against(FactoriesOnlyBot(), matches=8) >= 7


def purchase(scene):
    scene.act(1, pb.PlayResources())
    choice = DominationBot().choose(1, scene.view(1), scene.legal(1), True, Chance.from_seed(1))
    return choice.action


def test_it_judges_a_users_card_by_its_numbers_and_not_its_name():
    extra = [plain_unit(20, 20) | {"name": "Junk"}, plain_unit(0, 0) | {"name": "Doom"}]
    scene = position(extra=extra, piles=["Junk", "Doom"])
    assert purchase(scene) == pb.Buy(card="Junk")


def test_it_empties_the_fourth_pile_only_when_that_wins():
    def buys_the_last(their_extra_cards):
        scene = position(two={"discard": [BASIC] * their_extra_cards})
        with scene.given() as state:
            state.supply |= {MUNITIONS: 0, ADVANCED: 0, PLATOON: 0, BASIC: 1}
        return purchase(scene) == pb.Buy(card=BASIC)

    assert (buys_the_last(0), buys_the_last(2)) == (True, False)
