from collections.abc import Iterator, Sequence

from google.protobuf.message import Message
from msgspec import Struct

from tablefold import engine
from tablefold.engine import ALL, EVERYONE, NOBODY, Chance, Context, Outcome, Prompt, only
from tablefold.engine.kit import left_of, redeal, top
from toy_cards import toy_pb2 as pb

HAND_SIZE = 5


class State(Struct):
    max_moves: int
    hands: dict[int, list[int]]
    playing: list[int]
    deck: list[int]
    discard: list[int]
    active_seat: int = 1
    played: int = 0


class Toy(engine.Game[State, pb.Config, pb.View]):
    id = "toy"
    title = "Toy"
    summary = rules = "In turn, play a card and draw one. Everyone who stays to the end wins."
    min_players, max_players = 2, 10
    config_type, view_type = pb.Config, pb.View
    options = (engine.Option("max_moves", "Moves in a match.", 100, 1, 100_000),)
    actions = (pb.Play,)
    facts = (pb.DeckShuffled, pb.HandDealt, pb.CardPlayed, pb.SeatWithdrawn)

    def initial_state(self, config: pb.Config, players: int) -> State:
        seats = list(range(1, players + 1))
        return State(config.max_moves, {seat: [] for seat in seats}, seats, [], list(range(52)))

    def start(self, state: State, context: Context) -> None:
        self._shuffle_discards(state, context)
        for seat in state.playing:
            dealt = pb.HandDealt(seat=seat, cards=top(state.deck, HAND_SIZE))
            context.emit(dealt, to=only(seat), cover=pb.HandDealt(seat=seat))

    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        assert isinstance(action, pb.Play)  # The engine lets through only our `actions`.
        context.answering(seat)
        if action.index >= HAND_SIZE:
            raise engine.Refused("NOT_IN_HAND", f"The index must be 0 to {HAND_SIZE - 1}.")
        if not state.deck:
            self._shuffle_discards(state, context)
        card = state.hands[seat][action.index]
        played = pb.CardPlayed(seat=seat, card=card, drawn=state.deck[-1])
        context.emit(played, to=only(seat), cover=pb.CardPlayed(seat=seat, card=card))

    def resign(self, state: State, seat: int, context: Context) -> None:
        context.emit(pb.SeatWithdrawn(seat=seat), to=EVERYONE)

    def _shuffle_discards(self, state: State, context: Context) -> None:
        shuffled = pb.DeckShuffled(cards=context.chance.shuffled(state.discard))
        context.emit(shuffled, to=NOBODY, cover=pb.DeckShuffled())

    def evolve(self, state: State, fact: Message) -> None:
        match fact:
            case pb.CardPlayed(seat=seat, card=card):
                state.hands[seat].remove(card)
                state.hands[seat].append(state.deck.pop())
                state.discard.append(card)
                state.active_seat = left_of(seat, state.playing)
                state.played += 1
            case pb.DeckShuffled():
                state.deck, state.discard = list(fact.cards), []
            case pb.HandDealt():
                state.hands[fact.seat] = [state.deck.pop() for _ in fact.cards]
            case pb.SeatWithdrawn(seat=seat):
                state.playing.remove(seat)
                if seat == state.active_seat:
                    state.active_seat = left_of(seat, state.playing)
            case _:
                raise engine.UnknownFact(fact)

    def prompts(self, state: State) -> list[Prompt]:
        return [Prompt(state.active_seat, "PLAY", key=state.played)]

    def legal_actions(self, state: State, seat: int) -> list[Message]:
        return [pb.Play(index=i) for i in range(HAND_SIZE)] if seat == state.active_seat else []

    def default_action(self, state: State, prompt: Prompt) -> Message:
        return pb.Play(index=0)

    def outcome(self, state: State) -> Outcome | None:
        if len(state.playing) > 1 and state.played < state.max_moves:
            return None
        reason = "MOVES_PLAYED" if len(state.playing) > 1 else "LAST_PLAYER"
        scores, resigned = dict.fromkeys(state.hands, 0), state.hands.keys() - state.playing
        return engine.rank(reason, "The game is over.", scores, resigned=resigned)

    def view(self, state: State, viewer: int) -> pb.View:
        shown = state.hands.values() if viewer == ALL else ()
        return pb.View(
            hand=state.hands.get(viewer),
            hand_sizes=[len(hand) for hand in state.hands.values()],
            deck_size=len(state.deck),
            top=state.discard[-1] if state.discard else None,
            played=state.played,
            hands=[pb.Hand(cards=hand) for hand in shown],
        )

    def describe(self, facts: Sequence[Message], names: engine.Names) -> Iterator[str]:
        for fact in facts:
            if isinstance(fact, pb.CardPlayed):
                drawn = fact.drawn if fact.HasField("drawn") else "a card"
                yield f"{names[fact.seat]} plays {fact.card}, and draws {drawn}."

    def hidden_parts(self, state: State, viewer: int) -> dict[str, list[int]]:
        hands = {f"hand {seat}": hand for seat, hand in state.hands.items() if seat != viewer}
        return {"deck": state.deck, **hands}

    def resample_hidden(self, state: State, viewer: int, chance: Chance) -> None:
        redeal(list(self.hidden_parts(state, viewer).values()), chance)

    def reveals(self, fact: Message, viewer: int) -> bool:
        if isinstance(fact, pb.CardPlayed):
            return fact.seat == viewer or not fact.HasField("drawn")
        return isinstance(fact, pb.HandDealt) and fact.seat == viewer

    def check_invariants(self, state: State) -> None:
        held = [card for hand in state.hands.values() for card in hand]
        assert sorted(state.deck + state.discard + held) == list(range(52))
