from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination import Domination
from tests.games.domination.positions import BASIC, attacked, play, position, seen, texts


def labels(scene, seat):
    return [Domination().describe_action(action, scene.view(seat)) for action in scene.legal(seat)]


def test_a_bonus_that_waits_for_the_next_turn_says_so():
    scene, _ = attacked({"deployed": ["Weathercock"]}, {"deployed": ["Weathercock"]})
    assert texts(scene)["Weathercock"].endswith("can't count now is kept until it can.")
    scene.act(2, pb.UseAbility(card="Weathercock"))
    assert labels(scene, 2) == ["+1 attack", "+1 defence next turn"]
    scene.act(2, pb.Choose(choice=1))
    scene.act(1, pb.UseAbility(card="Weathercock"))
    assert labels(scene, 1) == ["+1 attack next turn", "+1 defence"]
    scene.act(1, pb.Choose(choice=1))
    assert scene.text(2).startswith("Seat 1 chooses for Weathercock: +1 attack.")
    assert (seen(scene, 1).attack, seen(scene, 2).attack) == (1, 2)


def test_a_pass_says_whose_it_is_and_on_what():
    scene, _ = attacked({"discard": ["Minefield"]}, {"deployed": ["Long Needle"]})
    scene.act(2, pb.Pass())
    assert scene.text(1) == "Seat 2 passes on abilities."
    scene.act(1, pb.Pass())
    assert scene.text(2).startswith("Seat 1 passes on Reactions.")

    scene = position({"hand": ["Refit", BASIC]})
    play(scene, "Refit")
    scene.act(1, pb.Pass())
    assert scene.text(2) == "Seat 1 passes on Refit's offer to scrap."
