from collections import Counter

import pytest

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import ALL
from tablefold.games.franchise import Franchise
from tablefold.testing.scene import Scene
from tests.games.franchise.positions import A, B, C, D, E, F


def portfolios(scene):
    return [{held.company: held.stocks for held in seat.holdings} for seat in scene.view(ALL).seats]


@pytest.mark.rule("F2")
def test_ten_tiles_of_four_resources_lie_on_different_squares():
    first, second = (Scene(Franchise(), seed=seed).view(0).squares for seed in (1, 2))
    assert Counter(each.resource for each in first) == {1: 10, 2: 10, 3: 10, 4: 10}
    assert first != second


@pytest.mark.rule("F3")
@pytest.mark.parametrize(
    ("companies", "expected"),
    [
        (6, [{A: 3, B: 1, D: 1}, {B: 3, C: 1, E: 1}, {C: 3, A: 1, F: 1}]),
        (4, [{A: 2, B: 1, C: 1}, {B: 2, C: 1, D: 1}, {C: 2, D: 1, A: 1}, {D: 2, A: 1, B: 1}]),
    ],
)
def test_the_printed_portfolios_are_dealt_at_random(companies, expected):
    scenes = [Scene(Franchise(), len(expected), seed=seed) for seed in range(12)]
    assert len(scenes[0].view(0).companies) == companies
    deals = [[expected.index(held) for held in portfolios(scene)] for scene in scenes]
    assert all(sorted(deal) == list(range(len(expected))) for deal in deals)
    assert len({deal[0] for deal in deals}) > 2


@pytest.mark.rule("F3")
@pytest.mark.parametrize("players", [5, 6])
def test_a_large_table_has_a_company_each_and_no_second_company_twice(players):
    for seed in range(10):
        dealt = portfolios(Scene(Franchise(), players, seed=seed))
        assert all(sorted(held.values()) == [1, 2] for held in dealt)
        for pick in (max, min):
            assert sorted(pick(held, key=held.get) for held in dealt) == [*range(1, players + 1)]


@pytest.mark.rule("F1", "F4")
def test_the_decks_and_the_deal():
    scene = Scene(Franchise(), 4, location_copies=3, hand_size=7)
    cards = scene.setup.one(pb.DeckShuffled).cards
    assert Counter((card.effect, card.company) for card in cards.actions) == {
        **{(pb.EFFECT_INFLUENCE, company): 16 for company in (A, B, C, D)},
        **{(pb.EFFECT_HQ, company): 2 for company in (A, B, C, D)},
        (pb.EFFECT_CITY, pb.COMPANY_UNSPECIFIED): 8,
    }
    grid = {(row, column): 3 for row in range(1, 11) for column in range(1, 11)}
    assert Counter((each.row, each.column) for each in cards.locations) == grid
    view = scene.view(2)
    assert view.deck == pb.Cards(action_count=80 - 28, location_count=300 - 28)
    assert view.seats[0].hand == pb.Cards(action_count=7, location_count=7)
    assert len(view.seats[1].hand.actions) == len(view.seats[1].hand.locations) == 7
