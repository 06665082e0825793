from tablefold.tabletop import CARDS, Card, Option, Score, Seat, Tabletop, Zone, race, timer


class Snap(Tabletop):
    """Cards are turned one by one. When two in a row match, the first to snap takes the pile.

    Cards match if they have the same suit or rank. Whoever has taken the most cards wins.
    """

    min_players, max_players = 2, 6
    interval = Option("Milliseconds between cards.", 1500, min=50, max=10_000)

    deck = Zone(CARDS)
    pile = Zone(Card, seen_by="everyone", stacked=True)
    taken = Zone(Card)
    score = Score()

    def setup(self) -> None:
        self.deck.shuffle()
        self.after(self.interval / 1000, self.turn_a_card)

    @timer
    def turn_a_card(self) -> None:
        if not self.deck:
            self.end("The deck is empty.")
            return
        last, card = self.pile[-1:], self.deck.top
        self.deck.deal(1, to=self.pile)
        if any(each.suit == card.suit or each.rank == card.rank for each in last):
            self.offer(self.seats, self.snap)
        self.after(self.interval / 1000, self.turn_a_card)

    @race()
    def snap(self, seat: Seat) -> None:
        self.score[seat] += len(self.pile)
        self.pile.move_all(to=self.taken)
        self.after(self.interval / 1000, self.turn_a_card)
