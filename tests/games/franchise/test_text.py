from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.games.franchise import Franchise
from tests.games.franchise.positions import A, B, play_round, position, seal


def test_a_play_names_what_is_on_its_square():
    scene = position(
        cubes={"A1": [B], "A2": [A, B]},
        cities=["A1"],
        hqs={"A2": A},
        resources={"A1": pb.RESOURCE_BEEF, "A3": pb.RESOURCE_WHEAT},
    )
    plays = (seal(f"A on A{column}") for column in range(1, 5))
    assert [Franchise().describe_action(play, scene.view(1)) for play in plays] == [
        "Influence A on A1 (beef, city, held by B)",
        "Influence A on A2 (HQ A, contested by A and B)",
        "Influence A on A3 (wheat, free)",
        "Influence A on A4 (free)",
    ]


def test_a_free_stock_is_listed_before_passing():
    scene = position(cubes={"A1": [A]}, invest_every=1)
    play_round(scene)
    labels = [Franchise().describe_action(action, scene.view(1)) for action in scene.legal(1)]
    assert (labels[0], labels[-1]) == ("Invest in A (worth $1M)", "Pass")
