"""Judging an exported file, and finding how much of it can be shown."""

from contextlib import suppress
from pathlib import Path

from tablefold._input.game_files import asking_for_its_file
from tablefold.cli.failure import Failure
from tablefold.cli.files import read_match_file
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.reports import what_was_given, why_not_verified
from tablefold.engine import (
    ALL,
    SPECTATOR,
    AuditReport,
    Entry,
    MatchError,
    audit,
    counted,
    read_archive,
)
from tablefold.engine.log.export_file import split_archive
from tablefold.engine.match import Match
from tablefold.engine.rules.errors import DamagedLog


def open_file(file: Path) -> tuple[list[Entry], bool]:
    """Tells the user its verdict. Gives the events to show, and whether the file verifies."""
    try:
        content = read_match_file(file)
        try:
            with asking_for_its_file():
                report = audit(log := read_archive(content))
        except DamagedLog as cut:
            report, (log, _) = AuditReport(cut.seq - 1, cut.seq, cut.why), split_archive(content)
            if not log:
                raise
        match = Match.load(log[:1])
    except (Failure, MatchError) as error:
        raise Failure(f"{file}: {error}") from None
    charter = match.charter
    if report.passed:
        note(f"Verified: {charter.game} {charter.match_id}, {counted(len(log), 'event')}.")
        if report.position_given:
            note(what_was_given(charter))
        if charter.seeded:
            note("Its creator chose the seed, and so could know every shuffle and die.")
        return log, True
    note(why_not_verified(report))
    if report.bad_seq:
        log = log[: _last_to_show(match, log, report.bad_seq)]
        note(f"It is shown as far as event {len(log)}.")
    return log, False


def _last_to_show(match: Match, log: list[Entry], bad_seq: int) -> int:
    """Folds the rest of the log into `match`. A forged event can fold, and still make no sense."""
    last = match.seq
    with suppress(Exception):
        for entry in log[last:]:
            match.fold(entry)
            if match.seq >= bad_seq:
                for viewer in (ALL, SPECTATOR, *match.seats):
                    match.update(viewer, layout=True)
            # No viewer is shown a claim before its race has been decided.
            if not match.has_open_window:
                last = match.seq
    return last
