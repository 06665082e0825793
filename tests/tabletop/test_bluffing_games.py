"""Liar's Dice and Go Fish: elimination, hidden dice, choices in steps, and deals that can't be."""

from collections import Counter

import pytest

from tablefold import tabletop as tt
from tablefold.bots import RandomBot
from tablefold.engine import Chance
from tablefold.engine.layout import Choice
from tablefold.search import SearchBot, Simulator, dropped
from tablefold.search.headless import play
from tablefold.tabletop import Seat
from tablefold.testing import CheckFailed, Scene, check_game
from tests.tabletop.games import Market, Snap, TicTacToe
from tests.tabletop.go_fish import GoFish
from tests.tabletop.liars_dice import LiarsDice
from tests.tabletop.test_library import ANN, BO, CY, JADE, RUBY, market

LIARS = LiarsDice()


@pytest.mark.parametrize(("game", "options"), [(LiarsDice, {"dice_each": 2}), (GoFish, {})])
def test_it_keeps_every_law(game, options):
    report = check_game(game(), players=3, seeds=[1, 4], thoroughness=0.02, **options)
    assert report.warnings == [] and report.examined


def caught_lying(players):
    """Ann has bid on her last die, and Bo has challenged."""
    scene = Scene(LIARS, players=players, dice_each=1)
    with scene.given() as state:
        for cup in LIARS.at(state).cup.values():
            cup.turn_to(3)
    scene.act(1, LIARS.bid.message((2, "fours")))
    assert scene.text(2) == "Seat 1 bids 2 fours."
    scene.act(2, LIARS.challenge.message())
    assert "Seat 1 shows 3. Seat 2 shows 3." in scene.text(2)
    return scene


def test_the_game_ends_when_elimination_leaves_one_player():
    scene = caught_lying(2)
    scene.wait(4)
    assert (scene.outcome.reason, scene.ranks) == ("LAST_PLAYER", {1: 2, 2: 1})
    assert scene.scores == {1: 0, 2: 1}
    assert scene.text(1) == (
        "Seat 2 rolls 1 die. Seat 1 is out. Only one player is left. Seat 2 wins."
    )


@pytest.mark.parametrize("resigns_first", [True, False])
def test_or_when_one_is_out_and_another_has_resigned(resigns_first):
    scene = caught_lying(3)
    for step in sorted([0, 1], reverse=resigns_first):
        assert scene.outcome is None
        scene.resign(3) if step else scene.wait(4)
    assert scene.ranks == {1: 2, 2: 1, 3: 3}


def test_or_when_nobody_is_left():
    class Doomed(TicTacToe):
        def setup(self):
            for seat in self.seats:
                self.eliminate(seat)
            self.ask(self.left_of(ANN), self.mark)

    assert Scene(Doomed(), players=2).outcome.text == "No player is left."


def test_a_timer_is_not_said_to_be_late():
    class Still(Snap):
        @tt.timer
        def turn_a_card(self):
            self.after(9, self.turn_a_card)

    scene = Scene(Still(), players=2)
    scene.wait(2)
    assert scene.text(1) == "Time passes."


def test_each_cup_is_one_row_of_dice_with_its_owners_name():
    table = LIARS.layout(Scene(LIARS, players=2).view(1), 1, {1: "Ann", 2: "Bo"})
    middle, other = table.children[-1].children
    assert [cup.face.title for cup in (*middle.children, other)] == ["Ann's cup", "Bo's cup"]
    assert [(die.face.kind, die.face.value) for die in other.children] == [("die", 0)] * 5


def test_a_wording_labels_a_choice_and_its_steps():
    view, bid = Scene(LIARS, players=2).view(1), LIARS.bid.message((3, "fours"))
    assert LIARS.describe_action(bid, view) == "Bid 3 fours"
    assert LIARS.picks(bid, view, 1) == [Choice("Quantity 3"), Choice("Fours")]
    scene = Scene(GoFish(), players=2)
    scene.act(1, request := scene.legal(1)[0])
    assert scene.text(2).startswith(f"Seat 1 asks Seat 2 for {request.choices[1]}. ")


def test_a_wording_names_a_hidden_piece_only_to_those_who_see_it():
    class Worded(Market):
        give = tt.action(Market.gifts, wording="slip {gem} to {friend}")(Market.give.rule)
        sell = tt.action(Market.lots, wording="put {gems} on sale")(Market.sell.rule)

    game, scene = market(Worded)
    scene.act(1, game.give.message((RUBY, BO)))
    assert [scene.text(viewer) for viewer in (ANN, BO, CY)] == [
        f"Seat 1 slips {what} to Seat 2." for what in ("Ruby", "Ruby", "1 card")
    ]
    scene.act(2, game.sell.message([RUBY, JADE]))
    assert scene.text(CY).startswith("Seat 2 puts Ruby and Jade on sale. Score")
    scene.act(3, game.sell.message([]))
    assert scene.text(ANN).startswith("Seat 3 puts nothing on sale.")


class Boastful(LiarsDice):
    def setup(self):
        for seat in self.seats:
            self.say(f"{seat} rolled {self.cup[seat].roll()}.")
        self.ask(ANN, self.bid)


class Clumsy(Market):
    @tt.action(Market.victims)
    def rob(self, seat, other):
        gem = self.chance.choice(self.purse[other])
        self.purse[other].move(gem, to=self.purse[seat])
        self.say(f"It was {gem}.")
        self.turn(self.left_of(seat))


@pytest.mark.parametrize("game", [Boastful, Clumsy])
def test_the_checker_finds_a_secret_roll_or_pick_that_is_announced_and_names_the_cure(game):
    with pytest.raises(CheckFailed, match=r"(?s)fact-leak.*another secret roll.*`show` the pieces"):
        check_game(game(), players=3, seeds=[4, 6, 8], thoroughness=1)


def test_search_drops_a_world_in_which_the_rules_fail_and_says_so_once(caplog, monkeypatch):
    monkeypatch.setattr(dropped, "_warned_of", set())
    assert play(GoFish(), [SearchBot(steps=50), RandomBot()], 4).table.outcome is not None
    assert "drops each playout of go-fish" in caplog.text
    assert ["has nothing to choose" in str(each.exc_info[1]) for each in caplog.records] == [True]


def test_a_game_can_rule_out_deals():
    class Strict(GoFish):
        def is_possible(self):
            return most_of_a_rank(self) < 4

    def most_of_a_rank(table):
        return max(Counter(card.rank for card in table.hand[Seat(2)]).values())

    def imagined(game):
        state = Simulator(game).state
        game.at(state).pond.deal(20, to=game.at(state).hand[BO])
        for seed in range(10):
            game.resample_hidden(state, 1, Chance.from_seed(seed))
            yield most_of_a_rank(game.at(state))

    assert (max(imagined(GoFish())), max(imagined(Strict()))) == (4, 3)
