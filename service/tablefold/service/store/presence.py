"""Where servers tell each other who is connected to them."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence

from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.layout import site_key

_SERVERS = site_key("present")
_PRESENCE = Script("presence.lua", "allow-oom")


class PresenceBoard:
    """One server's place on it."""

    def __init__(self, connection: Connection) -> None:
        self._redis, self._name = connection, secrets.token_hex(8)

    async def exchange(
        self,
        changes: Mapping[str, Iterable[bytes]],
        asked: Sequence[str],
        now: int,
        dies_at: int | None,
    ) -> tuple[bool, list[set[bytes]]]:
        """Gives whether Redis still knew this server, and the hashes elsewhere for each match."""
        told = [[each, " ".join(h.hex() for h in hashes)] for each, hashes in changes.items()]
        arguments = [self._name, now, dies_at or "", json.dumps(told), json.dumps(asked)]
        was_known, servers = await self._redis.run(_PRESENCE, [_SERVERS], arguments, hint=True)
        elsewhere: list[set[bytes]] = [set() for _ in asked]
        for answers in servers:
            for hashes, answer in zip(elsewhere, answers, strict=True):
                hashes.update(map(bytes.fromhex, (answer or b"").decode().split()))
        return bool(was_known), elsewhere
