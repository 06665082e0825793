"""A small, correct game for the tests to break: hold the highest card, and bet on it in secret."""

import grpc
from msgspec import Struct, field

from tablefold.engine import (
    ALL,
    EVERYONE,
    NOBODY,
    Figure,
    Game,
    Option,
    Prompt,
    Ranged,
    Refused,
    UnknownFact,
    only,
    rank,
)
from tablefold.engine.kit import redeal

pb = grpc.protos("tests/testing/toy.proto")

CARDS = range(1, 21)
HIGHEST_BET = 3


class State(Struct):
    turns: int
    hands: dict[int, list[int]]
    bets: dict[int, int]
    deck: list[int] = field(default_factory=list)
    turn: int = 0
    resigned: list[int] = field(default_factory=list)

    @property
    def active(self):
        playing = [seat for seat in self.hands if seat not in self.resigned]
        return playing[self.turn % len(playing)]


class Toy(Game):
    id = "toy"
    title = "Toy"
    min_players = 2
    max_players = 3
    config_type = pb.Config
    view_type = pb.View
    options = (Option("turns", "Turns in a match.", 12, 1, 100),)
    actions = (pb.Pass, pb.Draw, pb.Bet, pb.Call)
    facts = (pb.Shuffled, pb.Drew, pb.BetMade, pb.TurnEnded, pb.Withdrawn)
    sealed = (pb.Bet,)

    def initial_state(self, config, players):
        seats = range(1, players + 1)
        return State(config.turns, {seat: [] for seat in seats}, dict.fromkeys(seats, 0))

    def start(self, state, context):
        self.shuffle(context)
        for seat in state.hands:
            self.draw(state, seat, context)

    def shuffle(self, context):
        context.emit(pb.Shuffled(cards=context.chance.shuffled(CARDS)), to=NOBODY)

    def draw(self, state, seat, context):
        drew = pb.Drew(seat=seat, card=state.deck[-1])
        context.emit(drew, to=only(seat), cover=pb.Drew(seat=seat))

    def bet(self, state, seat, amount, context):
        if not 1 <= amount <= HIGHEST_BET:
            raise Refused("BAD_BET", "Bet 1 to 3.")
        made = pb.BetMade(seat=seat, amount=amount)
        context.emit(made, to=only(seat), cover=pb.BetMade(seat=seat))

    def decide(self, state, seat, action, context):
        context.answering(seat)
        match action:
            case pb.Draw():
                self.draw(state, seat, context)
            case pb.Bet():
                self.bet(state, seat, action.amount, context)
            case pb.Call() if sorted(action.seats) != list(state.hands):
                raise Refused("BAD_CALL", "Call every seat, in any order.")
        context.emit(pb.TurnEnded(), to=EVERYONE)

    def resign(self, state, seat, context):
        context.emit(pb.Withdrawn(seat=seat), to=EVERYONE)

    def default_action(self, state, prompt):
        return pb.Pass()

    def evolve(self, state, fact):
        match fact:
            case pb.Shuffled():
                state.deck = list(fact.cards)
            case pb.Drew():
                state.deck[:0] = state.hands[fact.seat]
                state.hands[fact.seat] = [state.deck.pop()]
            case pb.BetMade():
                state.bets[fact.seat] = fact.amount
            case pb.TurnEnded():
                state.turn += 1
            case pb.Withdrawn():
                state.resigned.append(fact.seat)
            case _:
                raise UnknownFact(fact)

    def prompts(self, state):
        return [Prompt(state.active, "TURN", state.turn)]

    def legal_actions(self, state, seat):
        if seat != state.active:
            return []
        bet = Ranged(pb.Bet(amount=1), "amount", 1, HIGHEST_BET)
        return [pb.Pass(), pb.Draw(), pb.Call(seats=state.hands), bet]

    def outcome(self, state):
        if len(state.resigned) == len(state.hands) - 1:
            reason = "LAST_PLAYER"
        elif self.is_over(state):
            reason = "SHOWDOWN"
        else:
            return None
        scores = {seat: hand[0] + state.bets[seat] for seat, hand in state.hands.items()}
        return rank(reason, "It is over.", scores, resigned=state.resigned)

    def is_over(self, state):
        return state.turn >= state.turns

    def view(self, state, viewer):
        if viewer == ALL:
            cards = [hand[0] for hand in state.hands.values()]
            return pb.View(turn=state.turn, cards=cards, bets=state.bets.values())
        card = state.hands.get(viewer, [0])[0]
        return pb.View(turn=state.turn, card=card, bet=state.bets.get(viewer, 0))

    def hidden_parts(self, state, viewer):
        return {
            "deck": state.deck,
            "hands": [hand for seat, hand in state.hands.items() if seat != viewer],
            "bets": [bet for seat, bet in state.bets.items() if seat != viewer],
        }

    def resample_hidden(self, state, viewer, chance):
        others = [seat for seat in state.hands if seat != viewer]
        redeal([state.deck, *(state.hands[seat] for seat in others)], chance)
        for seat in others:
            if state.bets[seat]:
                state.bets[seat] = chance.between(1, HIGHEST_BET)

    def reveals(self, fact, viewer):
        return isinstance(fact, pb.Drew) and fact.seat == viewer

    def check_invariants(self, state):
        held = [card for hand in state.hands.values() for card in hand]
        assert sorted(state.deck + held) == list(CARDS), "a card was made or lost"

    def order_of_play(self, facts, players):
        return range(1, players + 1)

    def figures(self, state, facts, outcome):
        yield Figure("In a match", "turns", state.turn)
