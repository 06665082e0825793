"""Turning a `ForkMatchRequest` into a match, once, however often it is sent."""

import secrets
from functools import partial

from tablefold.api.v1.lobby_pb2 import ForkMatchRequest, ForkMatchResponse
from tablefold.engine import find_game, forks
from tablefold.engine.forks import Branch
from tablefold.engine.match import Match, Snapshots
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.access import SignedIn
from tablefold.service.api.checks import check_packed, too_large
from tablefold.service.api.creating import Creation, hash_of_request
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.statuses import logging_faults

# Bots wait for the same workers. And a position that is slow there would be slow on the loop.
_CPU_SECONDS = 5
_MEMORY_BYTES = 1 << 30


async def fork_match(
    hub: Hub, request: ForkMatchRequest, player: SignedIn | None
) -> ForkMatchResponse:
    if bool(request.match_id) == bool(request.file):
        raise invalid("Give the parent's match_id, or its file, and not both.")
    creation, request_hash = Creation(request, hub.settings), hash_of_request(request)

    def find(transaction: Transaction, _: int) -> ForkMatchResponse | None:
        match = transaction.found
        return None if match is None else creation.answer(ForkMatchResponse(), match, request_hash)

    # A retry must not need the parent, which may have been deleted since.
    if (response := await hub.command(creation.match_id, find)) is not None:
        return response
    branch = await _branch(hub, request, player)
    check_packed("The config", branch.parent.config, hub.settings.max_config_bytes)
    asked = request.settings if request.HasField("settings") else None
    game, settings = find_game(branch.parent.game), forks.settings_for(branch.parent, asked)

    def work(transaction: Transaction, now: int) -> ForkMatchResponse:
        if transaction.found is None:
            keyed = creation.keyed(settings, game, request_hash)
            match = forks.create_fork(game, creation.match_id, settings, branch, keyed, now)
            creation.seat_bots(match, list(forks.bots_for(branch, request.bots)), now)
            transaction.found = match
        return creation.answer(ForkMatchResponse(), transaction.match, request_hash)

    return await hub.command(creation.match_id, work)


async def _branch(hub: Hub, request: ForkMatchRequest, player: SignedIn | None) -> Branch:
    """Whatever may have come from outside is first handled by a worker, within its limits."""
    check = partial(hub.around.searchers.run, cpu_seconds=_CPU_SECONDS, memory_bytes=_MEMORY_BYTES)
    seed = str(request.seed) if request.HasField("seed") else secrets.token_hex(32)
    try:
        if request.file:
            branch = await check(forks.branch_of_file, request.file, request.seq)
        else:
            branch = await _branch_of_match(hub, request, access.hash_of(request.token, player))
        return await check(forks.prepare, branch, seed if request.redeal else None)
    except TimeoutError as late:
        raise too_large(f"The position could not be checked. {late}") from None
    except MemoryError:
        raise too_large("The position could not be checked in 1 GiB of memory.") from None


async def _branch_of_match(hub: Hub, request: ForkMatchRequest, hashed: bytes) -> Branch:
    def admit(match: Match) -> Match:
        access.require_watcher(match, hashed)
        access.require_closed(match, "forked")
        return match

    parent = await hub.read(request.match_id, hashed, admit)
    seq = forks.event_to_fork(parent, request.seq)
    playhead = parent.playhead(seq, Snapshots(0))
    async with hub.history.turn_of((request.match_id, "response")):
        with logging_faults(request.match_id):
            async for _ in hub.history.pages(parent, 0, seq, playhead.step):
                pass
    return forks.branch_at(parent, playhead)
