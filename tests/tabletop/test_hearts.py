"""The rules of the guide's Hearts."""

import pytest

from tablefold.engine import SPECTATOR, Chance
from tablefold.engine.referee.folded import clone
from tablefold.tabletop import CARDS, Seat, Suit
from tablefold.testing import Scene
from tests.tabletop.games import Hearts, cards

GAME = Hearts()
SEATS = [Seat(number) for number in (1, 2, 3, 4)]


def hand_of(scene, seat):
    return set(GAME.at(scene.state).hand[seat])


def ending(*hands, points=(0, 0, 0, 0), broken=False, round=1, **options):
    """Only these cards are left to play, and seat 1 leads."""
    scene = Scene(GAME, players=4, **options)
    with scene.given() as state:
        table = GAME.at(state)
        table.cancel(GAME.pass_on)
        for hand in table.hand.values():
            hand.move_all(to=table.deck)
        for seat, hand, taken in zip(SEATS, hands, points, strict=True):
            table.deck.move(*cards(hand), to=table.hand[seat])
            table.points[seat] = taken
        table.hearts_broken, table.round = broken, round
        table.ask(SEATS[0], GAME.play)
    return scene


def play(scene, names):
    for card in cards(names):
        [seat] = GAME.at(scene.state).waiting_for
        scene.act(seat, GAME.play.message(card))


def playable(scene, seat):
    return " ".join(action.choices[0] for action in scene.legal(seat))


def pass_first_three(scene):
    passed = {seat: list(GAME.at(scene.state).hand[seat])[:3] for seat in SEATS}
    for seat in SEATS:
        scene.act(seat, GAME.pass_on.message(passed[seat]))
    return passed


def scores(scene):
    return list(GAME.at(scene.state).score.values())


@pytest.mark.parametrize(
    ("round", "way", "taker"), [(4, "to the left", 2), (1, "to the right", 4), (2, "across", 3)]
)
def test_three_cards_are_passed_a_different_way_each_round(round, way, taker):
    scene = ending("3♣", "4♣", "5♣", "6♣", round=round)
    play(scene, "3♣ 4♣ 5♣ 6♣")
    assert GAME.describe_prompt("PASS_ON", scene.view(1)) == f"pass three cards {way}"
    assert len(scene.legal(1)) == 286
    passed = pass_first_three(scene)
    assert set(passed[1]) <= hand_of(scene, taker)
    assert [len(hand_of(scene, seat)) for seat in SEATS] == [13] * 4


def test_the_fourth_round_has_no_passing_and_the_two_of_clubs_leads():
    scene = ending("3♣", "4♣", "5♣", "6♣", round=3)
    play(scene, "3♣ 4♣ 5♣ 6♣")
    [leader] = GAME.at(scene.state).waiting_for
    assert playable(scene, leader) == "2♣"


def test_a_pass_is_three_cards_of_your_own_and_is_made_once():
    scene = Scene(GAME, players=4)
    own, other = (list(GAME.at(scene.state).hand[seat]) for seat in SEATS[:2])
    for wrong in (own[:2], own[:4], [own[0]] * 3, [*own[:2], other[0]]):
        assert scene.refusal(1, GAME.pass_on.message(wrong)) == "NOT_A_CHOICE"
    scene.act(1, GAME.pass_on.message(own[:3]))
    assert scene.refusal(1, GAME.pass_on.message(own[:3])) == "NOT_ASKED"
    assert scene.text(2) == "Seat 1 chooses in secret."
    assert hand_of(scene, SEATS[0]) == set(own)


def test_only_the_giver_and_the_taker_are_told_what_was_passed():
    scene = Scene(GAME, players=4)
    passed = pass_first_three(scene)
    names = [card.name for card in passed[1] if card.name != "2♣"]
    for viewer in (SPECTATOR, *SEATS):
        got = f"{scene.text(viewer)} {scene.seen_by(viewer)!r} {scene.view(viewer)!r}"
        assert [name in got for name in names] == [viewer in (1, 2)] * len(names)


def test_no_element_of_a_table_names_a_card_that_its_viewer_cannot_see():
    def tables(first):
        scene = Scene(GAME, players=4)
        passed = list(GAME.at(scene.state).hand[SEATS[0]])[first : first + 3]
        scene.act(1, GAME.pass_on.message(passed))
        for seat in (None, *SEATS[1:]):
            if seat:
                scene.act(seat, GAME.pass_on.message(list(GAME.at(scene.state).hand[seat])[:3]))
            for viewer in (SPECTATOR, 3, 4):
                drawn = repr(GAME.layout(scene.view(viewer), viewer, dict.fromkeys(SEATS, "")))
                named = {card for card in CARDS if card.name in drawn}
                assert named == (hand_of(scene, viewer) if viewer else set())
                yield drawn, scene.seen_by(viewer), scene.text(viewer)

    assert list(tables(4)) == list(tables(9))


