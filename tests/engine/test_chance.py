"""Known answers. Stored matches are verified against these, so none may ever change."""

from collections import Counter
from hashlib import blake2b
from itertools import permutations

import pytest

from tablefold.api.v1.log_pb2 import MatchKeyed
from tablefold.engine import Chance
from tablefold.engine.log import hashes
from tests.support.sitting import SECRET, Sitting
from tests.support.snatch import Peek, Roll

KEYED = MatchKeyed(secret=SECRET)
SEEDED = MatchKeyed(secret=SECRET, seed=7)


def test_the_hashes():
    first = hashes.Marker(KEYED).next_mark(b"", b"first")
    made = {
        "commitment": hashes.commitment(KEYED),
        "seeded commitment": hashes.commitment(SEEDED),
        "chance": hashes.chance_key(KEYED, [b"a", b"", b"bc"]),
        "seeded chance": hashes.chance_key(SEEDED, [b"a"]),
        "mark key": hashes.mark_key(KEYED),
        "first mark": first,
        "second mark": hashes.Marker(KEYED).next_mark(first, b"second"),
        "token": hashes.token_hash("é"),
    }
    assert {name: value.hex() for name, value in made.items()} == {
        "commitment": "4672fba8f6648f3557a2213e2f1de08131ba8caa4c6ff68b1d389060ee18f563",
        "seeded commitment": "d250c72ebc3d656778dfeb77c067ba2acc14bd5d4fb0158b14673aa0ff72af0d",
        "chance": "e5bfd8833d887eb7957bdb0e57e8e54593495b2061a273638960b7f6e6e1aaea",
        "seeded chance": "8e9bab5f4112338788aa9bb8e71b2c248bc32f9e2fa407c3cbc6aa7dca02fac8",
        "mark key": "67c635362b2fd8a0dac93e191a1b321ce4d3d4cb42646de519f550e6bdaec5f3",
        "first mark": "5da590a8a6f1236ca081adff1877eb37",
        "second mark": "23ec6fb0e83353754b120e02040ac380",
        "token": "3428a58f309b11f658c51fc59f0e08e9d7a82904c6bb5ee541f437e6e2aa04e9",
    }


def test_the_draws():
    chance = Chance(SECRET)
    assert [chance.die() for _ in range(12)] == [1, 6, 3, 1, 4, 2, 3, 4, 2, 3, 6, 2]
    assert chance.shuffled(range(10)) == [5, 2, 0, 8, 9, 7, 1, 6, 4, 3]
    assert (chance.between(100, 200), chance.choice("abcdef"), chance.draws) == (142, "d", 23)
    assert Chance.from_seed("bots", 1).below(10**9) == 158246636


def test_a_draw_that_would_favour_low_results_is_thrown_away_and_counted():
    bound = 2**63 + 1
    digests = (blake2b(n.to_bytes(8), key=SECRET, digest_size=8).digest() for n in range(40))
    fair = [number for number in map(int.from_bytes, digests) if number < bound]
    chance = Chance(SECRET)
    assert [chance.below(bound) for _ in fair] == fair
    assert chance.draws > len(fair)


@pytest.mark.parametrize("bound", [0, -1, 2**64 + 1])
def test_an_impossible_draw_is_an_error(bound):
    with pytest.raises(ValueError, match="can't draw"):
        Chance(SECRET).below(bound)


@pytest.mark.rule("C6")
def test_a_die_has_six_even_sides_and_a_shuffle_reaches_every_order():
    chance = Chance(SECRET)
    sides = Counter(chance.die() for _ in range(6_000))
    orders = Counter(tuple(chance.shuffled("abc")) for _ in range(6_000))
    assert (sorted(sides), sorted(orders)) == ([1, 2, 3, 4, 5, 6], sorted(permutations("abc")))
    assert all(900 < count < 1_100 for count in (*sides.values(), *orders.values()))


def key_with(*entropies, **keyed):
    sitting = Sitting(joined=0, keyed=keyed)
    for number, entropy in enumerate(entropies):
        sitting.join(f"P{number}", entropy=entropy)
    return sitting.match.table.chance_key


def test_each_players_entropy_changes_the_chance_unless_there_is_a_seed():
    shares = [(b"a", b"b"), (b"a", b"c"), (b"b", b"a"), (b"ab", b"")]
    assert len({key_with(*pair) for pair in shares}) == 4
    assert len({key_with(*pair, seed=0) for pair in shares}) == 1


def test_idle_events_and_time_cannot_roll_a_die_again():
    prizes = set()
    for idle_events in range(8):
        sitting = Sitting()
        for _ in range(idle_events):
            sitting.wait(1).act(2, Peek())
        sitting.act(1, Roll())
        prizes.add(sitting.state.prize)
    assert prizes == {Chance(hashes.chance_key(KEYED, [b"", b""])).die()}
