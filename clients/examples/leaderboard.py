"""A leaderboard in SQLite that counts every result once, whenever it is stopped or killed.

    python leaderboard.py scores.db --server localhost:50051

The cursor is stored in the same transaction as the rows that its results changed, so after a crash
the two still agree.

It reads the archive's results, or the live feed if the server has no archive. A file stays with the
stream that it began on, because a place in one says nothing about the other.

Anyone can type any name or `player_id`, so players who signed in are counted in a separate table.
"""

import argparse
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import grpc

from tablefold.api.v1.errors_pb2 import ERROR_REASON_NO_DATABASE
from tablefold.api.v1.match_pb2 import IDENTITY_GUEST, IDENTITY_VERIFIED, MatchInfo
from tablefold.client import DEFAULT_ADDRESS, Client, TablefoldError

SCHEMA = """
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY, cursor TEXT NOT NULL);
INSERT OR IGNORE INTO feed VALUES (1, '');
CREATE TABLE IF NOT EXISTS standings (
    game TEXT, player TEXT, played INTEGER NOT NULL, won INTEGER NOT NULL,
    PRIMARY KEY (game, player)
);
CREATE TABLE IF NOT EXISTS signed_in_standings (
    game TEXT, player TEXT, played INTEGER NOT NULL, won INTEGER NOT NULL, identity TEXT,
    PRIMARY KEY (game, identity, player)
);
"""
COUNT = """
INSERT INTO standings VALUES (?, ?, 1, ?)
ON CONFLICT (game, player) DO UPDATE SET played = played + 1, won = won + excluded.won
"""
COUNT_SIGNED_IN = """
INSERT INTO signed_in_standings VALUES (?, ?, 1, ?, ?)
ON CONFLICT (game, identity, player) DO UPDATE SET played = played + 1, won = won + excluded.won
"""
RANKED = """
SELECT *, '' FROM standings UNION ALL SELECT * FROM signed_in_standings
ORDER BY game, won DESC, played, player
"""
IDENTITIES = {IDENTITY_VERIFIED: "verified", IDENTITY_GUEST: "guest"}
# Marks a stored cursor as one of the results. Any other is the live feed's.
RESULTS = "results:"


class Batch(NamedTuple):
    matches: list[MatchInfo]
    cursor: str
    caught_up: bool


def from_results(client: Client, cursor: str) -> Iterator[Batch]:
    for frame in client.watch_results(cursor.removeprefix(RESULTS)):
        matches = [result.match for result in frame.results]
        yield Batch(matches, RESULTS + frame.results_cursor, frame.caught_up)


def from_feed(client: Client, cursor: str) -> Iterator[Batch]:
    for frame in client.watch_matches(cursor, from_oldest=True, starts_and_results_only=True):
        for gap in frame.gaps:
            print(f"warning: {gap.match_id} is not counted. {gap.error.message}", file=sys.stderr)
        yield Batch([event.match for event in frame.events], frame.feed_cursor, frame.caught_up)


def has_archive(client: Client) -> bool:
    try:
        next(client.watch_results())
    except TablefoldError as error:
        if error.reason == ERROR_REASON_NO_DATABASE or error.code is grpc.StatusCode.UNIMPLEMENTED:
            return False
        raise
    return True


def count(database: sqlite3.Connection, match: MatchInfo) -> None:
    # Whoever chose the seed or forked the match knew the deal, an imported match was refereed
    # elsewhere, and a win over the server's bots is practice.
    is_known = match.seeded or match.HasField("origin")
    if is_known or match.imported or any(player.bot for player in match.players):
        return
    players = {player.seat: player for player in match.players}
    # A match that has just started, or was aborted, has no standings.
    for standing in match.outcome.standings:
        player = players[standing.seat]
        row = match.game, player.player_id or player.name, standing.rank == 1
        if identity := IDENTITIES.get(player.identity):
            database.execute(COUNT_SIGNED_IN, (*row, identity))
        else:
            database.execute(COUNT, row)


def follow(client: Client, database: sqlite3.Connection, *, once: bool) -> None:
    (cursor,) = database.execute("SELECT cursor FROM feed").fetchone()
    reads_results = cursor.startswith(RESULTS) if cursor else has_archive(client)
    for batch in (from_results if reads_results else from_feed)(client, cursor):
        with database:
            move = "UPDATE feed SET cursor = ? WHERE cursor = ?"
            if not database.execute(move, (batch.cursor, cursor)).rowcount:
                sys.exit("error: another leaderboard is writing to this database.")
            for match in batch.matches:
                count(database, match)
        cursor = batch.cursor
        if once and batch.caught_up:
            return


def show(database: sqlite3.Connection) -> None:
    for game, player, played, won, identity in database.execute(RANKED):
        # A name is the player's own text, and could hold a terminal's escapes.
        name = player if player.isprintable() else ascii(player)
        print(f"{game:<12} {name:<24} won {won} of {played}  {identity}".rstrip())


def main() -> None:
    parser = argparse.ArgumentParser(description="Keep a leaderboard of a server's matches.")
    parser.add_argument("database", help="the SQLite file, which is made if it is missing")
    parser.add_argument("--server", default=os.environ.get("TABLEFOLD_SERVER", DEFAULT_ADDRESS))
    parser.add_argument("--once", action="store_true", help="catch up, print it and exit")
    arguments = parser.parse_args()
    try:
        client = Client(arguments.server, api_key=os.environ.get("TABLEFOLD_API_KEY", ""))
        with client, closing(sqlite3.connect(arguments.database)) as database:
            database.executescript(SCHEMA)
            try:
                follow(client, database, once=arguments.once)
            except KeyboardInterrupt:
                print()
            show(database)
    except (TablefoldError, sqlite3.Error, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
