"""The keys and types that each command prints with `--json`, taken from running it.

Fields that are zero are left out of the output, so these calls must give the same fields each time.
No server bot plays a match whose output is looked at, and the files are format 1's.
"""

import os
from contextlib import contextmanager
from unittest.mock import patch

from tablefold.client import Client
from tablefold.games.domination.cards.reading import built_in_toml
from tests.cli.shell import tablefold
from tests.release.promised import HERE
from tests.support.login import LOGIN_FLAGS, token_of
from tests.support.processes import ForkedServer, wait_until
from tests.support.wire import ADMIN_KEY

RACES = HERE / "format-1/takeover.tfm"
# These objects' keys are wording or data, and not names.
_MAPS = {"figures", "matches"}
_TYPES = {bool: "boolean", int: "number", float: "number", str: "string"}
_NEW_CARD = '\n[[cards]]\nname = "Cannon"\nkind = "mech"\ncost = 2\nattack = 9\ndefence = 1\n'


def shape_of(value, path):
    if isinstance(value, list):
        yield f"{path}: list"
        for each in value:
            yield from shape_of(each, f"{path}[]")
    elif isinstance(value, dict):
        yield f"{path}: object"
        # What a game puts in its messages and its layout is not the command's to promise.
        if "@type" in value or path.endswith(".layout.elements[]"):
            value = {key: value[key] for key in value.keys() & {"@type", "id"}}
        is_map = path.rpartition(".")[2] in _MAPS
        for key, each in value.items():
            yield from shape_of(each, f"{path}.{'*' if is_map else key}")
    elif value is not None:
        yield f"{path}: {_TYPES[type(value)]}"


def json_shapes(folder):
    """Each line starts with its command, and any words that choose another kind of output."""
    lines = set()

    def run(command, *arguments, code=0):
        objects = tablefold(*command.split(), *arguments, "--json", code=code).objects
        assert objects, f"{command} printed nothing"
        lines.update(line for each in objects for line in shape_of(each, f"{command} $"))
        return objects[0]

    _without_a_server(run, folder)
    with _site(folder / "first") as client:
        run("games")
        _hosting(run, client)
        _playing(run, client, folder)
        _operating(run, client, folder)
        run("queue", "domination", "--name", "Ann", "--bots-after", 0)
    with _site(folder / "second"):
        run("admin restore", folder / "site.tfb")
    return lines


@contextmanager
def _site(folder):
    flags = *LOGIN_FLAGS, "--guests", "--admin-key", ADMIN_KEY, "--grace-seconds", 0
    others = {name: v for name, v in os.environ.items() if not name.startswith("TABLEFOLD_")}
    with (
        patch.dict(os.environ, others, clear=True),
        ForkedServer(folder, "", *flags) as server,
        Client(server.address) as client,
    ):
        os.environ["TABLEFOLD_SERVER"] = server.address
        os.environ["TABLEFOLD_ADMIN_KEY"] = ADMIN_KEY
        os.environ["TABLEFOLD_STATE_DIR"] = str(folder / "state")
        yield client


def _without_a_server(run, folder):
    run("replay log", RACES, "--as", "all")
    run("replay show", RACES, "--at", 20, "--as", 1, "--layout")
    run("replay browse", RACES, "--as", 1)
    run("replay diff", RACES, 10, 20)
    run("replay races", RACES, "--as", "all")
    run("replay verify", RACES)
    (folder / "cut.tfm").write_bytes(RACES.read_bytes()[:5000])
    run("replay verify", folder / "cut.tfm", code=1)
    run("simulate", "takeover", "--games", 4, "--seed", 1, "--workers", 1, "--compare", "decks=1,2")
    run("simulate", "mad", "--games", 2, "--seed", 1, "--workers", 1, "-o", "max_turns=10")
    (cards := folder / "cards.toml").write_text(built_in_toml() + _NEW_CARD)
    run("cards check", cards)
    run("cards balance", cards, "--games", 60, "-o", "max_turns=10", "--workers", 1)


def _hosting(run, client):
    private = "--invitation-only", "--spectators", "token", "--unlisted", "--host-starts"
    made = run("new", "takeover", "--players", 4, "--seed", 1, "--label", "league=a", *private)
    match_id = made["match_id"]
    for invitation in made["invitations"][:3]:
        client.join_match(match_id, "Ann", invitation_code=invitation["code"])
    orders = "add-bot", "remove 4", "remove 3", "start", "mute 1", "unmute 1", "replace-token 1"
    for order in (*orders, "pause", "resume", "abort", "delete"):
        run("host", match_id, *order.split())


def _playing(run, client, folder):
    """Ann beats Bo in a rated match, and they come back for more."""
    settings = "--rated", "--label", "league=a", "-o", "first_seat=1", "-o", "bank_seconds=600"
    match_id = run("new", "domination", *settings)["match_id"]
    as_ann = "--player-token", token_of("ann")
    tokens = []
    for player_id in ("ann", "bo"):
        with Client(os.environ["TABLEFOLD_SERVER"], player_token=token_of(player_id)) as player:
            tokens.append(player.join_match(match_id, player_id).token)
    run("matches --mine", *as_ann)
    run("dry-run", match_id, "end-turn", "--token", tokens[1], code=1)
    client.leave_match(match_id, tokens[1])
    run("watch", match_id)
    wait_until(lambda: tablefold("ratings", "domination").out, "the ratings")
    run("ratings", "domination")
    run("results", "--no-follow")
    run("matches")
    run("watch --all", "--from-oldest", "--no-follow", "--with-prompts", "--with-labels")
    run("replay export", match_id, folder / "export.tfm")
    run("replay fork", match_id, "--at", 4)
    run("rematch", match_id, *as_ann)
    run("rematch --decline", match_id, "--player-token", token_of("bo"))


def _operating(run, client, folder):
    match_id = run("new", "takeover", "--players", 3)["match_id"]
    for name in ("Ann", "Bo"):
        client.join_match(match_id, name)
    run("admin matches")
    run("admin remove", match_id, 1)
    run("admin abort", match_id)
    run("admin delete", match_id)
    run("admin import", RACES)
    run("admin import", RACES)
    run("admin rebuild-ratings")
    run("admin backup", folder / "site.tfb")
