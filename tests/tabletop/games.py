"""The guide's examples, and small games for the parts of the library that those don't use."""

from enum import StrEnum
from pathlib import Path
from runpy import run_path

from tablefold import tabletop as tt
from tablefold.tabletop import CARDS, Card, Piece, Seat

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
TicTacToe = run_path(EXAMPLES / "tic_tac_toe.py")["TicTacToe"]
Hearts = run_path(EXAMPLES / "hearts.py")["Hearts"]
Snap = run_path(EXAMPLES / "snap.py")["Snap"]


def cards(names):
    return [Card.named(name) for name in names.split()]


class Bust(StrEnum):
    ON_ONE = "one"
    ON_SIX = "six"


class Pig(tt.Tabletop):
    """Roll as often as you dare."""

    min_players, max_players = 1, 3
    goal = tt.Option("The score that wins.", 20, min=1, max=100)
    bust = tt.Option("What loses a turn's points.", Bust.ON_ONE)
    doubled = tt.Option("Whether points count twice.", False)
    die = tt.Dice()
    at_stake = tt.Value(0)
    score = tt.Score()

    def setup(self):
        self.ask(self.seats[0], self.roll)

    @tt.action()
    def roll(self, seat):
        rolled = self.die.roll()
        if rolled == (1 if self.bust is Bust.ON_ONE else 6):
            self.next_turn(seat)
        else:
            self.at_stake += rolled * (2 if self.doubled else 1)
            self.ask(seat, self.hold, self.roll)

    @tt.action()
    def hold(self, seat):
        self.score[seat] += self.at_stake
        if self.score[seat] >= self.goal:
            self.end(f"{seat} reaches the goal.")
        self.next_turn(seat)

    def next_turn(self, seat):
        self.at_stake = 0
        self.ask(self.left_of(seat), self.roll)


class Guess(tt.Tabletop):
    """All guess the total of the hidden dice in secret, and whoever is furthest off is out."""

    min_players, max_players = 2, 4
    cup = tt.SeatDice(2)

    def setup(self):
        for seat in self.seats:
            self.cup[seat].roll()
        self.ask(self.seats, self.guess)

    def totals(self, seat):
        return range(12 * len(self.seats) + 1)

    @tt.sealed(totals)
    def guess(self, chosen):
        self.cup.show()
        total = sum(map(sum, self.cup.values()))
        self.eliminate(max(chosen, key=lambda seat: abs(chosen[seat] - total)))
        self.setup()


class Gem(Piece, frozen=True):
    worth: int


GEMS = [Gem("Ruby", 3, text="Worth 3.", color="red")] * 3 + [Gem("Jade", 1, color="green")] * 6


class Market(tt.Tabletop):
    """Bury, give, spy on, steal and sell gems, beside a deck that never mixes with them."""

    min_players, max_players = 2, 3
    deck = tt.Zone(CARDS[:6])
    luck = tt.SeatZone(Card, seen_by="owner")
    bag = tt.Zone(GEMS)
    sold = tt.Zone(Gem, seen_by="everyone")
    purse = tt.SeatZone(Gem, seen_by="owner")
    last_seller = tt.Value(Seat(0))
    _turns = tt.Value(0)
    score = tt.Score()

    def setup(self):
        self.deck.shuffle()
        self.deck.deal(1, to=self.luck)
        self.bag.shuffle()
        self.bag.deal(2, to=self.purse)
        self.turn(self.seats[0])

    def turn(self, seat):
        self._turns += 1
        if self._turns > 12:
            self.end("The market closes.")
        self.ask(seat, self.draw, self.bury, self.give, self.sell, self.spy_on, self.rob)

    def gems(self, seat):
        return self.purse[seat]

    def gifts(self, seat):
        return [(gem, other) for gem in self.purse[seat] for other in self.seats if other != seat]

    def lots(self, seat):
        return tt.several(self.purse[seat], 0, 3)

    def victims(self, seat):
        return [other for other in self.seats if other != seat and self.purse[other]]

    @tt.action()
    def draw(self, seat):
        self.bag.deal(1, to=self.purse[seat])
        self.turn(self.left_of(seat))

    @tt.action(gems)
    def bury(self, seat, gem):
        self.purse[seat].move(gem, to=self.bag, under=True)
        self.turn(self.left_of(seat))

    @tt.action(gifts)
    def give(self, seat, gift):
        gem, other = gift
        self.purse[seat].move(gem, to=self.purse[other])
        self.turn(self.left_of(seat))

    @tt.action(lots)
    def sell(self, seat, gems):
        self.purse[seat].move(*gems, to=self.sold)
        self.score[seat] += sum(gem.worth for gem in gems)
        self.last_seller = seat
        self.turn(self.left_of(seat))

    @tt.action(victims)
    def spy_on(self, seat, other):
        self.purse[other].show(*self.purse[other], to=seat)
        self.turn(self.left_of(seat))

    @tt.action(victims)
    def rob(self, seat, other):
        self.purse[other].move(self.chance.choice(self.purse[other]), to=self.purse[seat])
        self.turn(self.left_of(seat))