def test_suit_must_be_followed_and_the_highest_of_it_wins_and_leads():
    scene = ending("5♦ 3♣", "A♦ 2♦", "A♠ 4♣", "K♦ 9♥")
    play(scene, "5♦ A♦")
    assert playable(scene, 3) == "4♣ A♠"
    play(scene, "A♠")
    assert playable(scene, 4) == "K♦"
    assert scene.refusal(4, GAME.play.message(*cards("9♥"))) == "NOT_A_CHOICE"
    play(scene, "K♦")
    assert GAME.at(scene.state).waiting_for == [2]


def test_no_points_are_thrown_on_the_first_trick_unless_there_is_nothing_else():
    scene = ending("2♣ 3♣ 4♣", "Q♠ 5♥ 7♦", "2♥ 3♥ 4♥", "5♣ 6♣ 7♣")
    play(scene, "2♣")
    assert playable(scene, 2) == "7♦"
    play(scene, "7♦")
    assert playable(scene, 3) == "2♥ 3♥ 4♥"


def test_hearts_are_not_led_until_they_are_broken_or_all_that_is_left():
    hands = "A♣ 3♦ 9♥", "2♥ 3♥ 4♥", "3♣ 4♣ 5♣", "6♣ 7♣ 8♣"
    scene = ending(*hands)
    assert playable(scene, 1) == "A♣ 3♦"
    play(scene, "A♣ 2♥ 3♣ 6♣")
    assert playable(scene, 1) == "3♦ 9♥"
    assert playable(ending(hands[1], hands[0], *hands[2:]), 1) == "2♥ 3♥ 4♥"


def test_a_heart_costs_one_and_the_queen_thirteen():
    scene = ending("A♠", "Q♠", "2♥", "3♦", points=(0, 5, 7, 0), broken=True)
    play(scene, "A♠ Q♠ 2♥ 3♦")
    assert scores(scene) == [14, 5, 7, 0]
    table = GAME.at(scene.state)
    assert (table.round, table.hearts_broken, sum(table.points.values())) == (2, False, 0)


def test_shooting_the_moon_gives_everyone_else_the_points():
    scene = ending("A♥", "2♥", "3♦", "4♦", points=(24, 0, 0, 0))
    play(scene, "A♥ 2♥ 3♦ 4♦")
    assert scores(scene) == [0, 26, 26, 26]
    assert "Seat 1 shoots the moon!" in scene.text(3)


@pytest.mark.parametrize(("target", "is_over"), [(14, True), (15, False)])
def test_the_lowest_score_wins_when_one_reaches_the_target(target, is_over):
    scene = ending("A♠", "Q♠", "2♥", "3♦", points=(0, 5, 7, 0), target=target)
    assert GAME.appraise(scene.state) == {1: 0, 2: -5, 3: -7, 4: 0}
    play(scene, "A♠ Q♠ 2♥ 3♦")
    assert (scene.outcome is not None) == is_over
    if is_over:
        assert scene.ranks == {1: 4, 2: 2, 3: 3, 4: 1}


def worlds(state, viewer, count=30):
    for seed in range(count):
        GAME.resample_hidden(twin := clone(state), viewer, Chance.from_seed(seed))
        GAME.check_invariants(twin)
        yield twin


@pytest.mark.parametrize("seat", SEATS)
def test_a_seat_remembers_the_cards_that_it_passed_and_no_others(seat):
    scene = Scene(GAME, players=4)
    passed, taker = pass_first_three(scene), Seat(seat % 4 + 1)
    always = set.intersection(*(set(GAME.at(w).hand[taker]) for w in worlds(scene.state, seat)))
    shown = set(cards("2♣"))
    assert always - shown == set(passed[seat]) - shown


def test_a_seat_that_fails_to_follow_is_never_imagined_with_that_suit():
    scene = ending("A♣ 3♦ 9♥", "2♥ 3♥ 4♥", "3♣ 4♣ 5♣", "6♣ 7♣ 8♣")

    def imagined_suits():
        return {card.suit for w in worlds(scene.state, 1) for card in GAME.at(w).hand[SEATS[1]]}

    assert imagined_suits() == set(Suit)
    play(scene, "A♣ 2♥")
    assert imagined_suits() == set(Suit) - {Suit.CLUBS}


def test_an_imagined_world_depends_only_on_what_the_seat_knows():
    scene = Scene(GAME, players=4)
    for seat in SEATS[1:]:
        scene.act(seat, scene.legal(seat)[0])
    for _ in range(12):
        [twin] = worlds(scene.state, 1, 1)
        assert twin != scene.state
        assert list(worlds(twin, 1, 2)) == list(worlds(scene.state, 1, 2))
        [seat] = GAME.at(scene.state).waiting_for
        scene.act(seat, scene.legal(seat)[0])
