"""Bots that get more than a view: their seat's history, and worlds that fit what it knows."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic, TypeVar

from google.protobuf.message import Message

from tablefold.bots import Bot, Choice, any_of
from tablefold.bots.driver import Plan, Player
from tablefold.engine import Chance, Legal
from tablefold.engine.rules.game import can_resample, require_resampling
from tablefold.search.position import Position
from tablefold.search.simulator import Simulator, world_of

ViewT = TypeVar("ViewT", bound=Message)

_SEEDS = 2**64


class Situation(Generic[ViewT]):
    """What one seat knows as it is about to move."""

    seat: int
    view: ViewT
    legal: Sequence[Legal]
    asked: bool
    """Play is waiting for this seat, so it must move."""
    impulse: Message
    """The action that the bot's `choose` gave."""
    chance: Chance

    def __init__(
        self,
        position: Position,
        player: Player,
        impulse: Message,
        chance: Chance,
        history: Callable[[], list[Message]],
    ) -> None:
        game, seat = position.game, player.seat
        self.seat, self.asked, self.impulse, self.chance = seat, player.is_asked, impulse, chance
        self.view = game.view(position.state, seat)
        self.legal = list(game.legal_actions(position.state, seat))
        self._game, self._history = game, history
        # The true position is not kept. Every later world is drawn from this first one.
        self._world = world_of(position, seat, chance.below(_SEEDS)) if can_resample(game) else None

    def history(self) -> list[Message]:
        """The game's facts so far as this seat got them, oldest first."""
        return self._history()

    def world(self) -> Simulator:
        """A newly drawn position that this seat can't tell from the true one. It has the go."""
        require_resampling(self._game)
        assert self._world is not None
        return self._world.redealt(self.seat, self.chance.below(_SEEDS))


class ThinkingBot(Bot[ViewT]):
    """Its `choose` is a first impulse, which settles whether and when it moves. Then it thinks."""

    def choose(
        self, seat: int, view: ViewT, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        return Choice(any_of(legal, chance))

    @abstractmethod
    def think(self, situation: Situation[ViewT]) -> Message | None:
        """A legal action, or None to wait for the next event if the seat is not asked."""


def think_over(
    plans: Sequence[Plan],
    players: Sequence[Player],
    position: Position,
    seed: int | str,
    played_seq: int,
    history: Callable[[int], list[Message]],
) -> list[Plan]:
    """Let the quickest bot think. The others needn't, as its move has them choose again."""
    seated = {player.seat: player for player in players}
    for place, plan in enumerate(plans):
        player, action = seated[plan.seat], plan.action
        if isinstance(player.bot, ThinkingBot):
            chance = Chance.from_seed("bot's thought", seed, played_seq, plan.seat)
            situation: Situation[Message] = Situation(
                position, player, action, chance, partial(history, plan.seat)
            )
            if (thought := player.bot.think(situation)) is None:
                continue
            action = thought
        return [plan._replace(action=action), *plans[place + 1 :]]
    return []
