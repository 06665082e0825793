"""What the library derives from a game's declarations."""

import pytest

from tablefold import tabletop as tt
from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import ALL, SPECTATOR, Chance, OptionError, Ranged
from tablefold.engine.layout import Choice, any_order
from tablefold.engine.referee.folded import clone
from tablefold.tabletop import Seat, Square, Token
from tablefold.testing import CheckFailed, Scene, check_game
from tests.tabletop.games import EXAMPLES, GEMS, Guess, Hearts, Market, Pig, Snap, TicTacToe, cards

ANN, BO, CY = Seat(1), Seat(2), Seat(3)
RUBY, JADE = GEMS[0], GEMS[-1]


@pytest.mark.parametrize(("name", "most"), [("tic_tac_toe", 40), ("hearts", 130)])
def test_the_examples_are_short(name, most):
    lines = (EXAMPLES / f"{name}.py").read_text(encoding="utf-8").splitlines()
    assert sum(1 for line in lines if line.strip()) <= most


@pytest.mark.parametrize("game", [TicTacToe, Hearts, Snap, Pig, Guess, Market])
def test_it_keeps_every_law(game):
    options = {"target": 1} if game is Hearts else {}
    report = check_game(game(), players=game.max_players, matches=3, thoroughness=0.02, **options)
    assert report.warnings == []
    assert report.resignations and report.examined


def test_the_checker_finds_a_secret_that_the_rules_give_away():
    class Careless(Market):
        def turn(self, seat):
            self.say(f"Next comes {self.deck.top}.", reveals=self.is_meant)
            super().turn(seat)

        is_meant = False

    with pytest.raises(CheckFailed, match="fact-leak"):
        check_game(Careless(), players=2, matches=1)
    Careless.is_meant = True
    assert check_game(Careless(), players=2, matches=1).facts["Said"]


def test_three_in_a_row_wins():
    game = TicTacToe()
    scene = Scene(game, players=2)
    for turn, square in enumerate([(1, 1), (1, 2), (3, 3), (1, 3)]):
        scene.act(turn % 2 + 1, game.mark.message(Square(*square)))
    assert scene.refusal(1, game.mark.message(Square(1, 2))) == "NOT_A_CHOICE"
    assert scene.refusal(2, game.mark.message(Square(2, 2))) == "NOT_ASKED"
    scene.act(1, pb.Act(action="mark", choices=["b2"]))
    assert scene.text(2) == "Seat 1 marks b2. Three in a row. Seat 1 wins."
    assert (scene.outcome.reason, scene.ranks) == ("THREE_IN_A_ROW", {1: 1, 2: 2})


def test_a_grid_knows_its_edges_and_lines():
    game = TicTacToe()
    board = game.at(Scene(game, players=2).state).board
    assert sorted(map(str, board.neighbors(Square(1, 1)))) == ["a2", "b1"]
    assert len(board.neighbors(Square(2, 2), diagonal=True)) == 8
    board[Square(1, 3)] = board[Square(2, 2)] = Token("X", color="red")
    assert [board.longest_line(Square(n, 4 - n)) for n in (1, 2, 3)] == [2, 2, 0]
    board[Square(2, 2)] = None
    assert len(board.empty) == 8 and Square(4, 1) not in board


def at_a_match():
    game = Snap()
    scene = Scene(game, players=3, interval=1000)
    with scene.given() as state:
        deck = game.at(state).deck
        deck.move(*cards("2♦ 9♠ 9♥"), to=deck)
    scene.wait(1)
    assert scene.legal(1) == []
    scene.wait(1)
    return game, scene


def test_the_first_to_snap_takes_the_pile_and_the_next_loses_the_race():
    game, scene = at_a_match()
    seen = scene.seq
    assert type(game.snap.message()) in game.contested
    scene.act(2, game.snap.message())
    scene.lose_race(3, game.snap.message(), seen=seen)
    assert list(game.at(scene.state).score.values()) == [0, 2, 0]
    assert scene.refusal(1, game.snap.message()) == "NOT_ASKED"


