from tablefold import tabletop as tt
from tablefold.tabletop import Seat

FACES = ["ones", "twos", "threes", "fours", "fives", "sixes"]


class LiarsDice(tt.Tabletop):
    """Bid on the dice under everyone's cups, or call the last bid a lie. The last with dice wins.

    A bid is a quantity and a face: "there are at least three 4s". Raise the quantity, or keep it
    and raise the face. On a challenge all cups are lifted, and whoever was wrong loses a die and
    opens the next round.

    With wild ones, a 1 counts as any face. Nobody may open on ones. To switch to ones, halve the
    quantity, rounding up. To switch back, double it and add one.
    """

    title = "Liar's Dice"
    min_players, max_players = 2, 6
    dice_each = tt.Option("How many dice each player starts with.", 5, min=1, max=6)
    wild_ones = tt.Option("Whether ones count as any face.", True)

    cup = tt.SeatDice(5, seen_by="owner")
    bid_to_beat = tt.Value("", logged=False)
    _quantity = tt.Value(0)
    _face = tt.Value(0)
    _bidder = tt.Value(Seat(0))
    _loser = tt.Value(Seat(0))

    def setup(self) -> None:
        for seat in self.seats:
            self.cup[seat].roll(self.dice_each)
        self.ask(self.seats[0], self.bid)

    def height(self, quantity: int, face: int) -> tuple[int, int]:
        return (2 * quantity, 7) if self.wild_ones and face == 1 else (quantity, face)

    def raises(self, seat: Seat) -> list[tuple[int, str]]:
        total = sum(len(self.cup[each]) for each in self.seats)
        lowest = 2 if self.wild_ones and not self._bidder else 1
        last = self.height(self._quantity, self._face)
        return [
            (quantity, FACES[face - 1])
            for quantity in range(1, total + 1)
            for face in range(lowest, 7)
            if self.height(quantity, face) > last
        ]

    @tt.action(raises, wording="bid {quantity} {face}")
    def bid(self, seat: Seat, bid: tuple[int, str]) -> None:
        quantity, face = bid
        self._quantity, self._face, self._bidder = quantity, FACES.index(face) + 1, seat
        self.bid_to_beat = f"{quantity} {face}, by {seat}"
        self.ask(self.left_of(seat), self.challenge, self.bid)

    @tt.action(prompt="challenge")
    def challenge(self, seat: Seat) -> None:
        counted = {self._face, 1} if self.wild_ones else {self._face}
        self.cup.show()
        found = sum(die in counted for each in self.seats for die in self.cup[each])
        self._loser = seat if found >= self._quantity else self._bidder
        self.say(f"The count of {FACES[self._face - 1]} is {found}. {self._loser} loses a die.")
        self.after(4, self.next_round)

    @tt.timer
    def next_round(self) -> None:
        loser = self._loser
        self._quantity, self._face, self._bidder, self.bid_to_beat = 0, 0, Seat(0), ""
        for seat in self.seats:
            self.cup[seat].roll(len(self.cup[seat]) - (seat == loser))
        if not self.cup[loser]:
            self.eliminate(loser)
        self.ask(loser if loser in self.seats else self.left_of(loser), self.bid)
