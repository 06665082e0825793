from collections.abc import Iterable

from tablefold import tabletop as tt
from tablefold.tabletop import CARDS, Card, Seat, Suit

TWO_OF_CLUBS, QUEEN_OF_SPADES = Card.named("2♣"), Card.named("Q♠")
PASSES = {1: "to the left", 3: "to the right", 2: "across", 0: "to nobody"}
ALL_POINTS = 26


def penalty(card: Card) -> int:
    return 13 if card == QUEEN_OF_SPADES else 1 if card.suit == Suit.HEARTS else 0


class Hearts(tt.Tabletop):
    """Avoid taking hearts and the queen of spades. The lowest score wins.

    Pass three cards: left, right, across, and then none, round by round. The two of clubs leads.
    Follow suit if you can, and the highest card of the suit led takes the trick. No points may be
    thrown on the first trick, nor a heart led until one has been played, unless you have no choice.

    Each heart costs 1 and the queen of spades 13. Take all 26, and the others score them instead.
    """

    min_players = max_players = 4
    target = tt.Option("The score that ends the game.", 100, min=1, max=500)

    deck = tt.Zone(CARDS)
    hand = tt.SeatZone(Card, seen_by="owner")
    trick = tt.Zone(Card, seen_by="everyone")
    last_trick = tt.Zone(Card, seen_by="everyone")
    round = tt.Value(0)
    hearts_broken = tt.Value(False)
    points = tt.SeatValue(0)
    score = tt.Score(lowest_wins=True)

    def setup(self) -> None:
        self.start_round()

    def start_round(self) -> None:
        self.round += 1
        self.hearts_broken = False
        self.last_trick.move_all(to=self.deck)
        self.deck.shuffle()
        self.deck.deal(13, to=self.hand)
        if places := self.places_to_pass():
            self.ask(self.seats, self.pass_on, prompt=f"pass three cards {PASSES[places]}")
        else:
            self.start_play()

    def places_to_pass(self) -> int:
        return list(PASSES)[(self.round - 1) % 4]

    def three_cards(self, seat: Seat) -> Iterable[list[Card]]:
        return tt.several(self.hand[seat], 3)

    @tt.sealed(three_cards)
    def pass_on(self, chosen: dict[Seat, list[Card]]) -> None:
        for seat, cards in chosen.items():
            self.hand[seat].move(*cards, to=self.hand[self.left_of(seat, self.places_to_pass())])
        self.start_play()

    def start_play(self) -> None:
        leader = next(seat for seat in self.seats if TWO_OF_CLUBS in self.hand[seat])
        self.hand[leader].show(TWO_OF_CLUBS)
        self.ask(leader, self.play)

    def playable(self, seat: Seat) -> list[Card]:
        hand = list(self.hand[seat])
        if TWO_OF_CLUBS in hand:
            return [TWO_OF_CLUBS]
        if not self.trick:
            return [card for card in hand if self.hearts_broken or card.suit != Suit.HEARTS] or hand
        led = self.trick[0]
        following = [card for card in hand if card.suit == led.suit]
        if led == TWO_OF_CLUBS:
            return following or [card for card in hand if not penalty(card)] or hand
        return following or hand

    @tt.action(playable, prompt="play a card")
    def play(self, seat: Seat, card: Card) -> None:
        self.hand[seat].move(card, to=self.trick)
        led = self.trick[0].suit
        if card.suit != led:
            self.hand[seat].show_lacking(each for each in CARDS if each.suit == led)
        if card.suit == Suit.HEARTS:
            self.hearts_broken = True
        if len(self.trick) < 4:
            self.ask(self.left_of(seat), self.play)
        else:
            best = max(self.trick, key=lambda each: (each.suit == led, each.rank))
            self.take_trick(self.left_of(seat, 1 + self.trick.index(best)))

    def take_trick(self, winner: Seat) -> None:
        self.say(f"{winner} takes the trick.")
        self.points[winner] += sum(map(penalty, self.trick))
        self.last_trick.move_all(to=self.deck)
        self.trick.move_all(to=self.last_trick)
        if self.hand[winner]:
            self.ask(winner, self.play)
        else:
            self.score_round()

    def score_round(self) -> None:
        moon = [seat for seat in self.seats if self.points[seat] == ALL_POINTS]
        if moon:
            self.say(f"{moon[0]} shoots the moon!")
        for seat in self.seats:
            self.score[seat] += ALL_POINTS - self.points[seat] if moon else self.points[seat]
        self.points.reset()
        if max(self.score.values()) >= self.target:
            self.end("The target score is reached.")
        else:
            self.start_round()

    def appraise_seat(self, seat: Seat) -> float:
        return -self.score[seat] - self.points[seat]
