from collections import Counter
from itertools import combinations

import pytest

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import ALL, SPECTATOR, OptionError
from tablefold.games.mad import Mad
from tablefold.testing import Scene
from tests.games.mad.positions import NUKE_1, give, launch, position, shown


def rolled(players, *rolls):
    """A match whose setup rolled these dice."""

    class Loaded(Mad):
        def start(self, state, context):
            class Dice(type(context.chance)):
                def die(self):
                    return next(dice)

            dice, context.chance = iter(rolls), Dice(b"loaded")
            super().start(state, context)

    return Scene(Loaded(), players)


def countries(scene):
    return [seat.country for seat in scene.view(0).seats]


def fill_hands(scene):
    for seat, _ in scene.asked:
        scene.act(seat, pb.FillHand(attack_cards=2))


@pytest.mark.rule("M1")
def test_there_are_180_cards():
    view = Scene(Mad(), 5).view(ALL)
    assert [Counter(map(pb.Card.Name, deck.cards)) for deck in view.decks] == [
        {"CARD_NUKE_1": 40, "CARD_NUKE_2": 20},
        {"CARD_SHELTER": 20, "CARD_ANTI_AIR": 30, "CARD_INTERCEPTOR": 10, "CARD_MULTI_AIR": 5},
        {
            "CARD_DAMAGE_1": 15,
            "CARD_SPEED_1": 15,
            "CARD_DAMAGE_2": 8,
            "CARD_SPEED_2": 8,
            "CARD_EMP": 4,
        },
    ]
    assert [seat.has_reagan for seat in view.seats] == [True] * 5


@pytest.mark.rule("M2")
def test_a_roll_names_a_country_and_a_taken_one_is_rolled_again():
    scene = rolled(3, 3, 3, 3, 5, 1)
    assert [list(fact.rolls) for fact in scene.setup.of(pb.CountryRolled)] == [[3], [3, 3, 5], [1]]
    assert countries(scene) == [pb.COUNTRY_RUSSIA, pb.COUNTRY_ISRAEL, pb.COUNTRY_USA]


@pytest.mark.rule("M2", "M3")
def test_sixes_choose_last_in_seat_order_and_the_first_of_them_starts():
    scene = rolled(4, 2, 6, 6, 1)
    assert scene.asked == [(2, "CHOOSE_COUNTRY")]
    assert [choice.country for choice in scene.legal(2, pb.ChooseCountry)] == [3, 4, 5]
    assert scene.refusal(3, pb.ChooseCountry(country=pb.COUNTRY_CHINA)) == "NOT_ASKED"
    for wrong in (pb.COUNTRY_USA, pb.COUNTRY_UNSPECIFIED, 6):
        assert scene.refusal(2, pb.ChooseCountry(country=wrong)) == "BAD_COUNTRY"
    scene.act(2, pb.ChooseCountry(country=pb.COUNTRY_CHINA))
    scene.act(3, pb.ChooseCountry(country=pb.COUNTRY_RUSSIA))
    fill_hands(scene)
    assert (countries(scene), scene.asked) == ([2, 4, 3, 1], [(2, "TAKE_TURN")])


@pytest.mark.rule("M3")
def test_without_a_six_the_lowest_roll_starts_and_play_goes_left():
    scene = rolled(3, 4, 2, 5)
    fill_hands(scene)
    order = []
    for _ in range(4):
        order.append(scene.view(0).active_seat)
        scene.act(order[-1], pb.EndTurn())
    assert order == [2, 3, 1, 2]


@pytest.mark.rule("M3")
def test_each_country_has_the_health_of_the_option():
    assert [seat.health for seat in Scene(Mad()).view(0).seats] == [10, 10]
    assert [seat.health for seat in Scene(Mad(), health=3).view(0).seats] == [3, 3]


@pytest.mark.rule("M4")
@pytest.mark.parametrize(
    ("pair", "blips"),
    list(zip(combinations(range(1, 6), 2), [10, 11, 13, 12, 8, 11, 8, 10, 8, 11], strict=True)),
)
def test_each_route_has_its_length_either_way(pair, blips):
    for sender, target in (pair, pair[::-1]):
        scene = position(5)
        with scene.given() as state:
            state.turn.seat = sender
        give(scene, sender, NUKE_1)
        launch(scene, target)
        assert [(each.route, each.distance) for each in scene.view(0).nukes] == [(blips, blips - 1)]


@pytest.mark.rule("M4")
def test_one_route_can_be_changed_alone():
    scene = position(3, hand=[NUKE_1] * 2, routes=pb.Routes(usa_europe=30))
    launch(scene, 2)
    launch(scene, 3)
    assert [each.route for each in scene.view(0).nukes] == [30, 11]


@pytest.mark.rule("M5")
def test_everyone_draws_a_first_hand_at_once_in_the_mix_that_they_choose():
    scene = rolled(2, 1, 2)
    seen = scene.seq
    assert scene.refusal(1, pb.FillHand(attack_cards=6)) == "BAD_DRAW"
    scene.act(2, pb.FillHand(attack_cards=5), seen=seen)
    assert scene.refusal(2, pb.FillHand()) == "NOT_ASKED"
    scene.act(1, pb.FillHand(attack_cards=1), seen=seen)
    seats = scene.view(SPECTATOR).seats
    counts = [(seat.attack_cards, seat.defence_cards, seat.power_up_cards) for seat in seats]
    assert counts == [(1, 4, 2), (5, 0, 2)]


def test_hands_and_decks_are_secret():
    scene = rolled(2, 1, 2)
    scene.act(1, pb.FillHand(attack_cards=2))
    assert len(shown(scene, 1).hand) == 7
    for viewer in (2, SPECTATOR):
        view = scene.view(viewer)
        assert not view.seats[0].hand and not any(deck.cards for deck in view.decks)
        assert not any(fact.cards for fact in scene.seen_by(viewer).of(pb.CardsMoved))
        assert scene.text(viewer) == (
            "Seat 1 draws 2 attack cards, 3 defence cards and 2 power-up cards."
        )


def test_the_setup_goes_on_without_those_who_resign():
    scene = rolled(4, 6, 3, 2, 4)
    scene.resign(1)
    scene.act(2, pb.FillHand())
    scene.act(4, pb.FillHand())
    scene.resign(3)
    assert scene.asked == [(4, "TAKE_TURN")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"routes": pb.Routes(china_israel=0)}, "routes.china_israel must be from 6 to 30"),
        ({"routes": pb.Routes(usa_china=31)}, "routes.usa_china must be from 6 to 30"),
        ({"defence_hits": 4}, "With 3 rolls, defence_hits must be from 1 to 3"),
    ],
)
def test_an_option_out_of_range_is_named_with_its_range(options, message):
    with pytest.raises(OptionError, match=message):
        Scene(Mad(), **options)
