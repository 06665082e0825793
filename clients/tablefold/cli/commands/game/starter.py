from tablefold import tabletop as tt
from tablefold.tabletop import CARDS, Card, Seat


class Starter(tt.Tabletop):
    """In turn, play a card and draw one. Beat the last card played to score a point.

    Aces are high. The first to reach the target wins, or when the deck is empty, the highest score.
    """

    min_players, max_players = 2, 4
    target = tt.Option("The score that wins.", 5, min=1, max=20)

    deck = tt.Zone(CARDS)
    hand = tt.SeatZone(Card, seen_by="owner")
    pile = tt.Zone(Card, seen_by="everyone", stacked=True)
    score = tt.Score()

    def setup(self) -> None:
        self.deck.shuffle()
        self.deck.deal(3, to=self.hand)
        self.deck.deal(1, to=self.pile)
        self.ask(self.seats[0], self.play)

    def playable(self, seat: Seat) -> list[Card]:
        return list(self.hand[seat])

    @tt.action(playable, prompt="play a card")
    def play(self, seat: Seat, card: Card) -> None:
        last = self.pile.top
        self.hand[seat].move(card, to=self.pile)
        if card.rank > last.rank:
            self.score[seat] += 1
        if self.score[seat] == self.target:
            self.end("The target is reached.")
        elif not self.deck:
            self.end("The deck is empty.")
        else:
            self.deck.deal(1, to=self.hand[seat])
            self.ask(self.left_of(seat), self.play)
