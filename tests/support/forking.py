"""Forks with no server, made as the server makes them."""

from tablefold.api.v1.log_pb2 import Command, MatchKeyed
from tablefold.engine import find_game, forks
from tablefold.engine.match import Match, Snapshots
from tablefold.engine.referee import lobby
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.timers import next_due, tick
from tablefold.search.headless import START_MICROS


def branches(log):
    """The parent's branch at each event from its start on."""
    parent = Match.load(log)
    playhead = parent.playhead(1, Snapshots(0))
    for entry in log:
        playhead.step(entry)
        if playhead.seq >= parent.milestones[0]:
            yield forks.branch_at(parent, playhead)


def branch_of(log, seq):
    return next(each for each in branches(log) if each.origin.cursor.seq == seq)


def lobby_of(branch, **settings):
    parent, keyed = branch.parent, MatchKeyed(secret=bytes(range(32)))
    asked = forks.settings_for(parent, type(parent.settings)(**settings))
    created = forks.create_fork(find_game(parent.game), "fork", asked, branch, keyed, START_MICROS)
    return FoldedMatch.load(created.unstored().entries)


def started(branch, **settings):
    match = lobby_of(branch, **settings)
    for _ in branch.parent.players:
        lobby.join(match, Command(join=Command.Join()), START_MICROS)
    tick(match, START_MICROS)
    return match


def closed(match):
    """Its whole log, after an abort if it has not ended."""
    if match.table.outcome is None:
        execute(match, 0, Command(order={"request_id": "end", "abort": {}}), match.last.time_micros)
    while (due := next_due(match)) is not None:
        tick(match, due)
    return match.entries_after(0)
