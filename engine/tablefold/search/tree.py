"""Playouts, and the tree that learns from them how each seat does best."""

from collections.abc import Sequence
from math import sqrt

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.bots import AnyBot, RandomBot, action_of, any_of, with_number
from tablefold.engine import Chance, Legal, Ranged
from tablefold.search.dropped import warn_of_dropped_playout
from tablefold.search.simulator import Simulator, news_for
from tablefold.search.worth import worth_of_appraisal, worth_of_outcome

# A playout in a game that has `appraise` stops after this many steps.
_HORIZON = 40
_EXPLORATION = 1.5
# A guide is trusted at a node for this many visits, and then gets this share of the exploring.
_TRUSTED_VISITS = 20
_GUIDES_SHARE = 0.8


def moves_among(legal: Sequence[Legal]) -> list[Message]:
    """A ranged action is tried at both ends and in the middle."""
    moves = []
    for each in legal:
        if isinstance(each, Ranged):
            numbers = dict.fromkeys((each.min, (each.min + each.max) // 2, each.max))
            moves += [with_number(each, number) for number in numbers]
        else:
            moves.append(action_of(each))
    return moves


def name_of(move: Message | None) -> object:
    return None if move is None else (type(move), move.SerializeToString())


def make(world: Simulator, move: Message | None) -> None:
    """The mover's move, where None is a pass."""
    if move is None:
        world.pass_go()
    else:
        world.step(world.mover, move)


class _Tally(Struct):
    visits: int = 0
    worth: float = 0


class _Node(Struct):
    """One seat's decision, in all the worlds where it has been told the same since the root."""

    whole: _Tally = field(default_factory=_Tally)
    moves: dict[object, _Tally] = field(default_factory=dict)


class Tree:
    def __init__(self, guide: AnyBot) -> None:
        self._guide = None if isinstance(guide, RandomBot) else guide
        self._nodes: dict[int, _Node] = {}
        self.steps = 0

    def play_out(
        self, world: Simulator, first: Message | None, chance: Chance, most_steps: int
    ) -> dict[int, float] | None:
        """What the first move led to for each seat, or None if it was cut off or dropped."""
        try:
            return self._play_out(world, first, chance, most_steps)
        except Exception as error:
            # Play may be unable to reach an imagined world, and then the rules needn't hold in it.
            warn_of_dropped_playout(world.game.id, error)
            self.steps += 1
            return None

    def _play_out(
        self, world: Simulator, first: Message | None, chance: Chance, most_steps: int
    ) -> dict[int, float] | None:
        path: list[tuple[int, _Tally]] = []
        is_in_tree, horizon = True, self.steps + _HORIZON
        if self.steps >= most_steps:
            return None
        make(world, first)
        self.steps += 1
        while world.outcome is None:
            if self.steps == horizon and (appraisal := world.game.appraise(world.state)):
                worth = worth_of_appraisal(appraisal)
                break
            if self.steps >= most_steps:
                return None
            move = self._usual_move(world, chance)
            if is_in_tree:
                node = self._nodes.setdefault(news_for(world.mover, world), _Node())
                is_in_tree = node.whole.visits > (_TRUSTED_VISITS if self._guide else 0)
                if is_in_tree:
                    move = self._promising_move(node, world, move)
                tally = node.moves.setdefault(name_of(move), _Tally())
                path += [(world.mover, node.whole), (world.mover, tally)]
            make(world, move)
            self.steps += 1
        else:
            worth = worth_of_outcome(world.outcome, world.players)
        for seat, tally in path:
            tally.visits += 1
            tally.worth += worth.get(seat, 0)
        return worth

    def _usual_move(self, world: Simulator, chance: Chance) -> Message | None:
        seat = world.mover
        legal = world.legal_actions(seat)
        if self._guide is None:
            return any_of(legal, chance)
        must_move = not world.may_pass
        if must_move and len(legal) == 1 and not isinstance(legal[0], Ranged):
            return legal[0]
        choice = self._guide.choose(seat, world.view(seat), legal, must_move, chance)
        if choice is None:
            return any_of(legal, chance) if must_move else None
        return choice.action

    def _promising_move(
        self, node: _Node, world: Simulator, usual: Message | None
    ) -> Message | None:
        """PUCT, among the moves that this world allows. An untried one is taken to be average."""
        moves = [usual, *moves_among(world.legal_actions(world.mover))]
        if world.may_pass:
            moves.append(None)
        average, urge = node.whole.worth / node.whole.visits, _EXPLORATION * sqrt(node.whole.visits)
        share = _GUIDES_SHARE if self._guide else 0

        def promise(move: Message | None) -> float:
            tally = node.moves.get(name_of(move)) or _Tally()
            prior = (1 - share) / len(moves) + (share if move is usual else 0)
            return (tally.worth + average + urge * prior) / (1 + tally.visits)

        return max(moves, key=promise)
