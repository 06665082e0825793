"""A process that counts results, and keeps its counts and its cursor in one SQLite file."""

import sqlite3
import sys
import time
from contextlib import closing
from itertools import cycle

import grpc

from tablefold.api.v1.play_pb2 import WatchResultsRequest
from tablefold.api.v1.play_pb2_grpc import PlayServiceStub

SCHEMA = """
CREATE TABLE IF NOT EXISTS counted (number INTEGER, match_id TEXT);
CREATE TABLE IF NOT EXISTS place AS SELECT '' AS cursor;
"""


def follow(books, address, admin_key):
    [[cursor]] = books.execute("SELECT cursor FROM place")
    with grpc.insecure_channel(address) as channel:
        request = WatchResultsRequest(results_cursor=cursor)
        metadata = [("tablefold-admin-key", admin_key)]
        for frame in PlayServiceStub(channel).WatchResults(request, metadata=metadata):
            counted = [(result.number, result.match.match_id) for result in frame.results]
            with books:
                books.executemany("INSERT INTO counted VALUES (?, ?)", counted)
                # So that some kills come between the two writes.
                time.sleep(0.1 if counted else 0)
                books.execute("UPDATE place SET cursor = ?", [frame.results_cursor])


def main(path, admin_key, *addresses):
    with closing(sqlite3.connect(path, timeout=60)) as books:
        books.executescript(SCHEMA)
        print("Counting", flush=True)
        for address in cycle(addresses):
            try:
                follow(books, address, admin_key)
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise
            time.sleep(0.05)


if __name__ == "__main__":
    main(*sys.argv[1:])
