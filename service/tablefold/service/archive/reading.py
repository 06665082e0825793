"""Reading the archive. A match may be deleted between any two statements."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import Entry
from tablefold.engine.rules.errors import DamagedLog
from tablefold.service.archive.packing import EVENTS_IN_A_PAGE, Packed, unpack_page
from tablefold.service.archive.schema import identity, matches, pages, results
from tablefold.service.store.logs import unknown_match

RESULTS_AT_A_TIME = 200
_EVENTS_AT_A_TIME = 20_000

_FIND = (
    select(matches.c.listing, matches.c.events, matches.c.is_imported)
    .where(matches.c.match_id == bindparam("match_id"))
    .order_by(matches.c.listing.desc())
)
_PAGES = select(pages.c.page, pages.c.events).where(
    pages.c.listing == bindparam("listing"),
    pages.c.page.between(bindparam("first"), bindparam("last")),
)
_LAST_NUMBER = select(func.max(results.c.number))
_NAME = select(identity.c.name)


class Archived(NamedTuple):
    listing: bytes
    events: int
    is_imported: bool


def name_and_last_number(connection: Connection) -> tuple[str, int]:
    return connection.execute(_NAME).scalar_one(), last_number(connection)


def last_number(connection: Connection) -> int:
    return connection.scalar(_LAST_NUMBER) or 0


def find(connection: Connection, match_id: str) -> Archived | None:
    row = connection.execute(_FIND, {"match_id": match_id}).first()
    return None if row is None else Archived(*row)


def last_marks(connection: Connection, match_ids: Sequence[str]) -> set[bytes]:
    return set(connection.scalars(select(matches.c.mark).where(matches.c.match_id.in_(match_ids))))


def entries(connection: Connection, match_id: str, after: int, through: int) -> list[Entry]:
    """The events after one number and through another."""
    if (archived := find(connection, match_id)) is None:
        raise unknown_match(match_id)
    first, last = after // EVENTS_IN_A_PAGE, (through - 1) // EVENTS_IN_A_PAGE
    wanted = {"listing": archived.listing, "first": first, "last": last}
    found, events = {row.page: row.events for row in connection.execute(_PAGES, wanted)}, []
    if not found and find(connection, match_id) != archived:
        raise unknown_match(match_id)
    for page in range(first, last + 1):
        try:
            events += unpack_page(found[page])
        except (KeyError, zlib.error):
            raise DamagedLog(
                page * EVENTS_IN_A_PAGE + 1, "its page in the database is missing or has changed"
            ) from None
    return events[after % EVENTS_IN_A_PAGE :][: through - after]


def results_of(connection: Connection, listings: Sequence[bytes]) -> dict[bytes, MatchResult]:
    wanted = select(results.c.listing, results.c.result).where(results.c.listing.in_(listings))
    return {key: MatchResult.FromString(stored) for key, stored in connection.execute(wanted)}


def results_after(connection: Connection, number: int, count: int) -> list[MatchResult]:
    wanted = select(results.c.result).where(results.c.number.between(number + 1, number + count))
    stored = connection.scalars(wanted.order_by(results.c.number))
    return [MatchResult.FromString(each) for each in stored]


def packed_after(connection: Connection, number: int, last: int) -> list[Packed]:
    """The next few results, up to number `last`, each with its match if that is still kept."""
    batch, events = {}, 0
    for result in results_after(connection, number, min(RESULTS_AT_A_TIME, last - number)):
        packed = Packed(result, [], 0)
        batch[packed.listing] = packed
        if (events := events + result.last_event.seq) >= _EVENTS_AT_A_TIME:
            break
    logs = (
        select(pages.c.listing, pages.c.events, matches.c.kept_from_micros, matches.c.is_imported)
        .join_from(pages, matches, pages.c.listing == matches.c.listing)
        .where(pages.c.listing.in_(batch), matches.c.listing.in_(batch))
        .order_by(pages.c.listing, pages.c.page)
    )
    for listing, page, kept_from_micros, is_imported in connection.execute(logs):
        packed = batch[listing]
        packed.pages.append(page)
        packed.kept_from_micros, packed.is_imported = kept_from_micros, is_imported
    return list(batch.values())
