"""Franchise's traits, and where each of its rules lives."""

from collections.abc import Iterable, Mapping, Sequence

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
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
    rank,
)
from tablefold.engine.layout import Element, Pick
from tablefold.games.franchise import (
    board,
    choices,
    dealing,
    figures,
    market,
    rounds,
    table,
    text,
    view,
)
from tablefold.games.franchise.codes import Ask, Ending, Why
from tablefold.games.franchise.pieces import NO_COMPANY, SQUARES, Cards, play_from
from tablefold.games.franchise.state import Seat, State, evolve

_MOST_ROUNDS = 64


class Franchise(Game[State, pb.Config, pb.View]):
    id = "franchise"
    title = "Franchise"
    summary = "Push fast-food chains round a map, all at once, and hold their stock in secret."
    credit = "The designers of an untitled prototype; the name is ours"
    rules = text.RULES
    min_players = 3
    max_players = 6

    config_type = pb.Config
    view_type = pb.View
    options = (
        Option("rounds", "Rounds in a match.", 16, 1, _MOST_ROUNDS),
        Option("invest_every", "Players may invest after every this many rounds.", 5, 1, 64),
        Option("hand_size", "Cards of each kind in a hand.", 5, 2, 10),
        Option("location_copies", "Location cards for each square.", 2, 1, 4),
        Option("city_squares", "How many squares a square with a city counts as.", 3, 1, 10),
    )
    actions = (pb.SealPlay, pb.Invest, pb.Pass)
    facts = (
        pb.ResourceScattered,
        pb.PortfolioDealt,
        pb.DeckShuffled,
        pb.CardsMoved,
        pb.RoundStarted,
        pb.PlaySealed,
        pb.PlayRevealed,
        pb.CubePlaced,
        pb.CityBuilt,
        pb.HqBuilt,
        pb.PlayWasted,
        pb.HqDestroyed,
        pb.BattleFought,
        pb.CubeRemoved,
        pb.RoundEnded,
        pb.InvestingOpened,
        pb.InvestmentChosen,
        pb.SeatWithdrawn,
        pb.MarketClosed,
        pb.PortfolioRevealed,
    )
    sealed = (pb.SealPlay, pb.Invest)

    def initial_state(self, config: pb.Config, players: int) -> State:
        seats = {seat: Seat() for seat in range(1, players + 1)}
        return State(config, market.companies_for(players), seats)

    def start(self, state: State, context: Context) -> None:
        board.scatter_resources(context)
        market.deal_portfolios(state, context)
        dealing.deal(state, context)
        context.emit(pb.RoundStarted(round=1), to=EVERYONE)

    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        match action:
            case pb.SealPlay():
                rounds.seal(state, seat, play_from(action), context)
            case pb.Invest():
                context.answering(seat, Ask.INVEST)
                if action.company not in state.companies:
                    last = text.letter(state.companies[-1])
                    raise Refused(Why.BAD_COMPANY, f"The companies are A to {last}.")
                market.invest(seat, action.company, context)
            case pb.Pass():
                context.answering(seat, Ask.INVEST)
                market.invest(seat, NO_COMPANY, context)
        rounds.carry_on(state, context)

    def resign(self, state: State, seat: int, context: Context) -> None:
        """F19"""
        context.emit(pb.SeatWithdrawn(seat=seat), to=EVERYONE)
        dealing.return_hand(state, seat, context)
        if len(state.playing) == 1:
            market.close(state, context)
        else:
            rounds.carry_on(state, context)

    def default_action(self, state: State, prompt: Prompt) -> Message:
        return choices.default_action(state, prompt.seat)

    def evolve(self, state: State, fact: Message) -> None:
        evolve(state, fact)

    def prompts(self, state: State) -> Iterable[Prompt]:
        return choices.prompts(state)

    def turn_number(self, state: State, seat: int) -> int:
        return state.round

    def legal_actions(self, state: State, seat: int) -> Iterable[Legal]:
        return choices.legal_actions(state, seat)

    def legal_key(self, state: State, seat: int) -> object:
        return choices.legal_key(state, seat)

    def outcome(self, state: State) -> Outcome | None:
        """F18"""
        if state.phase != pb.PHASE_OVER:
            return None
        if len(state.playing) == 1:
            ending, why = Ending.LAST_PLAYER, "Everyone else has left the match."
        else:
            ending, why = Ending.ROUNDS_PLAYED, "The last round is over."
        return rank(ending, why, market.scores(state), resigned=state.resigned)

    def view(self, state: State, viewer: int) -> pb.View:
        return view.view(state, viewer)

    def describe(self, facts: Sequence[Message], names: Names) -> Iterable[str]:
        return text.describe(facts, names)

    def describe_action(self, action: Message, view: pb.View) -> str:
        return text.describe_action(action, view)

    def layout(self, view: pb.View, viewer: int, names: Names) -> Element:
        return table.draw(view, viewer, names)

    def picks(self, action: Message, view: pb.View, seat: int) -> Sequence[Pick]:
        return table.picks(action)

    def describe_prompt(self, kind: str, view: pb.View) -> str:
        return table.ASKS[kind]

    def resample_hidden(self, state: State, viewer: int, chance: Chance) -> None:
        view.resample_hidden(state, viewer, chance)

    def hidden_parts(self, state: State, viewer: int) -> Mapping[str, object]:
        return view.hidden_parts(state, viewer)

    def reveals(self, fact: Message, viewer: int) -> bool:
        return view.reveals(fact, viewer)

    def check_invariants(self, state: State) -> None:
        cards = Cards(state.deck.actions + state.discard.actions, list(state.deck.locations))
        for number, seat in state.seats.items():
            size = 0 if number in state.resigned else state.config.hand_size
            assert len(seat.hand.actions) == len(seat.hand.locations) == size
            cards.actions += seat.hand.actions
            cards.locations += seat.hand.locations
        assert cards.in_order() == dealing.all_cards(state).in_order(), "a card was made or lost"
        for seat in state.seats.values():
            for card, square in filter(None, (seat.sealed, seat.last_play)):
                assert card in cards.actions and square in SQUARES, "a play has no such card"
            assert len(seat.stocks) <= 5 + _MOST_ROUNDS, "a seat has too much stock"
        used = {*state.resources, *state.cubes, *state.cities, *state.hqs}
        assert used <= set(SQUARES), "a piece is off the map"
        cubes = sum(map(len, state.cubes.values()))
        assert cubes <= _MOST_ROUNDS * self.max_players, "there are more cubes than plays"
        assert len(set(state.cities)) == len(state.cities), "a square has two cities"
        for square, owner in state.hqs.items():
            assert state.controller(square) in (owner, NO_COMPANY), "an HQ outlived its square"

    def figures(self, state: State, facts: Sequence[Message], outcome: Outcome) -> Iterable[Figure]:
        return figures.figures(state, facts, outcome)
