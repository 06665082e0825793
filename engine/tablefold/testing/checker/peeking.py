"""Whether a bot's moves depend on anything that its seat may not know."""

from typing import Any

from google.protobuf.message import Message

from tablefold.bots import AnyBot, sensible_bot
from tablefold.bots.driver import Plan, Player
from tablefold.engine import AnyGame, Chance, check_range
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.game import require_resampling
from tablefold.search import ThinkingBot
from tablefold.search.headless import plan_of, start_match, step
from tablefold.search.options import config_with
from tablefold.search.position import position_of
from tablefold.search.simulator import world_of
from tablefold.search.thinking import think_over
from tablefold.search.told import Recall
from tablefold.testing.checker.laws.worlds import twin_of
from tablefold.testing.checker.report import CheckFailed, Law, brief
from tablefold.testing.checker.steps import playing

# So that a few decisions reach from the start of a match to its end.
_ONE_POSITION_IN = 4
_MOST_POSITIONS_A_DECISION = 1_000


def check_bot(
    game: AnyGame,
    bot: AnyBot,
    players: int = 0,
    *,
    decisions: int = 100,
    seed: int = 1,
    config: Message | None = None,
    **options: Any,
) -> None:
    """Ask a bot for its move in pairs of worlds that its seat can't tell apart.

    Raises `CheckFailed` if the two moves, or their delays, ever differ.
    """
    check_range("decisions", decisions, 1, 1_000_000)
    require_resampling(game)
    chance, whole = Chance.from_seed("peeking", seed), config_with(game, config, options)
    others = [sensible_bot(game.id)] * (players or game.min_players)
    positions_left = decisions * _MOST_POSITIONS_A_DECISION
    while decisions > 0:
        match = start_match(game, len(others), chance.below(2**64), whole)
        recall = Recall(match)
        while decisions > 0 and match.table.outcome is None:
            if not chance.below(_ONE_POSITION_IN):
                decisions -= _compare(match, chance.choice(playing(match)), bot, recall, chance)
            step(match, others, recall=recall)
            if not (positions_left := positions_left - 1):
                raise CheckFailed(Law.BOT_PEEKS, "The bot hardly ever moves: nothing to check.")


def _compare(real: FoldedMatch, seat: int, bot: AnyBot, recall: Recall, chance: Chance) -> bool:
    """Gives whether the bot had a move."""
    seed, twin = chance.below(2**64), twin_of(real, seat, chance)

    def plan_in(world: FoldedMatch) -> Plan | None:
        if (impulse := plan_of(world, seat, bot, seed, None)) is None:
            return None
        player = Player(seat, bot, world.is_asked(seat))
        plans = think_over([impulse], [player], position_of(world), seed, world.seq, recall)
        return plans[0] if plans else None

    ours, theirs = plan_in(real), plan_in(twin)
    where = f"In two worlds that seat {seat} can't tell apart, after event {real.seq},"
    if ours and isinstance(bot, ThinkingBot):
        samples = [world_of(position_of(world), seat, seed).state for world in (real, twin)]
        if samples[0] != samples[1]:
            raise CheckFailed(
                Law.RESAMPLING,
                f"{where} resample_hidden gives different states from the same chance, so a bot's"
                " worlds have traces of the true one. Sort what is hidden before drawing from it.",
            )
    if ours != theirs:
        raise CheckFailed(
            Law.BOT_PEEKS,
            f"{where} {type(bot).__name__} {_said(ours)} in one, and {_said(theirs)} in the other."
            " It reads a secret, remembers earlier calls, or has chance of its own.",
        )
    return ours is not None


def _said(plan: Plan | None) -> str:
    if plan is None:
        return "waits"
    return f"plays {brief(plan.action)} after {plan.delay_micros / 1e6:g} seconds"
