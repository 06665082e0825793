from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.franchise import FranchiseBot
from tablefold.engine import Chance
from tablefold.games.franchise import Franchise
from tablefold.games.franchise.pieces import Cards
from tablefold.search.headless import play
from tests.bench.bots.franchise import absurd_moves
from tests.games.franchise.positions import A, B, at, card, position, seal


def test_it_beats_two_random_bots():
    wins = 0
    for seed in range(12):
        bots = [FranchiseBot() if index == seed % 3 else RandomBot() for index in range(3)]
        wins += play(Franchise(), bots, seed).table.outcome.standings[seed % 3].rank == 1
    assert wins >= 9


def choice(scene, cards, squares):
    with scene.given() as state:
        state.seats[1].portfolio = [A, A, A]
        state.seats[1].hand = Cards([*map(card, cards)], [*map(at, squares)])
    return FranchiseBot().choose(1, scene.view(1), scene.legal(1), True, Chance.from_seed(1)).action


def test_it_takes_a_resource_for_its_own_company():
    scene = position(resources={"C3": pb.RESOURCE_BEEF})
    assert choice(scene, ["B", "A"], ["A1", "C3"]) == seal("A on C3")


def test_it_wastes_a_rivals_card_on_a_square_that_the_rival_has():
    scene = position(cubes={"C3": [B], "E5": [A]})
    assert choice(scene, ["B"], ["A1", "C3", "E5"]) == seal("B on C3")


def test_the_check_for_absurd_moves_catches_a_random_bot():
    matches = (play(Franchise(), [RandomBot()] * 3, seed) for seed in range(3))
    assert {move for match in matches for move in absurd_moves(match)} >= {
        "gave a square to a company that it has no stock in",
        "passed up a free stock",
    }
