"""What a game may use while it decides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.engine.rules.audience import Audience
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.errors import Refused
from tablefold.engine.rules.prompts import OpenPrompt


class Context(ABC):
    seq: int
    """The number of the event being decided. In a fork, it counts on from the parent's."""
    seen: int
    """The last event that the sender saw."""
    clock_micros: int
    """The match clock."""
    rules_version: int
    """The rules to decide by: the game's current ones, except in the audit of an older match."""
    chance: Chance
    _open_prompts: Sequence[OpenPrompt]
    _seq_offset = 0
    """How far `seq` and `seen` are ahead of the log's numbers, which the prompts have."""

    @abstractmethod
    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None:
        """Store a fact and fold it at once, so that the next line sees the new state.

        Viewers outside the audience get `cover`, the face-down form, or else nothing.
        """

    def answering(self, seat: int, *kinds: str) -> None:
        """Refuse unless `seat` has an open prompt, of one of `kinds` if given, that it has seen."""
        asked = False
        for prompt in self._open_prompts:
            if prompt.seat == seat and (not kinds or prompt.kind in kinds):
                if prompt.opened_seq + self._seq_offset <= self.seen:
                    return
                asked = True
        if asked:
            raise Refused("NOT_SEEN", "The table has moved on: look again, then answer.")
        raise Refused("NOT_ASKED", "You are not being asked for that now.")
