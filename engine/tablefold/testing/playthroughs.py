"""A readable record of one match, so that a change of rules or wording shows as a diff."""

from textwrap import indent
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import Message

from tablefold.engine import ALL, AnyGame
from tablefold.engine.present.position import legal_for
from tablefold.engine.present.redaction import event_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.headless import start_match
from tablefold.search.options import config_with
from tablefold.testing.checker.laws.one_world import require_accepted
from tablefold.testing.checker.report import CheckFailed, Law
from tablefold.testing.checker.run import MAX_EVENTS
from tablefold.testing.checker.steps import Step, take
from tablefold.testing.checker.styles import RANDOM, Players

_USUAL_PLAYERS = 3


def playthrough(
    game: AnyGame, players: int = 0, *, seed: int = 1, config: Message | None = None, **options: Any
) -> str:
    """One match of random play, seen whole, as text. It uses no bot, so tuning one changes nothing.

    By default there are three players, or as near to that as the game allows. Options are
    keywords, or a whole `config`.
    """
    players = players or min(max(_USUAL_PLAYERS, game.min_players), game.max_players)
    match = start_match(game, players, seed, config_with(game, config, options))
    chooser = Players(RANDOM, seed)
    lines = [f"{game.title}: {players} players, seed {seed}, {RANDOM.name}", "", *_event(match)]
    while (outcome := match.table.outcome) is None:
        if match.seq >= MAX_EVENTS:
            raise CheckFailed(Law.ENDS, f"{game.id} has no outcome after {match.seq:,} events.")
        step = chooser.next_step(match)
        lines += _choice(match, step)
        require_accepted(step, take(match, step))
        lines += _event(match)
    lines += ["", f"Outcome: {outcome.reason}"]
    lines += (f"  Seat {s.seat}: rank {s.rank}, score {s.score}" for s in outcome.standings)
    lines += [
        "",
        "The table at the end:",
        indent(_by_field(game.view(match.table.state, ALL)), "  "),
    ]
    return "\n".join(lines) + "\n"


def _choice(match: FoldedMatch, step: Step) -> list[str]:
    if step.action is None:
        return []
    label = match.game.describe_action(step.action, match.game.view(match.table.state, step.seat))
    kinds = "".join(f", {prompt.kind}" for prompt in match.open_prompts if prompt.seat == step.seat)
    return [f"      > Seat {step.seat}{kinds}, 1 of {len(legal_for(match, step.seat))}: {label}"]


def _event(match: FoldedMatch) -> list[str]:
    return [f"{match.seq:>4}  {event_for(match, match.last, ALL).text}"]


def _by_field(view: Message) -> str:
    """The text format, with a line for each top-level value."""
    lines: list[str] = []
    for line in text_format.MessageToString(view, as_utf8=True).splitlines():
        if line.startswith((" ", "}")):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line)
    return "\n".join(lines)
