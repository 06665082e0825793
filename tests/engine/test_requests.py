"""The table of request ids agrees with a plain list, through collisions, growth and rewinds."""

from copy import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablefold.api.v1.log_pb2 import Record
from tablefold.bots import sensible_bot
from tablefold.engine import installed_games
from tablefold.engine.referee.requests import RequestIndex, key_of
from tablefold.search.headless import play

# Many of these share a slot, at the table's end too, where a run wraps round.
KEYS = [low + 1024 * high for low in (-1, 0, 1, 2) for high in range(-20, 20)]
ROUNDS = st.tuples(st.lists(st.sampled_from(KEYS), max_size=90), st.integers(0, 50))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(ROUNDS, max_size=5))
def test_it_finds_the_first_event_of_each_key_and_no_other(rounds):
    requests, keys = RequestIndex(), []
    for added, dropped in rounds:
        for key in added:
            keys.append(key)
            requests.append((key, len(keys)))
        del keys[max(0, len(keys) - dropped) :]
        requests.truncate(len(keys))
        expected = [keys.index(key) + 1 if key and key in keys else 0 for key in KEYS]
        assert [requests.find(key) for key in KEYS] == expected
        assert list(requests.contents) == list(range(1, len(keys) + 1))


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
def test_it_finds_what_a_dict_would_in_a_whole_match(game):
    match = play(game, [sensible_bot(game.id)] * game.min_players, seed=1)
    records = [Record.FromString(entry.data) for entry in match.entries_after(0)]
    moves = [record for record in records if record.command.HasField("move")]
    plain = {(record.seat, record.command.move.request_id): record.seq for record in moves}
    assert len(plain) == len(moves) > 0
    for kept in (match.seq, match.seq // 2):
        match.rewind(kept)
        for seat in match.table.seats:
            for _, request_id in plain:
                seq = plain.get((seat, request_id), 0)
                found = match.history.requests.find(key_of(match.sender(seat), request_id))
                assert found == (seq if seq <= kept else 0)


def test_a_copy_goes_its_own_way():
    requests = RequestIndex()
    requests.append((5, 0))
    twin = copy(requests)
    twin.append((6, 0))
    assert (twin.find(5), twin.find(6), requests.find(6)) == (1, 2, 0)
