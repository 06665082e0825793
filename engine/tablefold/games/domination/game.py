"""Domination's traits, and where each of its rules lives."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from google.protobuf.message import Message

from tablefold.api.domination.v1 import domination_pb2 as pb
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
    rank,
)
from tablefold.engine.layout import Element, Pick
from tablefold.games.domination import choices, dealing, figures, table, text, turn, view
from tablefold.games.domination.cards import checking, reading, vocabulary
from tablefold.games.domination.codes import Ending
from tablefold.games.domination.state import Player, State, evolve, opponent_of

# No card that a set may hold comes near it. Caches keep these texts, and a position may be forged.
_LONGEST_TEXT = 4096


class Domination(Game[State, pb.Config, pb.View]):
    id = "domination"
    title = "Domination"
    summary = "Build a deck and an army, and attack your opponent's deck itself."
    credit = "SerEdvard; the cards are Tablefold's own"
    rules = text.RULES
    min_players = 2
    max_players = 2
    rules_version = 2
    audited_versions = (1,)

    config_type = pb.Config
    view_type = pb.View
    options = (
        Option("card_set", "The cards to play with; by default, the built-in set."),
        Option("units", "Up to six Unit piles, by name; the rest are drawn at random."),
        Option("supports", "Up to six Support piles, by name; the rest are drawn at random."),
        Option("first_seat", "Who goes first; by default, chance decides.", None, 1, 2),
        Option("max_turns", "The match ends after this many turns.", 200, 10, 2_000),
    )
    actions = tuple(choices.ANSWERS)
    facts = (
        pb.SupplyLaid,
        pb.DeckShuffled,
        pb.CardsMoved,
        pb.TurnStarted,
        pb.PhaseStarted,
        pb.TurnEnded,
        pb.StepsQueued,
        pb.StepTaken,
        pb.StepDeclined,
        pb.ActionSpent,
        pb.CardBought,
        pb.AbilityUsed,
        pb.ChoiceMade,
        pb.BonusGained,
        pb.SupportBlocked,
        pb.AttackResolved,
        pb.SeatWithdrawn,
    )
    sealed = (pb.Discard,)
    limit_endings = (Ending.TURN_LIMIT,)

    def configure(self, config: pb.Config, players: int) -> None:
        checking.complete_config(config)

    def parse_option(self, config: pb.Config, name: str, data: Any, source: str) -> None:
        if name != "card_set":
            super().parse_option(config, name, data, source)
            return
        card_set = reading.read_set(data, source)
        checking.complete_set(card_set, source)
        config.card_set.CopyFrom(card_set)

    def initial_state(self, config: pb.Config, players: int) -> State:
        return State(config, players={seat: Player() for seat in range(1, players + 1)})

    def start(self, state: State, context: Context) -> None:
        first_seat = state.config.first_seat or context.chance.between(1, 2)
        dealing.set_up(state, first_seat, context)
        turn.start(state, first_seat, context)
        turn.carry_on(state, context)

    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        choices.decide(state, seat, action, context)

    def resign(self, state: State, seat: int, context: Context) -> None:
        """C4"""
        context.emit(pb.SeatWithdrawn(seat=seat), to=EVERYONE)

    def default_action(self, state: State, prompt: Prompt) -> Message:
        return choices.default_action(state, prompt.seat)

    def evolve(self, state: State, fact: Message) -> None:
        evolve(state, fact)

    def prompts(self, state: State) -> Iterable[Prompt]:
        return choices.prompts(state)

    def turn_number(self, state: State, seat: int) -> int:
        return state.turn if state.active_seat == seat else 0

    def legal_actions(self, state: State, seat: int) -> Iterable[Legal]:
        return choices.legal_actions(state, seat)

    def outcome(self, state: State) -> Outcome | None:
        """D19, D20"""
        if (ending := turn.ending(state)) is None:
            return None
        scores = {seat: player.score for seat, player in state.players.items()}
        merit = {seat: (scores[seat], len(p.deployed)) for seat, p in state.players.items()}
        return rank(*ending, scores, resigned=state.resigned, merit=merit)

    def view(self, state: State, viewer: int) -> pb.View:
        return view.view(state, viewer)

    def describe(self, facts: Sequence[Message], names: Names) -> Iterable[str]:
        return text.describe(facts, names)

    def describe_action(self, action: Message, view: pb.View) -> str:
        return text.describe_action(action, view)

    def layout(self, view: pb.View, viewer: int, names: Names) -> Element:
        return table.draw(view, viewer, names)

    def picks(self, action: Message, view: pb.View, seat: int) -> Sequence[Pick]:
        return table.picks(action, view, seat)

    def describe_prompt(self, kind: str, view: pb.View) -> str:
        return table.ask(kind, view)

    def resample_hidden(self, state: State, viewer: int, chance: Chance) -> None:
        view.resample_hidden(state, viewer, chance)

    def hidden_parts(self, state: State, viewer: int) -> Mapping[str, object]:
        return view.hidden_parts(state, viewer)

    def reveals(self, fact: Message, viewer: int) -> bool:
        return view.reveals(fact, viewer)

    def check_invariants(self, state: State) -> None:
        known = {card.name: card for card in vocabulary.all_cards(state.config.card_set)}
        assert state.cards == {name: known[name] for name in state.supply}, "a card was rewritten"
        shown = pb.View.FromString(state.piles)
        is_short = all(len(pile.text) <= _LONGEST_TEXT for pile in shown.supply)
        assert is_short and len(state.piles) <= 32 * _LONGEST_TEXT, "the Supply's text is too long"
        piles = zip(state.supply, shown.supply, strict=False)
        laid = [pb.Pile(card=known[name], text=pile.text) for name, pile in piles]
        assert len(laid) == len(state.supply), "the Supply shows too few cards"
        assert shown == pb.View(supply=laid), "the Supply shows other cards"
        found = Counter(state.supply) + Counter(state.scrapheap)
        for player in state.players.values():
            found.update(player.owned)
            assert all(state.cards[name].kind in vocabulary.UNITS for name in player.deployed)
            assert Counter(player.ready) <= Counter(player.deployed)
            assert min(player.scraps_left, *player.pool.values()) >= 0, "more was spent than had"
            assert state.steps or not player.set_aside, "a Reaction outlasted its trigger"
        sizes = [*vocabulary.FIXED_PILES.values()]
        sizes += [vocabulary.CHOSEN_PILE_SIZE] * 2 * vocabulary.PILES_OF_A_FAMILY
        assert found == dict(zip(state.supply, sizes, strict=True)), "a card was made or lost"

    def order_of_play(self, facts: Sequence[Message], players: int) -> Sequence[int]:
        first_seat = next(fact.seat for fact in facts if isinstance(fact, pb.TurnStarted))
        return first_seat, opponent_of(first_seat)

    def figures(self, state: State, facts: Sequence[Message], outcome: Outcome) -> Iterable[Figure]:
        return figures.figures(state, facts, outcome)
