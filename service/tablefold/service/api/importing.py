"""Bringing an exported match into the archive."""

from collections.abc import AsyncIterator

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.admin_pb2 import ImportMatchResponse
from tablefold.api.v1.errors_pb2 import Error
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import MatchError, audit, read_archive
from tablefold.engine.match import Match
from tablefold.engine.rules.errors import invalid
from tablefold.service.api.checks import check_size, too_large
from tablefold.service.archive.packing import EVENTS_IN_A_PAGE, Packed, pack_page
from tablefold.service.runtime.hub import Hub
from tablefold.service.store.layout import MATCH_ID

MOST_BYTES = 128 << 20
_MOST_RESULT_BYTES = 256 << 10
_LAST_MICROS = 1 << 62


async def import_match(hub: Hub, chunks: AsyncIterator[bytes]) -> ImportMatchResponse:
    archive, content = hub.around.require_archive(), bytearray()
    async for chunk in chunks:
        content += chunk
        if len(content) > MOST_BYTES:
            raise too_large(f"A match's file may have {MOST_BYTES:,} bytes.")
    try:
        verified = await hub.around.workers.run(_verify, content)
    except TimeoutError as late:
        raise too_large(f"The match is too long to verify. {late}") from None
    if isinstance(verified, Error):
        raise MatchError(verified.reason, verified.message)
    verified.kept_from_micros, result = hub.clock.now(), verified.result
    match_id = result.match.match_id
    try:
        known = await hub.load(match_id)
    except MatchError as error:
        if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_MATCH:
            raise
        if await archive.bring_in(verified):
            return ImportMatchResponse(match=(await hub.load(match_id)).info())
    else:
        if known.cursor == result.last_event:
            return ImportMatchResponse(match=known.info(), duplicate=True)
    raise MatchError(
        errors_pb2.ERROR_REASON_REQUEST_ID_REUSED,
        f"This server has, or once had, another match {match_id}. Nothing was imported.",
    )


def _verify(content: bytearray) -> Packed | Error:
    """In a worker."""
    try:
        log = read_archive(bytes(content))
        report = audit(log)
        if report.problem:
            raise invalid(f"The match does not verify. Event {report.bad_seq}: {report.problem}.")
        if not report.passed:
            raise invalid(
                "The match can't be verified: this server lacks its version of the rules."
            )
        match = Match.load(log)
        match.mark_imported()
        tally = match.tally()
        for entry in log:
            tally.note(entry)
        _check_fit(result := tally.result())
    except MatchError as error:
        # The damage is the file's, and must not be taken for the server's.
        is_damage = error.reason == errors_pb2.ERROR_REASON_LOG_DAMAGED
        reason = errors_pb2.ERROR_REASON_INVALID_REQUEST if is_damage else error.reason
        return Error(reason=reason, message=error.message)
    starts = range(0, len(log), EVENTS_IN_A_PAGE)
    pages = [pack_page(log[at : at + EVENTS_IN_A_PAGE]) for at in starts]
    return Packed(result, pages, 0, is_imported=True)


def _check_fit(result: MatchResult) -> None:
    """A match can verify and yet be one that no server would have made."""
    if not MATCH_ID.fullmatch(result.match.match_id):
        raise invalid(
            "The match was not played on a server: its id is not one that a server gives."
        )
    if not 0 <= result.match.created_micros <= result.closed_micros < _LAST_MICROS:
        raise invalid("The match's times are not real ones.")
    check_size("The match's result", result.ByteSize(), _MOST_RESULT_BYTES, "bytes")
