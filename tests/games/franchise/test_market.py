import pytest

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import SPECTATOR
from tests.games.franchise.positions import (
    MILLION,
    A,
    B,
    C,
    E,
    play_round,
    position,
    take_defaults,
)

BEEF, WHEAT = pb.RESOURCE_BEEF, pb.RESOURCE_WHEAT


def values(scene):
    return [company.value_dollars / MILLION for company in scene.view(SPECTATOR).companies]


def holding(scene, *portfolios):
    with scene.given() as state:
        for seat, stocks in zip(state.seats.values(), portfolios, strict=True):
            seat.portfolio = stocks


@pytest.mark.rule("F15", "F18")
def test_sixteen_rounds_have_investments_after_the_fifth_tenth_and_fifteenth():
    scene, investing, announced = position(), [], []
    while not scene.outcome:
        view = scene.view(SPECTATOR)
        if scene.asked[0] == (1, "INVEST"):
            investing.append(view.round)
        else:
            announced.append(view.next_investment_round)
        take_defaults(scene)
    assert investing == [5, 10, 15]
    assert announced == [5] * 5 + [10] * 5 + [15] * 5 + [0]


@pytest.mark.rule("F15")
def test_an_investment_is_one_stock_and_looks_like_a_pass():
    seen = []
    for action, stocks in ((pb.Invest(company=E), 6), (pb.Pass(), 5)):
        scene = position(invest_every=1)
        take_defaults(scene)
        scene.act(1, action)
        assert sum(held.stocks for held in scene.view(1).seats[0].holdings) == stocks
        assert scene.refusal(1, action) == "NOT_ASKED"
        seen.append([(scene.seen_by(v), scene.text(v), scene.view(v)) for v in (2, SPECTATOR)])
    assert seen[0] == seen[1]


@pytest.mark.rule("F15")
def test_one_invests_only_when_asked_and_only_in_a_company_in_play():
    scene = position(4, invest_every=1)
    assert scene.refusal(1, pb.Invest(company=A)) == scene.refusal(1, pb.Pass()) == "NOT_ASKED"
    take_defaults(scene)
    assert scene.legal(1) == [*(pb.Invest(company=each) for each in range(1, 5)), pb.Pass()]
    for company in (0, E, 99):
        assert scene.refusal(1, pb.Invest(company=company)) == "BAD_COMPANY"


@pytest.mark.rule("F16", "F18")
def test_worked_example_1_seven_squares_with_three_and_one_resources():
    scene = position(
        cubes={f"A{column}": [A] for column in range(1, 8)},
        resources={"A1": BEEF, "A2": BEEF, "A3": BEEF, "A4": WHEAT},
        rounds=1,
    )
    holding(scene, [A, A, A], [B], [C])
    assert values(scene)[0] == 17
    play_round(scene)
    assert scene.scores[1] == 51_000_000


@pytest.mark.rule("F16", "F17")
@pytest.mark.parametrize(("city_squares", "value"), [(1, 2 + 1), (3, 4 + 1), (10, 11 + 1)])
def test_a_city_multiplies_its_square_alone_and_a_contested_square_is_worthless(
    city_squares, value
):
    scene = position(
        cubes={"A1": [A, A], "A2": [A], "A3": [A, B]},
        cities=["A1", "A3", "A4"],
        resources={"A1": BEEF, "A3": BEEF},
        hqs={"A4": B},
        city_squares=city_squares,
    )
    assert values(scene)[:2] == [value, 0]


@pytest.mark.rule("F15", "F18")
def test_investments_score_and_are_shown_at_the_end_and_equal_money_shares_a_rank():
    scene = position(cubes={"A1": [A], "A2": [A], "A3": [B]}, rounds=1, invest_every=1)
    holding(scene, [B], [A, B], [C])
    play_round(scene)
    scene.act(1, pb.Invest(company=A))
    scene.act(2, pb.Pass())
    assert not any(seat.holdings or seat.worth_dollars for seat in scene.view(SPECTATOR).seats)
    scene.act(3, pb.Invest(company=B))
    assert scene.scores == {1: 3 * MILLION, 2: 3 * MILLION, 3: MILLION}
    assert scene.ranks == {1: 1, 2: 1, 3: 3}
    assert [held.company for held in scene.view(SPECTATOR).seats[0].holdings] == [A, B]
    assert "Seat 1 shows 1×A 1×B, worth $3M." in scene.text(SPECTATOR)
