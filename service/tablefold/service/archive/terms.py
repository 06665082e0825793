"""Finding matches. A term is a hash of one thing that a match can be found by."""

import json
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import NamedTuple

from sqlalchemy import BindParameter, Connection, bindparam, select

from tablefold.api.v1.lobby_pb2 import ListMatchesRequest
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.service.archive.schema import matches, results, terms
from tablefold.service.summaries import as_listed, passes

_AT_A_TIME = 1000

_HAS_TERM = terms.c.term == bindparam("term")
_NEWEST = (
    select(terms.c.listing)
    .where(_HAS_TERM, terms.c.listing >= bindparam("since"), terms.c.listing < bindparam("before"))
    .order_by(terms.c.listing.desc())
    .limit(bindparam("count"))
)
_WANTED: BindParameter[list[bytes]] = bindparam("listings", expanding=True)
_AMONG = select(terms.c.listing).where(_HAS_TERM, terms.c.listing.in_(_WANTED))
_RESULTS = select(results.c.listing, results.c.result).where(results.c.listing.in_(_WANTED))
_IMPORTED = select(matches.c.listing).where(matches.c.listing.in_(_WANTED), matches.c.is_imported)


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
    return _results(connection, list(connection.scalars(_NEWEST, values | {"count": count})))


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
    needed = [_term(unlisted, each) for each in wanted]
    size = count if len(needed) == 1 else _AT_A_TIME
    # The term whose newest matches reach furthest back is the rarest here, and leads.
    lists = []
    for term in needed:
        values = {"term": term, "since": span[0], "before": span[1], "count": size}
        newest = list(connection.scalars(_NEWEST, values))
        if not newest:
            return Found([], b"")
        lists.append((newest[-1] if len(newest) == size else b"", len(newest), term, newest))
    (reached, _, _, listings), *others = sorted(lists)
    for _, _, term, _ in others:
        listings = list(connection.scalars(_AMONG, {"term": term, "listings": listings}))
    listings.sort(reverse=True)
    if len(listings) > count:
        del listings[count:]
        reached = listings[-1]
    found = []
    for listing, result in _results(connection, listings).items():
        info = as_listed(result.match)
        # Two things may have one hash.
        if passes(info, query) and info.settings.unlisted == unlisted:
            found.append((listing, info))
    return Found(sorted(found, key=lambda each: each[0], reverse=True), reached)


def _results(connection: Connection, listings: list[bytes]) -> dict[bytes, MatchResult]:
    imported = set(connection.scalars(_IMPORTED, {"listings": listings}))
    found = {}
    for listing, stored in connection.execute(_RESULTS, {"listings": listings}):
        found[listing] = result = MatchResult.FromString(stored)
        result.match.imported = listing in imported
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
