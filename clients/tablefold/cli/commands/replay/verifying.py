"""`replay verify` and `replay export`: the whole log, as a file."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tablefold._input.game_files import asking_for_its_file, if_its_file_changed
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.cli.config.checkpoints import Checkpoint
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.files import write_whole
from tablefold.cli.terminal.output import say, say_json
from tablefold.cli.terminal.reports import what_was_given, why_not_verified
from tablefold.engine import AuditReport, MatchError, audit, counted, read_archive
from tablefold.engine.log.records import read_charter
from tablefold.engine.rules.errors import DamagedLog

_CURSOR = re.compile(
    r"(?P<seq>[1-9][0-9]{0,8}):(?:(?P<hex>[0-9a-fA-F]{32})|(?P<base64>[\w+/-]{22})(?:==)?)",
    re.ASCII,
)


def parse_cursor(text: str) -> Cursor:
    found = _CURSOR.fullmatch(text.strip())
    if found is None:
        raise WrongCall(
            f"--cursor must be SEQ:MARK, with the mark's 16 bytes in base64 or hex, not '{text}'."
        )
    if found["hex"]:
        mark = bytes.fromhex(found["hex"])
    else:
        mark = base64.b64decode(found["base64"].replace("-", "+").replace("_", "/") + "==")
    return Cursor(seq=int(found["seq"]), mark=mark)


def _kept_in(checkpoint: Path, match_id: str) -> Cursor:
    cursor = Checkpoint(checkpoint, match_id).cursor
    if cursor is None:
        raise Failure(f"{checkpoint} is missing or empty, so it holds no cursor.")
    return cursor


def verify(
    content: bytes, cursors: Sequence[Cursor], checkpoint: Path | None, *, as_json: bool
) -> None:
    """Raise `Failure` unless every check was made, and passed."""
    hint = ""
    try:
        log = read_archive(content)
        match, keyed = read_charter(log[0].data)
        if checkpoint is not None:
            cursors = [*cursors, _kept_in(checkpoint, match.match_id)]
        with asking_for_its_file():
            report = audit(log, cursors)
        hint = if_its_file_changed(match.game) if report.bad_seq else ""
    except DamagedLog as cut:
        report = AuditReport(cut.seq - 1, cut.seq, cut.why)
    except MatchError as error:
        report = AuditReport(0, problem=error.message)
    verdict = {"passed": report.passed, **msgspec.to_builtins(report)}
    if not report.passed:
        if as_json:
            say_json(verdict)
        raise Failure(why_not_verified(report) + hint)

    kept_seq = max((cursor.seq for cursor in cursors), default=0)
    if as_json:
        about = {"match_id": match.match_id, "game": match.game, "seeded": match.seeded}
        say_json(verdict | about | {"kept_seq": kept_seq})
        return
    say(f"Verified: {match.game} {match.match_id}, {counted(report.events, 'event')}.")
    say("The secret matches its commitment, the marks are unbroken, and every event")
    say("is what the rules and that secret give.")
    if report.position_given:
        say(what_was_given(match))
    if match.seeded:
        say(f"Its creator chose the seed, {keyed.seed}, and so could know every shuffle and die.")
    if kept_seq:
        say(f"Events 1 to {kept_seq} are the ones that the kept cursor was given for.")
    else:
        say("To prove too that this is the match that you saw, give a --cursor that you kept.")


def export(content: bytes, file: Path, *, as_json: bool) -> None:
    log = read_archive(content)
    match, _ = read_charter(log[0].data)
    write_whole(file, content)
    if as_json:
        say_json({"match_id": match.match_id, "file": str(file), "events": len(log)})
    else:
        say(f"Wrote {counted(len(log), 'event')} of match {match.match_id} to {file}.")
