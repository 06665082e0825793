"""The game's traits, and where each of its rules lives."""

from collections.abc import Iterable, Mapping, Sequence

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import Chance, Context, Figure, Game, Legal, Names, Option, Outcome, Prompt
from tablefold.engine.layout import Element, Pick
from tablefold.games.soldier_spy import (
    ballistas,
    choices,
    combat,
    commanders,
    ending,
    environment,
    figures,
    folding,
    knowledge,
    leaving,
    planning,
    rounds,
    setup,
    table,
    text,
    view,
)
from tablefold.games.soldier_spy.cards import BALLISTAS, CLUBS, FACES, all_cards
from tablefold.games.soldier_spy.codes import Ask, Ending
from tablefold.games.soldier_spy.state import Plan, State


class SoldierSpy(Game[State, pb.Config, pb.View]):
    id = "soldier-spy"
    title = "Technician, Magician, Soldier, Spy"
    summary = "Command four units of face-down cards, in which each suit fights in its own way."
    credit = "The designer of the original prototype; the environment's effects are Tablefold's own"
    rules = text.RULES
    min_players = 2
    max_players = 6
    # Each rule that version 2 changed is an option, which is unset in an older match.
    rules_version = 2
    audited_versions = (1,)

    config_type = pb.Config
    view_type = pb.View
    options = (
        Option("long_variant", "Every card has an action, rather than every unit.", False),
        Option("environment", "When an environment card is drawn.", pb.ENVIRONMENT_EACH_TURN),
        Option("jokers", "The environment deck has Jokers.", True),
        Option("underdogs", "A 2 or 3 that attacks a face card has Strength 10.", False),
        Option("leavers_stay_in_play", "The cards of a player who resigns can be attacked.", False),
        Option("time_limit_seconds", "Count the cards after this long; 0 is never.", 0, 0, 86_400),
        Option(
            "wagers",
            "In a duel the attacker may repeat the defender's number (open), may not (distinct), "
            "or doesn't hear it (sealed).",
            pb.WAGERS_OPEN,
            formerly=pb.WAGERS_DISTINCT,
        ),
        Option(
            "strict_facing",
            "A Heart's spell at the unit facing it must be the round's only attack on that card.",
            True,
            formerly=False,
        ),
        Option(
            "effects",
            "What an environment card of each rank does, as in effects.seven=fog. The effects are "
            "rally, fatigue, fog, manoeuvres, open_ground, storm, eclipse, calm and wild.",
            formerly=environment.VERSION_1_EFFECTS,
        ),
    )
    actions = tuple(choices.ANSWERS)
    facts = tuple(folding.FOLDS)
    sealed = (
        pb.SwapUnits,
        pb.MoveAce,
        pb.PlanAttack,
        pb.JoinAttack,
        pb.SplitAttack,
        pb.PlanLook,
        pb.DropPlan,
        pb.Wager,
    )
    limit_endings = (Ending.STALEMATE, Ending.TIME_LIMIT)

    def configure(self, config: pb.Config, players: int) -> None:
        environment.complete(config.effects)

    def initial_state(self, config: pb.Config, players: int) -> State:
        seats = range(1, players + 1)
        return State(config, list(seats), list(seats), secret_steps=dict.fromkeys(seats, 0))

    def start(self, state: State, context: Context) -> None:
        setup.deal(state, context)

    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        context.answering(seat, *choices.ANSWERS[type(action)])
        _carry_out(state, seat, action, context)
        _answer_for_leavers(state, context)

    def resign(self, state: State, seat: int, context: Context) -> None:
        leaving.withdraw(state, seat, context)
        _answer_for_leavers(state, context)

    def default_action(self, state: State, prompt: Prompt) -> Message:
        return choices.default_action(state)

    def expire(self, state: State, prompt: Prompt, context: Context) -> None:
        if prompt.kind == Ask.TIME_LIMIT:
            ending.end(state, pb.END_REASON_TIME_LIMIT, context)
        else:
            super().expire(state, prompt, context)

    def evolve(self, state: State, fact: Message) -> None:
        folding.evolve(state, fact)

    def prompts(self, state: State) -> Iterable[Prompt]:
        return choices.prompts(state)

    def turn_number(self, state: State, seat: int) -> int:
        return state.turn if state.round.seat == seat else 0

    def is_eliminated(self, state: State, seat: int) -> bool:
        return not state.army(seat)

    def legal_actions(self, state: State, seat: int) -> Iterable[Legal]:
        return choices.legal_actions(state, seat)

    def legal_key(self, state: State, seat: int) -> object:
        return choices.legal_key(state, seat)

    def outcome(self, state: State) -> Outcome | None:
        return ending.outcome(state)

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
        knowledge.resample_hidden(state, viewer, chance)

    def appraise(self, state: State) -> Mapping[int, float]:
        return ending.appraise(state)

    def hidden_parts(self, state: State, viewer: int) -> Mapping[str, object]:
        return knowledge.hidden_parts(state, viewer)

    def reveals(self, fact: Message, viewer: int) -> bool:
        return knowledge.reveals(fact, viewer)

    def check_invariants(self, state: State) -> None:
        cards = [piece.card for piece in state.pieces.values()]
        cards += state.cleared + state.deck + state.drawn
        expected = all_cards(len(state.seats), state.config.jokers)
        assert sorted(cards) == sorted(expected), "a card was made or lost"
        for unit, pieces in state.units().items():
            assert unit not in state.destroyed, "a destroyed unit has cards"
            assert sum(piece.card in FACES for piece in pieces) <= 1, "a unit has two face cards"
            has_crew = any(piece.card not in BALLISTAS for piece in pieces)
            assert has_crew or unit[0] in state.out_of_play, "a unit has only Ballistas"
        for piece in state.pieces.values():
            assert piece.shown or piece.face_down, "a card is face up, but was never shown"
            assert len(piece.seen_by) <= len(state.seats), "more seats saw a card than there are"
            assert len(piece.borrowed) <= len(state.pieces), "a card has more loans than Kings"
            if state.first and piece.suit == CLUBS:
                assert not piece.face_down, "a Club is face down"
        assert not set(state.waiting) & set(state.resigned), "play is waiting for a leaver"

    def order_of_play(self, facts: Sequence[Message], players: int) -> Sequence[int]:
        return next((list(f.order) for f in facts if isinstance(f, pb.DirectionChosen)), [])

    def figures(self, state: State, facts: Sequence[Message], outcome: Outcome) -> Iterable[Figure]:
        return figures.figures(state, facts)


