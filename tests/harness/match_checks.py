"""Holds what a match's witnesses were told against its log."""

from collections import Counter
from itertools import zip_longest

import uvloop

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.client import TablefoldError
from tablefold.engine import audit, read_archive
from tablefold.engine.log.export_file import write_archive
from tablefold.engine.match import Match
from tests.harness.clock_checks import bank_problems, banks_in, outage_problems, ran_a_bank
from tests.harness.witnesses import as_bytes, patient_client

APPLIED_LATE = "first tries that were applied after their retry was turned down"


class MatchCheck:
    """`blackouts` are the times, from and until, in which no server could take a move."""

    def __init__(self, played, blackouts=()):
        self.problems, self.used = [], Counter()
        self._played, self._blackouts = played, blackouts
        given = Counter(seq for each in played.testimonies for seq, *_ in each.accepted)
        if twice := [seq for seq, count in given.items() if count > 1]:
            self.problems.append(f"two moves were acknowledged as event {twice[0]}")

    async def against_servers(self, addresses, held=None):
        """`held` is the log that Redis recorded, if that is known."""
        match_id = self._played.id
        try:
            for told in self._played.testimonies:
                client = patient_client(addresses, call_seconds=30, player_token=told.player_token)
                async with client:
                    stored = [each async for each in client.list_events(match_id, told.token)]
                    if told is self._played.testimonies[0]:
                        exported = await client.export_match(match_id)
                self._check_history(told, stored)
        except TablefoldError as error:
            self.problems.append(f"its log can't be read: {error}")
            return
        if held is not None and exported != write_archive(held):
            self.problems.append("its export is not what Redis held")
        self._check_log(read_archive(exported))

    def against_log(self, log):
        """For a match that no server has any more."""
        if self._check_log(log):
            match = Match.load(log)
            for told in self._played.testimonies:
                self._check_history(told, [match.event(entry, told.seat) for entry in log])

    def _check_history(self, told, stored):
        if seq := _first_difference(told.events, map(as_bytes, stored)):
            self.problems.append(f"seat {told.seat} saw a different history, from event {seq}")

    def _check_log(self, log):
        """Gives whether it passed its audit."""
        accepted = (each for told in self._played.testimonies for each in told.accepted)
        report = audit(log, [match_pb2.Cursor(seq=seq, mark=mark) for seq, mark, *_ in accepted])
        if not report.passed:
            self.problems.append(f"event {report.bad_seq} fails the audit: {report.problem}")
            return False
        records = [Record.FromString(entry.data) for entry in log]
        settings = _first_fact(records, event_pb2.MatchCreated).match.settings
        self._check_moves(records)
        self._check_players(_first_fact(records, event_pb2.MatchStarted).players)
        self._check_clocks(records, settings)
        return True

    def _check_moves(self, records):
        for told in self._played.testimonies[1:]:
            applied = [
                (record.seq, record.command.move.request_id, as_bytes(record.command.move.action))
                for record in records
                if record.kind == event_pb2.EVENT_KIND_ACTION and record.seat == told.seat
            ]
            # A client retries until it has a verdict, so the two must agree both ways.
            acknowledged = [(seq, *move) for seq, _, *move in told.accepted]
            # But a refusal is not logged, so a retry's can't stop a first try that is on its way.
            overtaken = told.resent.intersection(told.turned_down)
            late = Counter(move[1] for move in applied if move[1] in overtaken)
            self.used[APPLIED_LATE] += len(late)
            applied = [move for move in applied if late[move[1]] != 1]
            if applied != acknowledged:
                seqs = sorted({seq for seq, *_ in set(applied) ^ set(acknowledged)})
                self.problems.append(
                    f"a move of seat {told.seat} was lost, or applied twice: {seqs}"
                )

    def _check_players(self, players):
        told = [(each.seat, each.player_id, each.identity) for each in self._played.testimonies[1:]]
        if sorted(told) != [(each.seat, each.player_id, each.identity) for each in players]:
            self.problems.append("its players are not in the seats that they were told of")

    def _check_clocks(self, records, settings):
        self.problems += bank_problems(records, settings)
        stored = [banks_in(record) if settings.bank_seconds else [] for record in records]
        self.used["matches with banks"] += any(stored)
        for told in self._played.testimonies:
            if seq := _first_difference(told.banks, stored):
                self.problems.append(f"seat {told.seat} was told of other banks at event {seq}")
        for blackout in self._blackouts:
            self.problems += outage_problems(records, *blackout)
            self.used["running banks that met an outage"] += ran_a_bank(records, *blackout)


def check_match(evidence, match_id, address, blackouts):
    """A deleted match has no `address`."""
    played, held = evidence.played(match_id), evidence.held(match_id)
    check = MatchCheck(played, blackouts)
    if address:
        uvloop.run(check.against_servers(address, held))
    else:
        check.against_log(held)
    return played.named(check.problems), check.used


def _first_difference(told, stored):
    """The number of that event, or 0."""
    pairs = enumerate(zip_longest(told, stored), start=1)
    return next((seq for seq, (ours, theirs) in pairs if ours != theirs), 0)


def _first_fact(records, kind):
    """An empty one, if there is none."""
    bodies = (fact.body for record in records for fact in record.facts)
    return kind.FromString(next((each.value for each in bodies if each.Is(kind.DESCRIPTOR)), b""))
