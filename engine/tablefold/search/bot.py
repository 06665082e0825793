"""Information-set Monte Carlo tree search, for any game that can resample."""

from collections.abc import Sequence
from contextlib import suppress
from math import sqrt
from statistics import fmean, stdev

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.bots import AnyBot, Choice, RandomBot, action_of
from tablefold.engine import Chance, Legal, check_range
from tablefold.search.solver import Solver
from tablefold.search.thinking import Situation, ThinkingBot
from tablefold.search.tree import Tree, moves_among, name_of

MOST_STEPS = 10_000_000
# Fewer playouts than this for each move would only choose by noise.
_FEWEST_PLAYOUTS = 3
# With less than this many playouts in all, or worlds for the best move, there is little to go on.
_SCANT = 16
# Everyone sees how long a move takes, and a forced one needs no thought. This hides the difference.
_THINKING_SECONDS = 1.5


class _Candidate(Struct):
    move: Message | None
    gains: list[float] = field(default_factory=list)
    """In each world so far, its worth less that of the guide's move."""


class SearchBot(ThinkingBot[Message]):
    """Tries its moves in worlds that fit what it knows, and drops the worse half again and again.

    Every move is tried in the same worlds with the same chance, so that luck cancels out.
    """

    def __init__(self, guide: AnyBot | None = None, steps: int | None = None) -> None:
        """`steps` is how many moves it may simulate for one of its own."""
        self._guide = guide or RandomBot()
        self._steps = self._guide.search_steps if steps is None else steps
        check_range("steps", self._steps, 1, MOST_STEPS)

    def choose(
        self, seat: int, view: Message, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        return self._guide.choose(seat, view, legal, asked, chance)

    def delay_seconds(
        self, choice: Choice, reaction_seconds: float | None, chance: Chance
    ) -> float:
        thinking = _THINKING_SECONDS if reaction_seconds is None else 0
        return thinking + self._guide.delay_seconds(choice, reaction_seconds, chance)

    def think(self, situation: Situation[Message]) -> Message | None:
        impulse, world = situation.impulse, situation.world()
        moves = [*moves_among(situation.legal), *([None] if world.may_pass else [])]
        others = [move for move in moves if name_of(move) != name_of(impulse)]
        tree = Tree(self._guide)
        if not others:
            return impulse
        solver = Solver(world, self._steps // 2)
        if (exact := solver.best_move(situation.chance)) is not None:
            return exact
        tree.steps = solver.steps
        while tree.play_out(world, impulse, situation.chance, self._steps) is None:
            if tree.steps >= self._steps:
                return impulse
            world = situation.world()
        count = _affordable(
            len(others), (self._steps - solver.steps) // (tree.steps - solver.steps)
        )
        if not count:
            return impulse
        if count < len(others):
            ranked = [*self._next_best(situation, count), *situation.chance.shuffled(others)]
            others = list({name_of(move): move for move in ranked}.values())[:count]
        rivals = [_Candidate(move) for move in others]
        for heats_left in range(count.bit_length(), 0, -1):
            heat_ends = tree.steps + (self._steps - tree.steps) // heats_left
            while tree.steps < heat_ends:
                self._try_in_one_world(situation, tree, rivals)
            rivals.sort(key=lambda rival: -fmean(rival.gains or [0]))
            del rivals[max(1, len(rivals) // 2) :]
        return rivals[0].move if self._is_better(rivals[0].gains) else impulse

    def _next_best(self, situation: Situation[Message], count: int) -> list[Message]:
        """What the guide would choose if its earlier choices were not allowed."""
        left = {name_of(action_of(each)): each for each in situation.legal}
        picks = [situation.impulse]
        left.pop(name_of(situation.impulse), None)
        # A guide may count on some action being there, and is never asked like this in play.
        with suppress(Exception):
            while left and len(picks) <= count:
                legal = list(left.values())
                choice = self._guide.choose(
                    situation.seat, situation.view, legal, True, situation.chance
                )
                if choice is None or left.pop(name_of(choice.action), None) is None:
                    break
                picks.append(choice.action)
        return picks[1:]

    def _try_in_one_world(
        self, situation: Situation[Message], tree: Tree, rivals: list[_Candidate]
    ) -> None:
        world, key = situation.world(), situation.chance.below(2**64).to_bytes(8)
        worths = []
        for move in (situation.impulse, *(rival.move for rival in rivals)):
            if (worth := tree.play_out(world.clone(), move, Chance(key), self._steps)) is None:
                return
            worths.append(worth.get(situation.seat, 0))
        for rival, theirs in zip(rivals, worths[1:], strict=True):
            rival.gains.append(theirs - worths[0])

    def _is_better(self, gains: list[float]) -> bool:
        if len(gains) < _FEWEST_PLAYOUTS:
            return False
        # The standard errors by which it must beat the guide's move.
        doubt = 0 if isinstance(self._guide, RandomBot) else 2 if len(gains) < _SCANT else 1
        return fmean(gains) > doubt * stdev(gains) / sqrt(len(gains))


def _affordable(moves: int, playouts: int) -> int:
    """How many moves can be tried enough in the first heat."""
    if playouts < _SCANT:
        return 0
    while moves and (moves + 1) * moves.bit_length() * _FEWEST_PLAYOUTS > playouts:
        moves -= 1
    return moves
