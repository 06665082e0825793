"""A Franchise player who backs its own companies, and wastes the cards of the others."""

from collections import Counter
from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.engine import Chance, Legal

MILLION = 1_000_000
_BARE = pb.SquareView()


class FranchiseBot(Bot[pb.View]):
    search_steps = 1_200

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice:
        judge = _Judge(seat, view)
        # Shuffled, so that equal plays don't crowd into the top of the map.
        actions = chance.shuffled(map(action_of, legal))
        return Choice(max(actions, key=judge.priority))


class _Judge:
    """Guesses what a move adds to this seat's lead, in whole numbers so that machines agree."""

    def __init__(self, seat: int, view: pb.View) -> None:
        self._view = view
        self._squares = {(each.square.row, each.square.column): each for each in view.squares}
        self._companies: dict[int, pb.Valuation] = {c.company: c for c in view.companies}
        self._stocks: Counter[int] = Counter(
            {held.company: held.stocks for held in view.seats[seat - 1].holdings}
        )
        self._percent_to_play = 100 * (view.config.rounds - view.round) // view.config.rounds

    def priority(self, action: Message) -> tuple[bool, int]:
        """Growth for its main company comes first, since spoiling sets back only one rival."""
        gain = self._gain(action)
        is_growth = (
            isinstance(action, pb.SealPlay)
            and action.card.effect == pb.EFFECT_INFLUENCE
            and self._stocks[action.card.company] == max(self._stocks.values())
        )
        return is_growth and gain > 0, gain

    def _gain(self, action: Message) -> int:
        if isinstance(action, pb.Invest):
            # A company that we already hold will go on getting our help.
            help_to_come = self._stocks[action.company] * self._percent_to_play * MILLION // 25
            return 1 + self._companies[action.company].value_dollars + help_to_come
        if not isinstance(action, pb.SealPlay):
            return 0
        at = action.square.row, action.square.column
        there, company = self._squares.get(at, _BARE), action.card.company
        cubes, city = list(there.cubes), there.city
        before = self._prospect(at, cubes, city)
        if action.card.effect == pb.EFFECT_INFLUENCE:
            return self._prospect(at, [*cubes, company], city) - before
        if action.card.effect == pb.EFFECT_CITY:
            return self._prospect(at, cubes, True) - before
        stands = not there.hq and there.controller in (company, pb.COMPANY_UNSPECIFIED)
        return stands * self._edge(company) * self._percent_to_play // 10

    def _edge(self, company: int) -> int:
        """How much more of a company we hold than a rival is likely to."""
        return self._stocks[company] * len(self._companies) - self._stocks.total()

    def _prospect(self, at: tuple[int, int], cubes: Sequence[int], city: bool) -> int:
        """What a square would do for our lead with these cubes, shared out by who may win it."""
        there = self._squares.get(at, _BARE)
        strengths = {c: (3 * cubes.count(c) + self._support(at, c)) ** 2 for c in cubes}
        total = 0
        for company, strength in strengths.items():
            worth = 100 * (self._view.config.city_squares if city else 1)
            if there.resource:
                held = list(self._companies[company].resources).count(there.resource)
                others = held - (there.controller == company)
                # A tile also raises the worth of each one of its type that is won later.
                worth += 100 * (2 * others + 1) + 2 * self._percent_to_play
            total += self._edge(company) * worth * strength
        return total // sum(strengths.values()) if cubes else 0

    def _support(self, at: tuple[int, int], company: int) -> int:
        row, column = at
        steps = (-1, 0), (1, 0), (0, -1), (0, 1)
        around = (self._squares.get((row + down, column + right), _BARE) for down, right in steps)
        return sum((near.controller == company) + 2 * (near.hq == company) for near in around)