def test_an_offer_lapses_when_the_timer_runs_out():
    game, scene = at_a_match()
    assert scene.legal(1) == [game.snap.message()]
    scene.wait(1)
    assert scene.refusal(1, game.snap.message()) == "NOT_ASKED"
    with scene.given() as state:
        game.at(state).cancel(game.turn_a_card)
    assert game.prompts(scene.state) == []


def test_dice_and_options_of_each_kind():
    game = Pig()
    scene = Scene(game, players=2, goal=10, doubled=True, bust="BUST_ON_SIX", turn_seconds=5)
    scene.load_dice(6, 1, 4)
    scene.act(1, game.roll.message())
    scene.act(2, game.roll.message())
    assert scene.text(1) == "Seat 2 rolls. Die: 1. At stake: 2."
    scene.act(2, game.roll.message())
    scene.wait(5)
    assert (scene.outcome.reason, scene.scores) == ("REACHES_THE_GOAL", {1: 0, 2: 10})
    with pytest.raises(OptionError, match="goal must be from 1 to 100"):
        Scene(game, players=2, goal=0)


def test_some_dice_can_be_kept():
    game = Guess()
    cup = game.at(Scene(game, players=2).state).cup[ANN]
    kept = cup[1]
    assert cup.roll(5, keep=[kept]) == sum(cup)
    assert (len(cup), cup[0]) == (5, kept)


def test_a_sealed_number_and_hidden_dice_come_out_together():
    game = Guess()
    scene = Scene(game, players=3)
    assert scene.legal(1) == [Ranged(game.guess.message(number=0), "number", 0, 36)]
    assert [all(dice.faces) for dice in scene.view(2).dice] == [False, True, False]
    assert scene.refusal(1, game.guess.message(number=37)) == "NOT_A_CHOICE"
    scene.act(1, game.guess.message(number=0))
    assert scene.seen_by(2) == [pb.Sealed(seat=1, action="guess")]
    assert [list(scene.view(v).questions[0].answer) for v in (1, 2, ALL)] == [["0"], [], ["0"]]
    total = sum(sum(cup) for cup in game.at(scene.state).cup.values())
    scene.act(2, game.guess.message(number=total))
    scene.act(3, game.guess.message(number=total))
    assert scene.text(SPECTATOR).startswith("Seat 3 chooses in secret. Seat 1 guesses 0. Seat 2")
    table = game.at(scene.state)
    assert table.seats == table.waiting_for == [BO, CY] and game.is_eliminated(scene.state, 1)
    assert [table.left_of(seat, way) for seat in (ANN, CY) for way in (1, -1)] == [BO, CY, BO, BO]
    scene.act(2, game.guess.message(number=0))
    scene.act(3, game.guess.message(number=sum(map(sum, table.cup.values()))))
    assert scene.ranks == {1: 3, 2: 2, 3: 1}


def test_a_seat_that_resigns_takes_its_defaults_and_ranks_last():
    game = Market()
    scene = Scene(game, players=3)
    scene.resign(2)
    assert [fact.seat for fact in scene.act(1, game.draw.message()).of(pb.Acted)] == [1, 2]
    scene.resign(3)
    assert (scene.outcome.reason, scene.ranks) == ("LAST_PLAYER", {1: 1, 2: 2, 3: 2})


def test_a_game_that_nobody_plays_ends():
    scene = Scene(Hearts(), players=4, target=500, turn_seconds=1)
    scene.wait(1000)
    assert scene.outcome.reason == "IDLE"


def market(kind=Market):
    """Ann has a ruby and two jades, and the others a jade and a ruby each."""
    game = kind()
    scene = Scene(game, players=3)
    with scene.given() as state:
        table = game.at(state)
        for purse in table.purse.values():
            purse.move_all(to=table.bag)
        for purse in table.purse.values():
            table.bag.move(RUBY, JADE, to=purse)
        table.bag.move(JADE, to=table.purse[ANN])
    return game, scene


