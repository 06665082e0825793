"""The table of request ids agrees with a plain list, through collisions, growth and rewinds."""

from copy import copy

from hypothesis import given, settings
from hypothesis import strategies as st

from tablefold.engine.referee.requests import Requests

# Many of these share a slot, at the table's end too, where a run wraps round.
KEYS = [low + 1024 * high for low in (-1, 0, 1, 2) for high in range(-20, 20)]
ROUNDS = st.tuples(st.lists(st.sampled_from(KEYS), max_size=90), st.integers(0, 50))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(ROUNDS, max_size=5))
def test_it_finds_the_first_event_of_each_key_and_no_other(rounds):
    requests, keys = Requests(), []
    for added, dropped in rounds:
        for key in added:
            keys.append(key)
            requests.append((key, len(keys)))
        del keys[max(0, len(keys) - dropped) :]
        requests.truncate(len(keys))
        expected = [keys.index(key) + 1 if key and key in keys else 0 for key in KEYS]
        assert [requests.find(key) for key in KEYS] == expected
        assert list(requests.contents) == list(range(1, len(keys) + 1))


def test_a_copy_goes_its_own_way():
    requests = Requests()
    requests.append((5, 0))
    twin = copy(requests)
    twin.append((6, 0))
    assert (twin.find(5), twin.find(6), requests.find(6)) == (1, 2, 0)
