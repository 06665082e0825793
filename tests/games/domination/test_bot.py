import pytest

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.domination import DominationBot
from tablefold.engine import Chance
from tablefold.games.domination import Domination
from tablefold.search.headless import play
from tests.bench.bots.domination import EXPLOITS, absurd_moves
from tests.games.domination.positions import ADVANCED, BASIC, MUNITIONS, PLATOON, attacked, position
from tests.games.domination.positions import unit as plain_unit


@pytest.mark.parametrize("rival", [RandomBot(), EXPLOITS["buys only Factories"]])
def test_it_beats_a_poor_player(rival):
    wins = 0
    for seed in range(8):
        bots = [DominationBot(), rival][:: -1 if seed % 2 else 1]
        wins += play(Domination(), bots, seed).table.outcome.standings[1 - seed % 2].rank == 2
    assert wins >= 7


def choice_of(scene, seat):
    view, legal = scene.view(seat), scene.legal(seat)
    return DominationBot().choose(seat, view, legal, True, Chance.from_seed(1)).action


@pytest.mark.parametrize(
    ("unit", "futile", "fruitful"),
    [
        ("Long Needle", ["Tin Heron"], ["Light Tank"]),
        ("Rocket Lorry", ["Rolling Bunker"], [PLATOON]),
        ("Sapper Team", [], ["Old Belfry"]),
    ],
)
def test_it_pays_for_an_ability_only_when_that_gains_something(unit, futile, fruitful):
    def move_against(army):
        scene, _ = attacked({"deployed": army}, {"deployed": [unit, PLATOON]})
        return choice_of(scene, 2)

    assert (move_against(futile), move_against(fruitful)) == (pb.Pass(), pb.UseAbility(card=unit))


def test_it_plays_no_support_that_has_no_target():
    def move_against(army):
        return choice_of(position({"hand": ["Strafing Run", BASIC]}, {"deployed": army}), 1)

    assert move_against(["Tin Heron"]) == pb.PlayResources()
    assert move_against([PLATOON]) == pb.PlayCard(card="Strafing Run")


def test_it_does_not_pay_for_an_attack_that_has_been_blocked():
    scene = position({"hand": ["Scorched Earth", BASIC]}, {"hand": ["Counter-Intel"]})
    scene.act(1, pb.PlayCard(card="Scorched Earth"))
    scene.act(2, pb.React(card="Counter-Intel"))
    scene.act(2, pb.Pass())
    assert (scene.asked, choice_of(scene, 1)) == ([(1, "SCRAP")], pb.Pass())


def test_it_does_not_deploy_the_last_card_of_its_deck():
    assert choice_of(position({"hand": ["Tin Heron"], "deck": []}), 1) == pb.Pass()


def test_the_check_for_absurd_moves_catches_a_random_bot():
    """With every price within its reach, it tries them all."""
    config = pb.Config(units=["Long Needle", "Sapper Team"], supports=["Strafing Run"])
    Domination().configure(config, 2)
    for card in config.card_set.cards:
        card.cost = 0
    matches = (play(Domination(), [RandomBot()] * 2, seed, config) for seed in range(4))
    assert {move for match in matches for move in absurd_moves(match)} >= {
        "paid a card to Long Needle for nothing",
        "used Long Needle to no effect",
        "played Strafing Run to no effect",
    }


def purchase(scene):
    scene.act(1, pb.PlayResources())
    return choice_of(scene, 1)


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
