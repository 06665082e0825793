"""Finding matches. A term is a hash of one thing that a match can be found by."""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

from sqlalchemy import Connection, Executable, Select, bindparam, func, select

from tablefold.api.v1.lobby_pb2 import ListMatchesRequest
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.service.archive.schema import matches, results, terms
from tablefold.service.summaries import as_listed, passes

_AT_A_TIME = 1000

_BACK = (
    select(terms.c.listing)
    .where(terms.c.term == bindparam("term"))
    .where(terms.c.listing >= bindparam("since"), terms.c.listing < bindparam("before"))
    .order_by(terms.c.listing.desc())
)
_REACH = _BACK.offset(bindparam("skipped")).limit(1)
_OTHER = terms.alias("other")
_OTHERS_FOUND = select(func.count()).where(
    _OTHER.c.term.in_(bindparam("others", expanding=True)), _OTHER.c.listing == terms.c.listing
)


def _with_results(listings: Select[Any]) -> Executable:
    # Subqueries, unlike joins, leave a planner no choice but to look each row up by its key.
    page = listings.limit(bindparam("count")).subquery()
    return select(
        page.c.listing,
        select(results.c.result).where(results.c.listing == page.c.listing).scalar_subquery(),
        select(matches.c.is_imported).where(matches.c.listing == page.c.listing).scalar_subquery(),
    )


_BY_ONE = _with_results(_BACK)
_BY_SEVERAL = _with_results(_BACK.where(_OTHERS_FOUND.scalar_subquery() == bindparam("needed")))


class Found(NamedTuple):
    matches: list[tuple[bytes, MatchInfo]]
    """With their listings, newest first."""
    reached: bytes
    """The listing that it has looked back to, or empty if it has looked at all."""


def terms_of(info: MatchInfo) -> set[int]:
    """Stored rows depend on these."""
    players = (player.player_id for player in info.players)
    found_by = [("any",), *_named(info.game, players, info.settings.labels)]
    seats = {_seat_term(each.identity, each.player_id) for each in info.players if each.identity}
    return seats | {_term(info.settings.unlisted, each) for each in found_by}


def history(
    connection: Connection, identity: int, player_id: str, before: bytes, count: int
) -> dict[bytes, MatchResult]:
    """The results of a signed-in player's newest matches that are older than this listing."""
    values = {"term": _seat_term(identity, player_id), "since": b"", "before": before}
    return _results(connection, _BY_ONE, values | {"count": count})


def search(
    connection: Connection,
    query: ListMatchesRequest,
    span: tuple[bytes, bytes],
    count: int,
    *,
    unlisted: bool,
) -> Found:
    """One step back through the listings of the span. It finds `count` matches at most."""
    wanted = [*_named(query.game, [query.player_id], query.labels)] or [("any",)]
    needed = {_term(unlisted, each) for each in wanted}
    values = {"since": span[0], "before": span[1], "count": count}
    if len(needed) == 1:
        reached, candidates = b"", _results(connection, _BY_ONE, values | {"term": needed.pop()})
    else:
        reached, leader = _rarest(connection, needed, span)
        others = list(needed - {leader})
        values |= {"term": leader, "since": reached or span[0]}
        values |= {"others": others, "needed": len(others)}
        candidates = _results(connection, _BY_SEVERAL, values)
    if len(candidates) == count:
        reached = min(candidates)
    found = []
    for listing in sorted(candidates, reverse=True):
        info = as_listed(candidates[listing].match)
        # Two things may have one hash.
        if info.match_id and passes(info, query) and info.settings.unlisted == unlisted:
            found.append((listing, info))
    return Found(found, reached)


def _rarest(
    connection: Connection, needed: set[int], span: tuple[bytes, bytes]
) -> tuple[bytes, int]:
    """The term whose newest matches reach furthest back, after the listing that they reach.

    That is empty if they cover the span.
    """
    values, reaches = {"since": span[0], "before": span[1], "skipped": _AT_A_TIME - 1}, []
    for term in needed:
        if (reach := connection.scalar(_REACH, values | {"term": term})) is None:
            return b"", term
        reaches.append((reach, term))
    return min(reaches)


def _results(
    connection: Connection, statement: Executable, values: Mapping[str, object]
) -> dict[bytes, MatchResult]:
    found = {}
    for listing, stored, is_imported in connection.execute(statement, values).all():
        # A row that the database has lost gives an empty result, which still counts to the page.
        found[listing] = result = MatchResult.FromString(stored or b"")
        result.match.imported = bool(is_imported)
    return found


def _seat_term(identity: int, player_id: str) -> int:
    return _term(False, ("seat", str(identity), player_id))


def _named(
    game: str, player_ids: Iterable[str], labels: Mapping[str, str]
) -> Iterator[tuple[str, ...]]:
    if game:
        yield "game", game
    yield from (("player", player_id) for player_id in player_ids if player_id)
    yield from (("label", *label) for label in labels.items())


def _term(is_unlisted: bool, parts: tuple[str, ...]) -> int:
    digest = blake2b(json.dumps([is_unlisted, *parts]).encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
