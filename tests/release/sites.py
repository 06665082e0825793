"""A served site, and all that its players and its operator can read of it."""

import json
from hashlib import sha256

from tablefold.api.tabletop.v1 import tabletop_pb2  # noqa: F401
from tablefold.api.v1 import lobby_pb2, match_pb2
from tablefold.engine import installed_games
from tests.archive.steps import listed, pages_of
from tests.players.steps import leaderboard, my_matches
from tests.release.formats import as_json
from tests.release.promised import HERE
from tests.support.login import LOGIN_FLAGS, bearing, signed_in
from tests.support.wire import ADMIN_KEY, Table

SITES = sorted(HERE.glob("site-*"))
FLAGS = (
    *LOGIN_FLAGS,
    *("--guests", "--admin-key", ADMIN_KEY, "--game", HERE / "medley.py"),
    *("--lobby-seconds", 0, "--queue-turn-seconds", 86_400, "--grace-seconds", 0),
)


def _without_wording(value):
    if isinstance(value, dict):
        kept = value.keys() - {"text"}
        return {key: _without_wording(value[key]) for key in sorted(kept)}
    return [*map(_without_wording, value)] if isinstance(value, list) else value


def _plain(messages):
    return _without_wording([*map(as_json, messages)])


async def _closed(wire, info):
    table = Table(info.match_id, "", {}, None)
    view = (await wire.update_at(table, all=True)).view
    return {"export": sha256(await wire.export(table)).hexdigest(), "view": as_json(view)}


async def contents(wire, guest_token):
    installed_games()  # JSON needs their messages.
    matches = [info for page in await pages_of(wire, as_operator=True) for info in page]
    players = {"ann": signed_in("ann"), "cy": signed_in("cy"), "guest": bearing(guest_token)}
    searches = {"game": "domination"}, {"player_id": "ann"}, {"labels": {"league": "winter"}}
    return {
        "matches": _plain(matches),
        "closed": {
            info.match_id: await _closed(wire, info)
            for info in matches
            if info.status == match_pb2.MATCH_STATUS_CLOSED
        },
        "results": _plain(await wire.results()),
        # Libraries may round the last bit differently.
        "ratings": json.loads(
            json.dumps(_plain(await leaderboard(wire))), parse_float=lambda n: round(float(n), 6)
        ),
        "found": [await listed(wire, **search) for search in searches],
        "seats": {
            name: [
                [mine.match.match_id, mine.seat]
                for closed in (False, True)
                for mine in await my_matches(wire, headers, closed=closed)
            ]
            for name, headers in players.items()
        },
    }


async def seat_of(wire, match_id, headers):
    request = lobby_pb2.GetMatchRequest(match_id=match_id)
    return await wire.lobby.GetMatch(request, metadata=headers)
