"""Takeover's traits, and where each of its rules lives."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import (
    EVERYONE,
    Chance,
    Context,
    Figure,
    Game,
    Legal,
    Names,
    Option,
    Outcome,
    Prompt,
    check_range,
    rank,
)
from tablefold.engine.kit import cards_from, standard_deck
from tablefold.engine.layout import Element, Pick
from tablefold.games.takeover import battle, choices, dealing, table, text, treaty, view
from tablefold.games.takeover.codes import Ask, Ending
from tablefold.games.takeover.figures import figures
from tablefold.games.takeover.state import HAND_SIZE, State, evolve

MAX_DECKS = 32
PLAYERS_TO_A_DECK = 3
TREATIES_TO_STALEMATE = 12


class Takeover(Game[State, pb.Config, pb.View]):
    id = "takeover"
    title = "Takeover!"
    summary = "Pile up cards of one suit in real time, and be the one who captures the pile."
    credit = "Kevin Saddi and Manuel Garcia"
    rules = text.RULES
    min_players = 2
    max_players = 10
    rules_version = 2
    audited_versions = (1,)

    config_type = pb.Config
    view_type = pb.View
    options = (
        Option("decks", "Decks; by default, one for three players.", None, 1, MAX_DECKS),
        Option("jokers_per_deck", "Jokers in each deck.", 2, 0, 4),
        Option("trigger_seconds", "Time for a captor to turn the next Trigger.", 3, 0.1, 60),
        Option("treaty_seconds", "Time to answer a treaty.", 5, 0.1, 60),
        Option("idle_seconds", "The match ends after this long with no action.", 300, 1, 86_400),
        Option(
            "end_when_spent",
            "The match ends once no card is left that can be played.",
            True,
            formerly=False,
        ),
    )
    actions = (
        pb.DeclareWar,
        pb.Deploy,
        pb.Assassinate,
        pb.Slap,
        pb.TurnTrigger,
        pb.OfferTreaty,
        pb.AnswerTreaty,
    )
    facts = (
        pb.DeckShuffled,
        pb.CardsMoved,
        pb.BattleOpened,
        pb.BattleCaptured,
        pb.TreatyOffered,
        pb.TreatyAnswered,
        pb.TreatyCancelled,
        pb.TreatySigned,
        pb.DeckCut,
        pb.SeatWithdrawn,
        pb.TableIdled,
        pb.ForcesSpent,
    )
    contested = (pb.Assassinate, pb.Slap)
    sealed = (pb.OfferTreaty,)
    limit_endings = (Ending.NO_PLAY_LEFT, Ending.STALEMATE, Ending.IDLE)

    def configure(self, config: pb.Config, players: int) -> None:
        """T1: the deal must leave a card in the deck for each player."""
        config.decks = config.decks or ceil(players / PLAYERS_TO_A_DECK)
        fewest = ceil(players * (HAND_SIZE + 1) / len(standard_deck(config.jokers_per_deck)))
        check_range(f"With {players} players, decks", config.decks, fewest, MAX_DECKS)

    def initial_state(self, config: pb.Config, players: int) -> State:
        seats = range(1, players + 1)
        return State(config, hands={s: [] for s in seats}, spoils={s: [] for s in seats})

    def start(self, state: State, context: Context) -> None:
        dealing.set_up(state, context)

    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        match action:
            case pb.Deploy():
                battle.deploy(state, seat, cards_from(action.cards[:]), context)
            case pb.Assassinate():
                battle.assassinate(state, seat, cards_from([action.card])[0], context)
            case pb.TurnTrigger():
                context.answering(seat, Ask.TURN_TRIGGER)
                battle.turn_trigger(state, seat, context)
            case pb.OfferTreaty():
                treaty.offer(state, seat, action.cut, context)
            case pb.AnswerTreaty():
                treaty.answer(state, seat, action.accept, context)
            case pb.Slap():
                battle.slap(state, seat, context)
            case pb.DeclareWar():
                battle.declare_war(state, seat, context)

    def beaten_by(self, state: State, seat: int, action: Message, seen: int) -> int | None:
        is_play = isinstance(action, pb.Deploy | pb.Assassinate | pb.Slap)
        return battle.capture_since(state, seen) if is_play else None

    def resign(self, state: State, seat: int, context: Context) -> None:
        """T18"""
        if state.treaty and state.treaty.proposer == seat:
            context.emit(pb.TreatyCancelled(), to=EVERYONE)
        dealing.move(state.hands[seat], dealing.hand(seat), dealing.OUT, context)
        context.emit(pb.SeatWithdrawn(seat=seat), to=EVERYONE)
        if len(state.playing) > 1:
            treaty.sign_if_answered(state, context)
            if state.captor == seat:
                battle.turn_trigger(state, seat, context)

    def default_action(self, state: State, prompt: Prompt) -> Message:
        return choices.default_action(prompt)

    def expire(self, state: State, prompt: Prompt, context: Context) -> None:
        if prompt.kind == Ask.IDLE:
            context.emit(pb.TableIdled(), to=EVERYONE)
        else:
            super().expire(state, prompt, context)

    def evolve(self, state: State, fact: Message) -> None:
        evolve(state, fact)

    def prompts(self, state: State) -> Iterable[Prompt]:
        return choices.prompts(state)

    def turn_number(self, state: State, seat: int) -> int:
        """The nearest thing to a turn is being asked to open a battle."""
        opens = state.phase == pb.PHASE_PEACE or state.captor == seat
        return len(state.battles) + 1 if opens else 0

    def legal_actions(self, state: State, seat: int) -> Iterable[Legal]:
        return choices.legal_actions(state, seat)

    def outcome(self, state: State) -> Outcome | None:
        """T16, T17"""
        if len(state.playing) == 1:
            ending, why = Ending.LAST_PLAYER, "Everyone else has left the match."
        elif not state.deck:
            ending, why = Ending.DECK_EMPTY, "The deck is empty."
        elif state.spent:
            ending, why = Ending.NO_PLAY_LEFT, "No card is left that anyone could play."
        elif state.treaties_in_a_row >= TREATIES_TO_STALEMATE:
            ending, why = Ending.STALEMATE, "Twelve treaties in a row end the war."
        elif state.idled:
            ending, why = Ending.IDLE, "Nobody is playing."
        else:
            return None
        scores = {seat: len(cards) for seat, cards in state.spoils.items()}
        return rank(ending, why, scores, resigned=state.resigned)

    def view(self, state: State, viewer: int) -> pb.View:
        return view.view(state, viewer)

    def describe(self, facts: Sequence[Message], names: Names) -> Iterable[str]:
        return text.describe(facts, names)

    def describe_action(self, action: Message, view: pb.View) -> str:
        return text.describe_action(action)

    def layout(self, view: pb.View, viewer: int, names: Names) -> Element:
        return table.draw(view, viewer, names)

    def picks(self, action: Message, view: pb.View, seat: int) -> Sequence[Pick]:
        return table.picks(action, view, seat)

    def describe_prompt(self, kind: str, view: pb.View) -> str:
        return table.ASKS[kind]

    def resample_hidden(self, state: State, viewer: int, chance: Chance) -> None:
        view.resample_hidden(state, viewer, chance)

    def hidden_parts(self, state: State, viewer: int) -> Mapping[str, object]:
        return view.hidden_parts(state, viewer)

    def reveals(self, fact: Message, viewer: int) -> bool:
        return view.reveals(fact, viewer)

    def check_invariants(self, state: State) -> None:
        piles = [state.deck, state.battlefield, state.out]
        piles += [*state.hands.values(), *state.spoils.values()]
        cards = sorted(card for pile in piles for card in pile)
        assert cards == sorted(dealing.all_cards(state.config)), "a card was made or lost"
        if state.deck:
            assert all(len(state.hands[seat]) == HAND_SIZE for seat in state.playing)

    def figures(self, state: State, facts: Sequence[Message], outcome: Outcome) -> Iterable[Figure]:
        return figures(facts, outcome)