def _answer_for_leavers(state: State, context: Context) -> None:
    """S37"""
    while state.waiting and state.waiting[0] in state.resigned:
        _carry_out(state, state.waiting[0], choices.default_action(state), context)


def _carry_out(state: State, seat: int, action: Message, context: Context) -> None:
    match action:
        case pb.SwapUnits():
            setup.swap_units(state, seat, action.positions, context)
        case pb.MoveAce():
            setup.move_ace(state, seat, action, context)
        case pb.FinishSetup():
            setup.finish(state, seat, context)
        case pb.ChooseDirection():
            setup.choose_direction(state, seat, action.direction, context)
        case pb.PlanAttack():
            planning.begin(state, seat, Plan((action.lead,), action.ballista), context)
        case pb.JoinAttack():
            planning.join(state, seat, action.card, context)
        case pb.SplitAttack():
            planning.split(state, seat, action, context)
        case pb.DeclareAttack():
            planning.declare(state, action.target, context)
        case pb.PlanLook():
            planning.begin(state, seat, Plan((action.spade,), look=True), context)
        case pb.Look():
            planning.look(state, seat, action.target, context)
        case pb.DropPlan():
            planning.drop(state, seat, context)
        case pb.LendImmunity():
            commanders.lend(state, seat, action, context)
        case pb.ExchangeCards():
            commanders.exchange(state, seat, action, context)
        case pb.Deflect():
            commanders.deflect(state, seat, action, context)
        case pb.Hide():
            ballistas.hide(state, seat, action.ballista, context)
        case pb.Pass():
            combat.pass_(state, seat, context)
        case pb.Wager():
            combat.wager(state, seat, action.difference, context)
        case pb.Sacrifice():
            combat.sacrifice(state, seat, action.diamond, context)
        case pb.ProposeStop():
            ending.propose_stop(state, seat, action.tie, context)
        case pb.AnswerStop():
            ending.answer_stop(state, seat, action.accept, context)
        case pb.EndRound():
            rounds.end_round(state, context)
