"""The offer of a rematch, on the table of a match that has ended."""

import asyncio
from contextlib import suppress

from rich.text import Text

from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.terminal.widgets import key_hints
from tablefold.client import TablefoldError
from tablefold.engine import listed
from tablefold.engine.rules.wording import plain

_LOOK_SECONDS = 2


class RematchOffer:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._lobby: MatchInfo | None = None
        """Empty until somebody answers, and `None` if the server allows this player no rematch."""

    @property
    def is_open(self) -> bool:
        return self._lobby is not None and not self._lobby.HasField("outcome")

    @property
    def is_offered(self) -> bool:
        return self.is_open and bool(self._askers)

    @property
    def _askers(self) -> list[str]:
        players = self._lobby.players if self._lobby else ()
        return [plain(player.name) for player in players if not player.bot]

    async def watch(self) -> None:
        """The result is worth more than the offer, so a failure here only takes the offer away."""
        with suppress(TablefoldError):
            while not (lobby := await self._seat.look_at_rematch()).HasField("outcome"):
                self._lobby = lobby
                await asyncio.sleep(_LOOK_SECONDS)
            self._lobby = lobby
            return
        self._lobby = None

    async def answer(self, *, agrees: bool) -> str:
        """What went wrong as a sentence, or else nothing."""
        try:
            self._lobby = await self._seat.answer_rematch(agrees=agrees)
        except TablefoldError as error:
            return error.message
        return ""

    def hint(self, usual: dict[str, str]) -> Text:
        if self.is_offered:
            lead = Text(f"Rematch offered by {listed(self._askers)}.  ", "bold green")
            return lead + key_hints({"r": "accept", "n": "decline"} | usual)
        if self.is_open:
            return key_hints({"r": "rematch"} | usual)
        lead = Text(f"{plain(self._lobby.outcome.text)}  " if self._lobby else "")
        return lead + key_hints(usual)
