"""Keeping the keys of a new match, and telling its host what to do next."""

from tablefold.api.v1.lobby_pb2 import CreateMatchResponse, ForkMatchResponse
from tablefold.cli.config import tokens
from tablefold.cli.terminal.output import note, say, say_json, to_dict
from tablefold.cli.terminal.reports import note_passes
from tablefold.client import Client
from tablefold.engine import counted


def announce(
    client: Client, created: CreateMatchResponse | ForkMatchResponse, *, as_json: bool
) -> None:
    """Remember the tokens. Only the id goes to stdout, so that a script can capture it."""
    match, match_id = created.match, created.match.match_id
    is_kept = tokens.remember(match_id, "host", created.host_token)
    if as_json:
        say_json({"match_id": match_id} | to_dict(created, client.descriptor_pool))
        return
    say(match_id)
    if not is_kept:
        note(f"Host token: {created.host_token}")
    note_passes(created.spectator_token, {each.seat: each.code for each in created.invitations})
    if free := match.settings.players - len(match.players):
        note(f"{counted(free, 'seat')} free. Take one with: tablefold play {match_id}")
    if match.settings.host_starts:
        note(f"Start it with: tablefold host {match_id} start")
    note(f"Follow it with: tablefold watch {match_id}")
