"""Backing up to a file, and importing files."""

from pathlib import Path

from tablefold.api.v1 import errors_pb2
from tablefold.cli.commands.admin.reporting import say_contents, say_done
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.files import check_destination, read_match_file
from tablefold.cli.terminal.output import note
from tablefold.client import AccessError, AsyncClient, Client, TablefoldError, UnavailableError

_OF_THE_SERVER = (errors_pb2.ERROR_REASON_NO_DATABASE, errors_pb2.ERROR_REASON_STORE_FULL)


async def back_up(client: AsyncClient, file: Path, *, overwrite: bool, as_json: bool) -> None:
    if str(file) == "-":
        raise WrongCall("A backup can't go to stdout. Give a file's name.")
    check_destination(file)
    async with client:
        try:
            contents = await client.admin.backup(file, overwrite=overwrite)
        except FileExistsError:
            raise Failure(
                f"{file} exists. Give another name, or add --force to replace it."
            ) from None
        except OSError as error:
            raise Failure(f"Can't write {file}: {error.strerror}.") from None
    say_contents("Wrote", file, contents, as_json=as_json)
    note("It holds the secrets of running matches, so keep it from players. Only you can read it.")


def import_each(client: Client, files: list[Path], *, as_json: bool) -> None:
    """A bad file is passed over. A failure that the next file would meet too ends the run."""
    failures = 0
    for file in files:
        try:
            answer = client.admin.import_match(read_match_file(file))
        except (Failure, TablefoldError) as error:
            if isinstance(error, TablefoldError) and _is_the_servers(error):
                raise
            if len(files) == 1:
                raise Failure(f"{file}: {error}") from None
            failures += 1
            note(f"error: {file}: {error}")
            continue
        state = "was there already" if answer.duplicate else "is imported"
        line = f"{file}: match {answer.match.match_id} {state}."
        fields = {"file": str(file), "duplicate": answer.duplicate}
        say_done(client, answer.match, line, as_json=as_json, **fields)
    if failures:
        raise Failure(f"{failures} of {len(files)} files could not be imported.")


def _is_the_servers(error: TablefoldError) -> bool:
    is_general = isinstance(error, AccessError | UnavailableError)
    return is_general or not error.reason or error.reason in _OF_THE_SERVER
