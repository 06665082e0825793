"""Changing the archive. Each function runs under the writers' lock."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, delete, insert, select

from tablefold.service.archive import ratings, reading
from tablefold.service.archive.packing import Packed
from tablefold.service.archive.schema import matches, pages, results, terms
from tablefold.service.archive.terms import terms_of

EXPIRED_AT_A_TIME = 100

_DELETE_TERM = delete(terms).where(
    terms.c.term == bindparam("old_term"), terms.c.listing == bindparam("old_listing")
)


def store(connection: Connection, batch: Sequence[Packed]) -> list[Packed]:
    """Add those that have no result yet, and give them. So doing it twice changes nothing."""
    known = reading.results_of(connection, [each.listing for each in batch])
    new = list({each.listing: each for each in batch if each.listing not in known}.values())
    rows = []
    for number, each in enumerate(new, reading.last_number(connection) + 1):
        each.result.number = number
        stored = each.result.SerializeToString()
        rows.append({"number": number, "listing": each.listing, "result": stored})
    if rows:
        connection.execute(insert(results), rows)
    _add_matches(connection, [each for each in new if each.pages])
    ratings.add_results(connection, [each.result.match for each in new])
    return new


def bring_in(connection: Connection, packed: Packed) -> bool:
    """Add a match that may have been deleted here. False means that another has its place."""
    if store(connection, [packed]):
        return True
    [known] = reading.results_of(connection, [packed.listing]).values()
    if known.last_event != packed.result.last_event:
        return False
    if reading.find(connection, known.match.match_id) is None:
        _add_matches(connection, [packed])
    return True


def remove(connection: Connection, listings: Sequence[bytes]) -> None:
    """Delete all of these matches but their results."""
    old_terms = [
        {"old_term": term, "old_listing": listing}
        for listing, result in reading.results_of(connection, listings).items()
        for term in terms_of(result.match)
    ]
    if old_terms:
        connection.execute(_DELETE_TERM, old_terms)
    for table in (pages, matches):
        connection.execute(delete(table).where(table.c.listing.in_(listings)))


def expired(connection: Connection, before_micros: int) -> list[bytes]:
    due = select(matches.c.listing).where(matches.c.kept_from_micros <= before_micros)
    return list(
        connection.scalars(due.order_by(matches.c.kept_from_micros).limit(EXPIRED_AT_A_TIME))
    )


def _add_matches(connection: Connection, batch: Sequence[Packed]) -> None:
    if not batch:
        return
    match_rows = []
    page_rows: list[dict[str, object]] = []
    term_rows: list[dict[str, object]] = []
    for each in batch:
        listing, result = each.listing, each.result
        match_rows.append(
            {
                "listing": listing,
                "match_id": result.match.match_id,
                "events": result.last_event.seq,
                "mark": result.last_event.mark,
                "kept_from_micros": each.kept_from_micros,
                "is_imported": each.is_imported,
            }
        )
        page_rows += (
            {"listing": listing, "page": number, "events": page}
            for number, page in enumerate(each.pages)
        )
        term_rows += ({"term": term, "listing": listing} for term in terms_of(result.match))
    connection.execute(insert(matches), match_rows)
    connection.execute(insert(pages), page_rows)
    connection.execute(insert(terms), term_rows)
