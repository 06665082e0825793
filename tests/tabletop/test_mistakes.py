"""An author's mistake is told with its line and its cure."""

import subprocess
import sys
import textwrap

import pytest

from tablefold.tabletop import RulesError
from tablefold.testing import Scene
from tests.tabletop.games import EXAMPLES

GAME = """\
from tablefold.tabletop import *

class Wrong(Tabletop):
    min_players = max_players = 2
    deck = Zone(CARDS)
    hand = SeatZone(Card, seen_by="owner")
    count, leader, die = Value(0), Value(Seat(0)), Dice()

    def setup(self):
        self.ask(self.seats[0], self.wait)

    @action()
    def wait(self, seat):
        self.ask(seat, self.wait)

"""
HERE = "  # here"


def mistake_in(members):
    source = GAME + textwrap.indent(members, "    ")
    scope = {}
    with pytest.raises(Exception) as raised:
        exec(compile(source, "wrong.py", "exec"), scope)
        Scene(scope["Wrong"](), players=2).legal(1)
    error = raised.value if isinstance(raised.value, RulesError) else raised.value.__cause__
    assert isinstance(error, RulesError)
    lines = source.splitlines()
    line = next((at for at, text in enumerate(lines, 1) if text.endswith(HERE)), 3)
    assert str(error).startswith(f"wrong.py:{line}: ")
    return str(error)


@pytest.mark.parametrize(
    ("members", "cure"),
    [
        ('pile = Zone(Card, seen_by="owner")  # here', "write SeatZone"),
        ('pile = Zone(Card, seen_by="all")  # here', '"nobody", "owner" or "everyone"'),
        ('pile = Zone(["a", "b"])  # here', 'such as CARDS or [Piece("Ace")]'),
        ("pile = Zone(int)  # here", "subclass of Piece"),
        ("pile = Zone(Token)  # here", "No zone starts with a Token"),
        ("pile = Zone(CARDS * 20)  # here", "1,000 pieces"),
        ('pile = Zone([Piece("A", text="1"), Piece("A")])  # here', "Rename one"),
        ("a = b = Value(0)  # here", "Declare each on its own line"),
        ("cards = Value([])  # here", "Keep pieces in a zone"),
        ("view = Value(0)  # here", "already has a `view`"),
        ("title = Value(0)  # here", "already has a `title`"),
        ("def start(self): ...  # here", "already has a `start`"),
        ("def _ask(self): ...  # here", "already has a `_ask`"),
        ("tablefold_hint = Value(0)  # here", "kept for later releases"),
        ("def _tablefold_hint(self): ...  # here", "kept for later releases"),
        ("seats = 3", "already has a `seats`"),
        ("a = Score()\nb = Score()  # here", "Make the other a SeatValue"),
        ('goal = Option("Goal.", 5)  # here', "a min and a max"),
        ('players = Option("How many.", True)  # here', "a setting of every match"),
        ('n = Option("N.", 1, min=1, max=2)\ncup = SeatDice(n)  # here', "option in `setup`"),
        ('n = Option("N.", 1, min=1, max=2)\nlives = Score(n)  # here', "option in `setup`"),
        ('@action(wording="{seat} goes")  # here\ndef go(self, seat): ...', "Start with the verb"),
        ('@action(wording="go {}")  # here\ndef go(self, seat): ...', "name each step"),
        ("dice = Dice(0)  # here", "1 to 100 dice"),
        ('board = Grid([Token("X")], columns=27, rows=1)  # here', "1 to 26 columns"),
        ("@action  # here\ndef go(self, seat): ...", "needs brackets"),
        ("@action()  # here\ndef go(self, seat, card): ...", "go must take (self, seat)"),
        (
            "@action(hand)  # here\ndef go(self, seat, card): ...",
            "a method that takes (self, seat)",
        ),
        ("@action()  # here\ndef go(self, seat): yield", "call `self.ask` and return"),
        ("history = []", "shared by every match"),
        ("max_players = 1", "min_players, max_players = 2, 4"),
        ('id = "My Game"', 'id = "go-fish"'),
    ],
)
def test_in_a_declaration(members, cure):
    assert cure in mistake_in(members)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("self.turn = 1", "`turn = Value(0)`"),
        ("self.deck = []", "Change what is in it"),
        ('self.count = "one"', "give it another int"),
        ("self.leader = 0", "Nobody is `Seat(0)`"),
        ("self.die.turn_to(7)", "faces from 1 to 6"),
        ("self.hand[0]", "They are 1 to 2"),
        ("self.hand[1].top", "is empty"),
        ("self.hand[1].move(CARDS[0], to=self.deck)", "hand 1 doesn't have 2♣"),
        ("self.deck.move([CARDS[0]], to=self.hand[1])", "write `*pieces`"),
        ("self.deck.move(CARDS[0], to=self.hand)", "self.hand[seat]"),
        ("self.deck.show_lacking(CARDS[:1])", "Say only what is true"),
        ("self.hand[1].shuffle()", "self.chance.choice"),
        ("self.ask(1, self.setup)", "methods that have `@action`"),
        ("self.after(1, self.setup)", "a method that has `@timer`"),
        ('self.end("Over.", winners=Seat(1))', "winners=[seat]"),
        ('Card.named("QS")', "♣, ♦, ♥ or ♠"),
        ("several(CARDS, 5)", "one piece at a time"),
    ],
)
def test_in_a_rule(line, cure):
    assert cure in mistake_in(f"def setup(self):\n    {line}{HERE}")


@pytest.mark.parametrize(
    ("choices", "cure"),
    [
        ("return []", "has nothing to choose"),
        ("return {1, 2}", "with a fixed order"),
        ("return [None]", "can't be chosen"),
        ("return list(range(20_001))", "Ask in two steps"),
        ("return range(2**40)", "up to 9 digits"),
        (f"self.count += 1{HERE}", "may only look at the table"),
    ],
)
def test_in_an_actions_choices(choices, cure):
    assert cure in mistake_in(
        f"def choices(self, seat):\n    {choices}\n"
        f"@action(choices){HERE}\ndef go(self, seat, choice): ...\n"
        "def setup(self):\n    self.ask(1, self.go)"
    )


def test_rules_that_leave_play_waiting_for_nothing():
    assert "call `self.ask`, `self.after` or `self.end`" in mistake_in("def setup(self): ...")


def test_mypy_finds_mistakes_in_a_game(pytestconfig, tmp_path):
    wrongs = {
        "def play(self, seat: Seat, card: Card)": "def play(self, seat: Seat, card: Suit)",
        "self.round += 1": 'self.round = "two"',
        "self.points.reset()": "self.pionts.reset()",
        "self.hand[leader].show(TWO_OF_CLUBS)": 'self.hand[leader].show("2♣")',
        "self.ask(winner, self.play)": "self.ask(winner, self.take_trick)",
        "if self.hand[winner]:": "if self.hand[4]:",
    }
    source = (EXAMPLES / "hearts.py").read_text(encoding="utf-8")
    for right, wrong in wrongs.items():
        source = source.replace(right, wrong)
    (file := tmp_path / "wrong.py").write_text(source, encoding="utf-8")
    said = subprocess.run(
        [sys.executable, "-m", "mypy", file],
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    ).stdout
    for wrong in wrongs.values():
        # An action's type is checked at its decorator.
        line = source.partition(wrong)[0].count("\n") + (not wrong.startswith("def "))
        assert f"wrong.py:{line}: error" in said, said
