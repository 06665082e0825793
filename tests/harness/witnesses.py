"""Clients that play a match and remember all that they were told, to be held against its log."""

import asyncio
from collections import Counter

from tablefold.api.v1 import errors_pb2, event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.client import AsyncClient, TablefoldError
from tablefold.engine import audit, find_game, read_archive
from tablefold.engine.match import Match

# Short matches, so that many starts and ends meet a fault.
OPTIONS = {
    "takeover": {"trigger_seconds": 0.5, "treaty_seconds": 0.5},
    "mad": {"max_turns": 20, "last_chance_seconds": 0.5},
    "franchise": {"rounds": 6},
    "soldier-spy": {"time_limit_seconds": 6},
    "domination": {"max_turns": 14},
}
PATIENCE_SECONDS = 120


class Witness:
    """A seat that plays at random, or with no token a spectator."""

    def __init__(self, addresses, rng):
        self.client = AsyncClient(
            addresses,
            connect_seconds=PATIENCE_SECONDS,
            reconnect_seconds=PATIENCE_SECONDS,
            call_seconds=3,
        )
        self.rng = rng
        self.seat, self.token = 0, ""
        self.events = []
        self.accepted = []

    async def follow(self, match_id):
        subscription = await self.client.subscribe(match_id, self.token, after=match_pb2.Cursor())
        async for update in subscription:
            self.events.append(update.event)
            is_asked = any(prompt.seat == self.seat for prompt in update.prompts)
            legal = update.legal_actions.actions
            # Now and then it interrupts, where the game allows that.
            if legal and not subscription.backlog and (is_asked or self.rng.random() < 0.1):
                await self._act(subscription, self.rng.choice(legal))

    async def _act(self, subscription, choice):
        try:
            result = await subscription.act(choice)
        except TablefoldError as error:
            if error.reason != errors_pb2.ERROR_REASON_MATCH_CLOSED:
                raise
        else:
            if result.HasField("accepted"):
                self.accepted.append((result.accepted, result.request_id, choice.action))


class WitnessedMatch:
    def __init__(self, game_id, addresses, rng):
        self.game, self.id, self.problems = find_game(game_id), "", []
        self.host_token = ""
        players = rng.randint(self.game.min_players, min(4, self.game.max_players))
        by_reaction = self.game.contested and rng.random() < 0.5
        self._settings = match_pb2.MatchSettings(
            players=players,
            turn_seconds=1.5,
            arbitration=match_pb2.ARBITRATION_REACTION if by_reaction else None,
            max_lag_seconds=0.05,
        )
        self._seed = rng.getrandbits(64)
        # Each starts on another server than its neighbour.
        first = rng.randrange(len(addresses))
        turned = ((first + n) % len(addresses) for n in range(players + 1))
        self.witnesses = [
            Witness(addresses[n:] + addresses[:n], type(rng)(rng.random())) for n in turned
        ]

    @property
    def acknowledged(self):
        return sum(len(witness.accepted) for witness in self.witnesses)

    async def play(self, patience_seconds):
        try:
            async with asyncio.timeout(patience_seconds):
                await self._play()
        except* TimeoutError:
            self.problems.append("it is stuck")
        except* TablefoldError as failures:
            self.problems.append(f"a client failed: {failures.exceptions[0]}")
        finally:
            for witness in self.witnesses:
                await witness.client.close()

    async def _play(self):
        spectator, *seats = self.witnesses
        config = self.game.config_type(**OPTIONS[self.game.id])
        created = await spectator.client.create_match(
            self.game.id, config=config, settings=self._settings, seed=self._seed
        )
        self.id, self.host_token = created.match.match_id, created.host_token
        for witness in seats:
            joined = await witness.client.join_match(self.id)
            witness.seat, witness.token = joined.seat, joined.token
        async with asyncio.TaskGroup() as group:
            for witness in self.witnesses:
                group.create_task(witness.follow(self.id))

    async def check(self, client):
        """Add to `problems` whatever a witness was told that the log doesn't bear out."""
        self._check_numbers()
        try:
            log = read_archive(await client.export_match(self.id))
            for witness in self.witnesses:
                stored = [event async for event in client.list_events(self.id, witness.token)]
                self._check_history(witness, stored)
        except TablefoldError as error:
            self.problems.append(f"its log can't be read: {error}")
            return
        self._check_moves(log)

    def check_deleted(self, log):
        """The same, against the log that it had."""
        self._check_numbers()
        if self._check_moves(log):
            match = Match.load(log)
            for witness in self.witnesses:
                self._check_history(witness, [match.event(entry, witness.seat) for entry in log])

    def _check_numbers(self):
        given = Counter(cursor.seq for each in self.witnesses for cursor, _, _ in each.accepted)
        if twice := [seq for seq, count in given.items() if count > 1]:
            self.problems.append(f"two moves were acknowledged as event {twice[0]}")

    def _check_history(self, witness, stored):
        if witness.events != stored:
            self.problems.append(f"seat {witness.seat} saw a different history")

    def _check_moves(self, log):
        """Gives whether the log passed its audit."""
        report = audit(log, [cursor for each in self.witnesses for cursor, _, _ in each.accepted])
        if not report.passed:
            self.problems.append(f"event {report.bad_seq} fails the audit: {report.problem}")
            return False
        records = [Record.FromString(entry.data) for entry in log]
        for witness in self.witnesses[1:]:
            applied = [
                (record.seq, record.command.move.request_id, record.command.move.action)
                for record in records
                if record.kind == event_pb2.EVENT_KIND_ACTION and record.seat == witness.seat
            ]
            # A client retries until it has a verdict, so the two must agree both ways.
            if applied != [(cursor.seq, *move) for cursor, *move in witness.accepted]:
                self.problems.append(f"a move of seat {witness.seat} was lost, or applied twice")
        return True
