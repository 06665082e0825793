"""One match of a trial: how its witnesses are seated, and what they have to say afterwards."""

import asyncio
import math
import random
from collections import defaultdict
from dataclasses import dataclass, field

from tablefold.api.v1 import match_pb2
from tablefold.engine import find_game
from tests.harness.witnesses import Witness

# Short matches, so that many starts and ends meet a fault.
OPTIONS = {
    "takeover": {"trigger_seconds": 0.5, "treaty_seconds": 0.5},
    "mad": {"max_turns": 20, "last_chance_seconds": 0.5},
    "franchise": {"rounds": 6},
    "soldier-spy": {"time_limit_seconds": 6},
    "domination": {"max_turns": 14},
}
# The shorter often runs out in a fault. A match that times out all along has few actions.
TURN_SECONDS = 1.5, 5
# A quick match has the game's default options, so its players cut it short by resigning.
QUICK_MATCH_EVENTS = 100
# They come back for match after match, so that each rating builds on the last.
REGULARS = 8


@dataclass
class Site:
    """The servers, as clients reach them."""

    addresses: list
    socket_ports: list = field(default_factory=list)
    has_login: bool = False
    queue_locks: dict = field(default_factory=lambda: defaultdict(asyncio.Lock))
    """One table of a game queues at a time, so that we know who must end up together."""


@dataclass
class PlayedMatch:
    game: str
    is_queued: bool
    testimonies: list
    """The spectator's comes first."""
    id: str = ""
    host_token: str = ""
    problems: list = field(default_factory=list)

    @property
    def acknowledged(self):
        return sum(len(each.accepted) for each in self.testimonies)

    @property
    def asks_rating(self):
        identities = {each.identity for each in self.testimonies[1:]}
        return self.is_queued and identities == {match_pb2.IDENTITY_VERIFIED}

    def named(self, problems):
        return [f"{self.game} {self.id}: {problem}" for problem in problems]


class WitnessedMatch:
    """`number` decides its kind, by cycles that share no factor, so that every mix soon comes."""

    def __init__(self, site, number, seed):
        self._site, self._rng = site, random.Random(seed)
        self._game = game = find_game(list(OPTIONS)[number % len(OPTIONS)])
        seating = ("queued", "tokens", "signed in")[number % 3] if site.has_login else "tokens"
        self._has_banks = number % 4 != 0
        players = self._rng.randint(game.min_players, min(4, game.max_players))
        ids = [""] * (players + 1)
        if seating != "tokens":
            ids[1:] = (f"{game.id}-{n}" for n in self._rng.sample(range(REGULARS), players))
        has_guest = seating == "signed in" or (seating == "queued" and number % 4 == 3)
        if has_guest:
            ids[-1] = ""
        self._witnesses = [self._witness(number + n, each) for n, each in enumerate(ids)]
        self._guests = self._witnesses[-1:] if has_guest else []
        self.played = PlayedMatch(game.id, seating == "queued", [w.told for w in self._witnesses])

    def _witness(self, turn, verified_id):
        """Each starts on another server than its neighbour, and every other one has a socket."""
        ports = _from(turn, self._site.socket_ports) if turn % 2 else []
        addresses = _from(turn, self._site.addresses)
        return Witness(addresses, ports, random.Random(self._rng.random()), verified_id)

    async def play(self, patience_seconds):
        try:
            async with asyncio.timeout(patience_seconds):
                await self._play()
        except* TimeoutError:
            self.played.problems.append("it is stuck")
        except* Exception as failures:
            self.played.problems.append(f"a client failed: {failures.exceptions[0]!r}")
        finally:
            for witness in self._witnesses:
                await witness.client.close()

    async def _play(self):
        for guest in self._guests:
            await guest.sign_in_as_guest()
        await (self._queue() if self.played.is_queued else self._create())
        resign_after_seq = QUICK_MATCH_EVENTS if self.played.is_queued else math.inf
        async with asyncio.TaskGroup() as group:
            for witness in self._witnesses:
                group.create_task(witness.follow(self.played.id, resign_after_seq))

    async def _create(self):
        (spectator, *seats), game, rng = self._witnesses, self._game, self._rng
        settings = match_pb2.MatchSettings(
            players=len(seats), turn_seconds=rng.choice(TURN_SECONDS), max_lag_seconds=0.05
        )
        if game.contested and rng.random() < 0.5:
            settings.arbitration = match_pb2.ARBITRATION_REACTION
        if self._has_banks:
            # The smaller sometimes runs out.
            settings.bank_seconds, settings.increment_seconds = rng.choice((4, 60)), 0.1
            if rng.random() < 0.5:
                settings.out_of_time = match_pb2.OUT_OF_TIME_FORFEIT
        config = game.config_type(**OPTIONS[game.id])
        created = await spectator.client.create_match(
            game.id, config=config, settings=settings, seed=rng.getrandbits(64)
        )
        self.played.id, self.played.host_token = created.match.match_id, created.host_token
        for witness in seats:
            joined = await witness.client.join_match(self.played.id)
            witness.told.seat = joined.seat
            # One who is signed in plays by their identity alone.
            witness.told.token = "" if witness.told.identity else joined.token

    async def _queue(self):
        game_id, seats = self._game.id, self._witnesses[1:]
        async with self._site.queue_locks[game_id], asyncio.TaskGroup() as group:
            tickets = (each.client.players.queue(game_id, players=len(seats)) for each in seats)
            waits = [group.create_task(ticket) for ticket in tickets]
        for witness, wait in zip(seats, waits, strict=True):
            witness.told.seat = wait.result().seat
        self.played.id, *others = {wait.result().match.match_id for wait in waits}
        assert not others, f"one table's tickets were also told of {others}"


def _from(first, items):
    return [items[(first + n) % len(items)] for n in range(len(items))]