def test_a_piece_that_is_chosen_and_moved_face_down_stays_secret():
    game, scene = market()
    scene.act(1, game.bury.message(RUBY))
    assert [scene.text(viewer) for viewer in (1, 2)] == [
        "Seat 1 buries Ruby.",
        "Seat 1 buries 1 card.",
    ]
    assert game.at(scene.state).bag[0] == RUBY
    scene.act(2, game.give.message((RUBY, CY)))
    assert [scene.text(viewer) for viewer in (3, 1)] == [
        "Seat 2 gives Ruby to Seat 3.",
        "Seat 2 gives 1 card to Seat 3.",
    ]
    assert "Ruby" not in repr(
        [scene.seen_by(1), game.layout(scene.view(1), 1, dict.fromkeys(range(4), ""))]
    )


def test_what_was_shown_is_remembered_until_a_piece_leaves_unseen():
    def imagined_purses():
        purses = set()
        for seed in range(30):
            game.resample_hidden(twin := clone(scene.state), 1, Chance.from_seed(seed))
            game.check_invariants(twin)
            assert all(isinstance(gem, type(RUBY)) for gem in game.at(twin).bag)
            purses.add(tuple(game.at(twin).purse[BO]))
        return purses

    game, scene = market()
    assert len(imagined_purses()) > 1
    scene.act(1, game.spy_on.message(BO))
    assert "Ruby" in scene.text(1) and "Ruby" not in scene.text(3)
    assert imagined_purses() == {(RUBY, JADE)}
    scene.act(2, game.bury.message(RUBY))
    assert imagined_purses() == {(RUBY,), (JADE,)}


def test_a_seat_that_is_asked_is_imagined_with_something_to_choose():
    class Picky(Market):
        def gems(self, seat):
            return [gem for gem in self.purse[seat] if gem == RUBY]

        @tt.action(gems)
        def flaunt(self, seat, gem): ...

    game, state = Picky(), market()[1].state
    game.at(state).ask(BO, game.flaunt)
    for seed in range(20):
        game.resample_hidden(state, 1, Chance.from_seed(seed))
        assert RUBY in game.at(state).purse[BO]


def test_sets_with_copies_are_listed_once_and_picked_in_any_order():
    game, scene = market()
    sales = [action for action in scene.legal(1) if action.action == "sell"]
    assert [" ".join(each.several) for each in sales] == [
        "",
        "Ruby",
        "Jade",
        "Ruby Jade",
        "Jade Jade",
        "Ruby Jade Jade",
    ]
    button, view = Choice("Sell"), scene.view(1)
    assert game.picks(sales[0], view, 1) == [button, any_order([]), button]
    assert game.picks(sales[3], view, 1) == [button, any_order(["pick Ruby", "pick Jade"]), button]
    gift = game.give.message((JADE, BO))
    assert game.picks(gift, view, 1) == [Choice("Give"), "pick Jade", "pick Seat 2"]
    scene.act(1, game.sell.message([JADE, RUBY]))
    assert scene.text(2) == "Seat 1 sells Ruby and Jade. Score: 4 for Seat 1. Last seller: Seat 1."
    assert list(tt.several("ab", 0, 5)) == [[], ["a"], ["b"], ["a", "b"]]


def test_names_stand_for_seats_and_stay_text():
    said = [pb.Said(text=f"{ANN} beats {BO}, not Seat 9.")]
    names = {1: "Seat 2", 2: r"\1{x}"}
    assert list(Pig().describe(said, names)) == [r"Seat 2 beats \1{x}, not Seat 9."]


def test_the_class_gives_the_name_and_the_rules():
    class OldMaid(Pig):
        """Ask for
        cards.

        Then fish.
        """

    assert (OldMaid.id, OldMaid.title) == ("old-maid", "Old Maid")
    assert OldMaid.summary == "Ask for cards."
    assert OldMaid.rules == "Ask for cards.\n\nThen fish."


@pytest.mark.parametrize("order", [1, -1])
def test_hidden_pieces_of_several_kinds_are_counted_in_one_word(order):
    class Mixed(tt.Tabletop):
        min_players = max_players = 1
        bag = tt.Zone([Token("X"), tt.Piece("Map")][::order])
        box = tt.Zone(tt.Piece)

        def setup(self):
            self.bag.move_all(to=self.box)
            self.ask(self.seats, self.rest)

        @tt.action()
        def rest(self, seat):
            self.end("Done.")

    assert "The box gets 2 cards from the bag." in Scene(Mixed()).text(1)
