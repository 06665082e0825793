"""A site's long history, made up and written straight into the archive's tables."""

import base64
from contextlib import closing
from hashlib import blake2b

from tablefold.api.v1 import match_pb2, result_pb2
from tablefold.service.archive import schema
from tablefold.service.archive.packing import Packed
from tablefold.service.archive.terms import terms_of
from tablefold.service.store.layout import listing

GAMES = ("takeover", "mad", "franchise", "soldier-spy", "domination")
MODES = ("casual", "ranked", "blitz")
REGULAR = "regular"
"""The player who has a seat in one match of 19."""
MATCHES_OF_A_RARE_ONE = 200
_FIRST_MICROS, _MICROS_APART = 1_700_000_000_000_000, 30_000_000
_AT_A_TIME = 20_000


def rare_ones(size):
    """How many players there are for each seat, and how many clubs."""
    return size // MATCHES_OF_A_RARE_ONE


def listing_at(number):
    return listing(_id_of(number), _FIRST_MICROS + number * _MICROS_APART)


def _id_of(number):
    return base64.b32encode(blake2b(number.to_bytes(8), digest_size=10).digest()).decode().lower()


def made_up(number, size):
    """Each player's and club's matches are spread over the whole history, so none share a page."""
    created, digest = _FIRST_MICROS + number * _MICROS_APART, blake2b(number.to_bytes(8)).digest()
    result = result_pb2.MatchResult(
        number=number,
        started_micros=created + 5_000_000,
        ended_micros=created + 600_000_000,
        closed_micros=created + 601_000_000,
        last_event=match_pb2.Cursor(seq=150, mark=digest[:16]),
    )
    info, rare = result.match, rare_ones(size)
    info.match_id, info.game, info.created_micros = _id_of(number), GAMES[digest[0] % 5], created
    info.status, info.commitment = match_pb2.MATCH_STATUS_CLOSED, digest[32:]
    players = [f"north-{number % rare}", f"south-{number * 7 % rare}"]
    players += [REGULAR] * (number % 19 == 0)
    info.settings.players, info.settings.spectators = len(players), match_pb2.SPECTATORS_ANYONE
    info.settings.labels.update(mode=MODES[number % 3], club=str(number * 11 % rare))
    info.outcome.reason, info.outcome.text = "LAST_STANDING", "Seat 1 wins, as the last one left."
    for seat, player_id in enumerate(players, 1):
        player = info.players.add(seat=seat, name=player_id.title(), player_id=player_id)
        player.identity = match_pb2.IDENTITY_VERIFIED
        info.outcome.standings.add(seat=seat, rank=seat, score=digest[seat])
        result.seats.add(seat=seat, departure=result_pb2.DEPARTURE_PLAYED_OUT)
    return Packed(result, [digest], result.closed_micros)


def fill(databases, size):
    """The rows that `writing.store` would add, in the same order, but many times faster."""
    for first in range(1, size + 1, _AT_A_TIME):
        rows = {schema.results: [], schema.matches: [], schema.pages: [], schema.terms: []}
        results, matches, pages, terms = rows.values()
        for number in range(first, min(first + _AT_A_TIME, size + 1)):
            packed = made_up(number, size)
            key, result, last = packed.listing, packed.result, packed.result.last_event
            results.append((number, key, result.SerializeToString()))
            matches.append(
                (key, result.match.match_id, last.seq, last.mark, packed.kept_from_micros, False)
            )
            pages.append((key, 0, packed.pages[0]))
            terms += ((term, key) for term in terms_of(result.match))
        for database in databases:
            with closing(database.engine.raw_connection()) as raw:
                _WRITERS[database.kind](raw.cursor(), rows)
                raw.commit()
    for database in databases:
        if database.kind == "postgres":
            # Autovacuum would have done this over the years, and not during the measuring.
            with database.engine.connect() as connection:
                connection.execution_options(isolation_level="AUTOCOMMIT")
                connection.exec_driver_sql("VACUUM ANALYZE")
                connection.exec_driver_sql("CHECKPOINT")


def _insert(cursor, rows):
    cursor.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000")
    for table, values in rows.items():
        places = ", ".join("?" * len(table.columns))
        cursor.executemany(f"INSERT INTO {table.name} VALUES ({places})", values)


def _copy(cursor, rows):
    for table, values in rows.items():
        with cursor.copy(f"COPY {table.name} FROM STDIN") as copy:
            for row in values:
                copy.write_row(row)


_WRITERS = {"sqlite": _insert, "postgres": _copy}
