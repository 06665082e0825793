"""Exact play by alpha-beta, where two seats take turns with no secrets or chance to the end."""

from google.protobuf.message import Message

from tablefold.engine import ALL, Chance, Ranged
from tablefold.search.simulator import Simulator, draws_in

# With a longer line than this it gives up at once, and leaves the budget to playouts.
_LONGEST_LINE = 12
_LOSS, _WIN = -1, 1


class _Unsolved(Exception):
    pass


class Solver:
    def __init__(self, world: Simulator, most_steps: int) -> None:
        self._root, self._seat, self._most_steps = world, world.mover, most_steps
        self._bounds: dict[tuple[int, bytes], tuple[int, int]] = {}
        """The least and the most that each position is known to be worth to the seat."""
        self.steps = 0

    def best_move(self, chance: Chance) -> Message | None:
        """None if it can't tell, or if every move loses to perfect play."""
        root, best, worth = self._root, None, _LOSS
        if root.players != 2 or root.game.hidden_parts(root.state, self._seat):
            return None
        try:
            for move in chance.shuffled(_moves_in(root)):
                if (found := self._worth_of(root, move, worth, _WIN, 1)) > worth:
                    best, worth = move, found
                if worth == _WIN:
                    break
        except _Unsolved:
            return None
        return best

    def _worth_of(self, before: Simulator, move: Message, low: int, high: int, depth: int) -> int:
        """It is exact between `low` and `high`, and only a bound at or beyond either."""
        if self.steps >= self._most_steps or depth > _LONGEST_LINE:
            raise _Unsolved
        self.steps += 1
        world = before.clone()
        world.step(world.mover, move)
        if draws_in(world) != draws_in(before):
            raise _Unsolved
        if world.outcome is not None:
            ranks = {each.seat: each.rank for each in world.outcome.standings}
            return ranks[3 - self._seat] - ranks[self._seat]
        key = world.mover, world.view(ALL).SerializeToString(deterministic=True)
        least, most = self._bounds.get(key, (_LOSS, _WIN))
        if least >= high or least == most:
            return least
        if most <= low:
            return most
        is_ours = world.mover == self._seat
        worth = low if is_ours else high
        for reply in _moves_in(world):
            window = (worth, high) if is_ours else (low, worth)
            found = self._worth_of(world, reply, *window, depth + 1)
            worth = max(worth, found) if is_ours else min(worth, found)
            if worth >= high if is_ours else worth <= low:
                break
        self._bounds[key] = worth if worth > low else least, worth if worth < high else most
        return worth


def _moves_in(world: Simulator) -> list[Message]:
    legal = world.legal_actions(world.mover)
    moves = [each for each in legal if not isinstance(each, Ranged)]
    if len(moves) < len(legal) or world.may_pass or len(world.actors) > 1:
        raise _Unsolved
    return moves
