from collections import Counter

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.bots import any_of
from tablefold.engine import SPECTATOR, Chance
from tablefold.games.soldier_spy import SoldierSpy
from tablefold.testing import Scene
from tests.games.soldier_spy.positions import War

GAME = SoldierSpy()


def test_a_pass_says_why_exactly_when_it_is_the_only_choice():
    met = Counter()
    for seed in range(6):
        scene = Scene(GAME, 3, seed=seed, long_variant=True, environment=pb.ENVIRONMENT_EACH_ROUND)
        chance = Chance.from_seed(seed)
        while not scene.outcome and scene.seq < 300:
            seat, kind = scene.asked[0]
            legal = [each for each in scene.legal(seat) if not isinstance(each, pb.ProposeStop)]
            if pb.Pass() in legal:
                view, is_forced = scene.view(seat), len(legal) == 1
                assert ("you have no" in GAME.describe_action(pb.Pass(), view)) == is_forced
                assert ("nobody can tell" in GAME.describe_prompt(kind, view)) == is_forced
                met[kind, is_forced] += 1
            scene.act(seat, any_of(legal, chance))
    assert len(met) == 4


def test_the_others_are_not_told_that_the_defender_can_only_pass():
    helpless, sheltered = War("9♦", "3♥ 4♥"), War("9♦", "3♥ A♥")
    for war in (helpless, sheltered):
        war.declare("9♦", "3♥")
    for viewer, texts in ((1, 1), (SPECTATOR, 1), (2, 2)):
        views = (war.view(viewer) for war in (helpless, sheltered))
        assert len({GAME.describe_prompt("ANSWER_ATTACK", view) for view in views}) == texts


def test_a_shot_names_the_ballista_as_the_weapon():
    war = War("Q♦ A♣", "3♥")
    label = GAME.describe_action(pb.PlanAttack(lead=war["Q♦"], ballista=war["A♣"]), war.view(1))
    assert label == "Attack with Q♦ #1, firing Ballista A♣ #2"
    war.declare("Q♦", "3♥", shooting="A♣")
    assert war.text(2) == "Seat 1's Diamond #1 fires Ballista A♣ #2 at #6 in Seat 2's Front."
