"""The warning for a prompt that asks question after question under one key."""

from collections import defaultdict

from tablefold.engine.referee.folded import FoldedMatch
from tablefold.testing.checker.report import Warn

_QUESTIONS_TO_A_WARNING = 3


class PromptKeys:
    """Follows the prompts of one match that play waits for, except those that restart."""

    def __init__(self) -> None:
        self._keys: defaultdict[str, set[int]] = defaultdict(set)
        self._openings: defaultdict[tuple[int, str], set[int]] = defaultdict(set)

    def note(self, match: FoldedMatch) -> None:
        """Call it after each event."""
        if match.table.outcome is not None:
            return
        restarting = {each.kind for each in match.game.prompts(match.table.state) if each.restarts}
        for prompt in match.open_prompts:
            if prompt.seat and not prompt.optional and prompt.kind not in restarting:
                self._keys[prompt.kind].add(prompt.key)
                self._openings[prompt.seat, prompt.kind].add(prompt.opened_seq)

    def conclude(self, warn: Warn) -> None:
        for (seat, kind), openings in self._openings.items():
            if len(self._keys[kind]) == 1 and len(openings) >= _QUESTIONS_TO_A_WARNING:
                warn(
                    f"prompt {kind}",
                    f"The key of the prompt {kind} never changed, though seat {seat} was asked it"
                    f" {len(openings):,} times. In `prompts`, give each new question a new key."
                    " Otherwise two in a row share a clock, and a late answer lands on the second.",
                )
