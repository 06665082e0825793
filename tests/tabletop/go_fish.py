"""It counts on no hand having four of a kind, which a bot may imagine all the same."""

from tablefold import tabletop as tt
from tablefold.tabletop import CARDS, Card, Seat

RANKS = "twos threes fours fives sixes sevens eights nines tens jacks queens kings aces".split()  # noqa: SIM905


class GoFish(tt.Tabletop):
    """Ask another player for a rank that you hold, and collect books of four.

    If they have any, they hand them all over and you ask again. If not, draw a card, and go again
    only if it is the rank that you asked for. With no cards, draw one. The most books wins.
    """

    min_players, max_players = 2, 5

    pond = tt.Zone(sorted(CARDS, key=lambda card: card.rank))
    hand = tt.SeatZone(Card, seen_by="owner")
    books = tt.SeatZone(Card, seen_by="everyone")
    score = tt.Score()

    def setup(self) -> None:
        self.pond.shuffle()
        self.pond.deal(7 if len(self.seats) < 4 else 5, to=self.hand)
        for seat in self.seats:
            self.lay_books(seat)
        self.turn(self.seats[0])

    def lay_books(self, seat: Seat) -> None:
        for rank in range(2, 15):
            cards = [card for card in self.hand[seat] if card.rank == rank]
            if len(cards) == 4:
                self.hand[seat].move(*cards, to=self.books[seat])
                self.score[seat] += 1

    def turn(self, seat: Seat) -> None:
        if sum(self.score.values()) == 13:
            self.end("All the books are made.")
            return
        for each in self.seats:
            if not self.hand[each]:
                self.pond.deal(1, to=self.hand[each])
        while not self.hand[seat]:
            seat = self.left_of(seat)
        self.ask(seat, self.request)

    def requests(self, seat: Seat) -> list[tuple[Seat, str]]:
        ranks = [RANKS[rank - 2] for rank in sorted({card.rank for card in self.hand[seat]})]
        return [
            (each, rank)
            for each in self.seats
            if each != seat and self.hand[each]
            for rank in ranks
        ]

    @tt.action(requests, prompt="ask a player for a rank", wording="ask {player} for {rank}")
    def request(self, seat: Seat, choice: tuple[Seat, str]) -> None:
        other, rank = choice[0], RANKS.index(choice[1]) + 2
        cards = [card for card in self.hand[other] if card.rank == rank]
        again = bool(cards)
        if cards:
            self.hand[other].show(*cards)
            self.hand[other].move(*cards, to=self.hand[seat])
        else:
            self.hand[other].show_lacking(card for card in CARDS if card.rank == rank)
            self.say(f"{other} says: go fish!")
            if self.pond:
                again = self.pond.top.rank == rank
                if again:
                    self.pond.show(self.pond.top)
                self.pond.deal(1, to=self.hand[seat])
        self.lay_books(seat)
        self.turn(seat if again else self.left_of(seat))
