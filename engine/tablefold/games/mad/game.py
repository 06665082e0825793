"""M.A.D.'s traits, and where each of its rules lives."""

from collections.abc import Iterable, Mapping, Sequence

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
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
    Refused,
    check_range,
    counted,
)
from tablefold.engine.kit import going_left
from tablefold.engine.layout import Element, Pick
from tablefold.games.mad import (
    alliances,
    choices,
    defence,
    emp,
    ending,
    nukes,
    table,
    text,
    turns,
    using,
    view,
    world,
)
from tablefold.games.mad.cards import DECKS, whole_deck
from tablefold.games.mad.codes import Ask, Ending, Why
from tablefold.games.mad.dealing import POWER_UP_PLACES, empty_places
from tablefold.games.mad.figures import figures
from tablefold.games.mad.state import Player, State, evolve

TURNS_A_PLAYER = 200

_AIMED_AT_A_NUKE = (
    pb.PlayReagan,
    pb.FireAntiAir,
    pb.Intercept,
    pb.AimMultiAir,
    pb.PowerUp,
    pb.NameFaces,
)


class Mad(Game[State, pb.Config, pb.View]):
    id = "mad"
    title = "M.A.D."
    summary = "Send nukes crawling across the world, and shoot down those that come for you."
    credit = "Adam Fall, Drew Lang and Kayla Loughran"
    rules = text.RULES
    min_players = 2
    max_players = 5
    rules_version = 2
    audited_versions = (1,)

    config_type = pb.Config
    view_type = pb.View
    options = (
        Option("health", "Each country's health at the start.", 10, 1, 100),
        Option("routes", "Blips between each two countries, such as usa_europe: each 6 to 30."),
        Option("defence_rolls", "Dice that a defence rolls against a nuke.", 3, 1, 6),
        Option("defence_hits", "How many of those dice must hit.", 2, 1, 6),
        Option("last_chance_seconds", "The wait for Reagan cards before a hit.", 5, 0, 60),
        Option("max_turns", "The turn limit; by default, 200 for each player.", None, 10, 5_000),
        Option(
            "emp_slows_all",
            "An EMP slows the nukes between other countries too.",
            True,
            formerly=False,
        ),
        Option(
            "players_for_alliances",
            "The fewest players with whom there are allies.",
            3,
            2,
            6,
            formerly=2,
        ),
    )
    actions = (
        pb.ChooseCountry,
        pb.FillHand,
        pb.Launch,
        pb.NameFaces,
        pb.PowerUp,
        pb.BuildShelter,
        pb.FireAntiAir,
        pb.Intercept,
        pb.AimMultiAir,
        pb.FireMultiAir,
        pb.PlayEmp,
        pb.Discard,
        pb.EndTurn,
        pb.PlayReagan,
        pb.Pass,
        pb.OfferAlliance,
        pb.AcceptAlliance,
        pb.EndAlliance,
    )
    facts = (
        pb.DeckShuffled,
        pb.CardsMoved,
        pb.CountryRolled,
        pb.CountryTaken,
        pb.FirstPlayerChosen,
        pb.HandFilled,
        pb.TurnStarted,
        pb.TurnEnded,
        pb.NukeLaunched,
        pb.FacesNamed,
        pb.NukePoweredUp,
        pb.NukeMoved,
        pb.LastChanceOpened,
        pb.SeatPassed,
        pb.LastChanceClosed,
        pb.CountryHit,
        pb.NukeRemoved,
        pb.ShelterBuilt,
        pb.DefenceUsed,
        pb.MultiAirAimed,
        pb.MultiAirFired,
        pb.DefenceRolled,
        pb.NukeIntercepted,
        pb.ReaganPlayed,
        pb.EmpPlayed,
        pb.NukeJammed,
        pb.CardDiscarded,
        pb.AllianceOffered,
        pb.OfferLapsed,
        pb.AllianceFormed,
        pb.AllianceEnded,
        pb.CountryDestroyed,
        pb.SeatWithdrawn,
    )
    contested = (pb.PlayReagan,)
    limit_endings = (Ending.TURN_LIMIT,)

    def configure(self, config: pb.Config, players: int) -> None:
        config.max_turns = config.max_turns or TURNS_A_PLAYER * players
        rolls = config.defence_rolls
        check_range(f"With {counted(rolls, 'roll')}, defence_hits", config.defence_hits, 1, rolls)
        world.configure_routes(config.routes)

    def initial_state(self, config: pb.Config, players: int) -> State:
        return State(config, {seat: Player(config.health) for seat in range(1, players + 1)})

    def start(self, state: State, context: Context) -> None:
        turns.set_up(state, context)
        turns.play_on(state, context)

    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        if state.players[seat].out:
            raise Refused(Why.OUT, "Your country is out.")
        match action:
            case pb.EndTurn():
                turns.end_turn(state, seat, action.attack_cards, context)
            case pb.Discard():
                using.discard(state, seat, action.card, context)
            case pb.Launch():
                nukes.launch(state, seat, action.card, action.target, context)
            case pb.NameFaces():
                nukes.name_faces(state, seat, action.nuke, action.faces, context)
            case pb.PowerUp():
                nukes.power_up(state, seat, action.card, action.nuke, context)
            case pb.BuildShelter():
                using.build_shelter(state, seat, context)
            case pb.FireAntiAir():
                defence.fire_anti_air(state, seat, action.nuke, context)
            case pb.Intercept():
                defence.intercept(state, seat, action.nuke, context)
            case pb.AimMultiAir():
                defence.aim_multi_air(state, seat, action.nuke, context)
            case pb.FireMultiAir():
                context.answering(seat, Ask.AIM_MULTI_AIR)
                defence.fire_multi_air(state, seat, context)
            case pb.PlayEmp():
                emp.play(state, seat, action.target, context)
            case pb.PlayReagan():
                defence.play_reagan(state, seat, action.nuke, context)
            case pb.Pass():
                context.answering(seat, Ask.LAST_CHANCE)
                context.emit(pb.SeatPassed(seat=seat), to=EVERYONE)
            case pb.ChooseCountry():
                world.choose(state, seat, action.country, context)
            case pb.FillHand():
                turns.fill_first_hand(state, seat, action.attack_cards, context)
            case pb.OfferAlliance():
                alliances.offer(state, seat, action.partner, context)
            case pb.AcceptAlliance():
                alliances.accept(state, seat, action.partner, context)
            case pb.EndAlliance():
                alliances.end(state, seat, action.partner, context)
        turns.play_on(state, context)

    def beaten_by(self, state: State, seat: int, action: Message, seen: int) -> int | None:
        if isinstance(action, _AIMED_AT_A_NUKE):
            return nukes.removal_since(state, action.nuke, seen)
        return None

    def resign(self, state: State, seat: int, context: Context) -> None:
        """M19"""
        context.emit(pb.SeatWithdrawn(seat=seat), to=EVERYONE)
        ending.clear_away(state, seat, context)
        turns.play_on(state, context)

    def default_action(self, state: State, prompt: Prompt) -> Message:
        return choices.default_action(state, prompt)

    def evolve(self, state: State, fact: Message) -> None:
        evolve(state, fact)

    def prompts(self, state: State) -> Iterable[Prompt]:
        return choices.prompts(state)

    def turn_number(self, state: State, seat: int) -> int:
        return state.turns if state.turn.seat == seat else 0

    def is_eliminated(self, state: State, seat: int) -> bool:
        return seat not in state.living

    def legal_actions(self, state: State, seat: int) -> Iterable[Legal]:
        return choices.legal_actions(state, seat)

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
        return table.ASKS[kind]

    def resample_hidden(self, state: State, viewer: int, chance: Chance) -> None:
        view.resample_hidden(state, viewer, chance)

    def hidden_parts(self, state: State, viewer: int) -> Mapping[str, object]:
        return view.hidden_parts(state, viewer)

    def reveals(self, fact: Message, viewer: int) -> bool:
        return view.reveals(fact, viewer)

    def check_invariants(self, state: State) -> None:
        piles = [*state.decks.values(), *state.discards.values()]
        for seat, player in state.players.items():
            piles += [player.cards, player.shelter]
            assert empty_places(player) >= 0, "a hand is too large"
            assert len(player.hand[pb.DECK_POWER_UP]) <= POWER_UP_PLACES, "too many power-ups"
            assert not (player.out and player.cards), "a country that is out holds cards"
            assert all(seat in state.players[ally].allies for ally in player.allies)
        for nuke in state.nukes.values():
            piles.append(list(nuke.cards))
            assert nuke.target in state.rivals(nuke.sender), "a nuke has no target"
            assert nuke.distance > 0 or state.phase == pb.PHASE_LAST_CHANCE, "a nuke did not hit"
            assert nuke.distance < world.LONGEST_ROUTE, "a nuke is off the map"
            assert len(nuke.faces) in (0, 2), "a nuke has other than two named faces"
        cards = sorted(card for pile in piles for card in pile)
        assert cards == [card for deck in DECKS for card in whole_deck(deck)], "cards made or lost"

    def order_of_play(self, facts: Sequence[Message], players: int) -> Sequence[int]:
        first = next((fact.seat for fact in facts if isinstance(fact, pb.FirstPlayerChosen)), 0)
        return going_left(first, range(1, players + 1)) if first else ()

    def figures(self, state: State, facts: Sequence[Message], outcome: Outcome) -> Iterable[Figure]:
        return figures(state, facts, outcome)
