"""A hub that also shows one match from a file, which is never stored and takes no events."""

from collections.abc import Callable
from typing import TypeVar

from tablefold.engine import Entry
from tablefold.engine.match import Match, Role
from tablefold.service.metrics import Metrics
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.streams.history import History

T = TypeVar("T")


class _OpenMatch(Match):
    """A file has only the hashes of its tokens, and whoever holds it can read it all anyway."""

    def role_of(self, token_hash: bytes) -> Role:
        return Role(is_spectator=True)


class FileHub(Hub):
    def __init__(
        self, around: Surroundings, metrics: Metrics, *, is_cluster: bool, log: list[Entry]
    ) -> None:
        super().__init__(around, metrics, is_cluster=is_cluster)
        self._log, self._shown = log, _OpenMatch.load(log)
        self._shown.mark_imported()
        self.history = History(self._read_log, around.scheduler)

    async def read(self, match_id: str, token_hash: bytes, work: Callable[[Match], T]) -> T:
        if self._shown.charter.match_id == match_id:
            return work(self._shown)
        return await super().read(match_id, token_hash, work)

    async def _read_log(self, match_id: str, after: int, through: int) -> list[Entry]:
        if match_id == self._shown.charter.match_id:
            return self._log[after:through]
        return await self.around.read_log(match_id, after, through)
