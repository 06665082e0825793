"""A game that uses every fact of tabletop.proto. Recorded matches need it, so never edit it."""

from tablefold import tabletop as tt
from tablefold.tabletop import CARDS, Card, Seat, Square

MARK = tt.Token("X", color="red")


class Medley(tt.Tabletop):
    """Discard two cards in secret, race for a point, and mark a square."""

    min_players = max_players = 3

    deck = tt.Zone(CARDS[:12])
    hand = tt.SeatZone(Card, seen_by="owner")
    pile = tt.Zone(Card, seen_by="everyone")
    cup = tt.SeatDice(2, seen_by="owner")
    board = tt.Grid([MARK], columns=2, rows=2)
    mood = tt.Value("calm")
    score = tt.Score()

    def setup(self) -> None:
        self.deck.shuffle()
        self.deck.deal(3, to=self.hand)
        self.ask(self.seats, self.discard)

    def two_cards(self, seat: Seat) -> list[list[Card]]:
        return list(tt.several(self.hand[seat], 2))

    @tt.sealed(two_cards)
    def discard(self, chosen: dict[Seat, list[Card]]) -> None:
        for seat, cards in chosen.items():
            self.hand[seat].move(*cards, to=self.pile, under=True)
            self.hand[seat].show_lacking(cards)
            self.cup[seat].roll()
        self.after(0.01, self.go)

    @tt.timer
    def go(self) -> None:
        self.mood = "tense"
        self.say("Go!")
        self.after(3600, self.go)
        self.ask(self.seats, self.grab)

    @tt.race()
    def grab(self, seat: Seat) -> None:
        self.cancel(self.go)
        self.cup.show()
        self.score[seat] += sum(self.cup[seat])
        self.hand[seat].show(self.hand[seat].top)
        self.eliminate(self.left_of(seat))
        self.ask(seat, self.mark)

    def empty_squares(self, seat: Seat) -> list[Square]:
        return self.board.empty

    @tt.action(empty_squares)
    def mark(self, seat: Seat, square: Square) -> None:
        self.board[square] = MARK
        self.end("A square is marked.", winners=[seat])
