"""Transactions on matches that only the archive has."""

from tablefold.engine import MatchError
from tablefold.service.metrics import Metrics
from tablefold.service.runtime.batcher import Batched, Batcher
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.store.logs import Append


class ArchiveBatcher(Batcher):
    """Such a match takes no events, so its head check only asks whether it has been deleted."""

    def __init__(self, around: Surroundings, metrics: Metrics) -> None:
        super().__init__([], around.logs, metrics)
        self._around = around

    async def _send(self, batch: dict[Batched, Append]) -> None:
        match_ids = [append.match_id.decode() for append in batch.values()]
        try:
            kept = await self._around.require_archive().last_marks(match_ids)
        except MatchError as error:
            for match in batch:
                match.give_up(error)
            return
        for match, append in batch.items():
            try:
                match.finish("written" if append.mark in kept else "diverged")
            except Exception as error:
                match.give_up(error)
