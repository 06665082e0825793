"""What is measured, and how Tablefold's figures are set against others'."""

from functools import partial

from tests.bench import in_process, layouts, peer, served, site
from tests.bench.archive import finding, keeping

# These are given a `give_way` to await, and those of a group take turns. The machine's speed drifts
# within seconds, and that way it drifts for all of them alike.
ABREAST = [
    {
        "boardgame_io": partial(peer.run, "boardgame_io", "load"),
        "colyseus": partial(peer.run, "colyseus", "load"),
        "websocket": partial(served.load, sockets=True),
        "per_player": served.load,
        "multiplexed": partial(served.load, multiplexed=True),
        "per_player_always": partial(served.load, sync="always"),
        "multiplexed_always": partial(served.load, multiplexed=True, sync="always"),
        "two_servers": partial(served.load, servers=2),
        "two_servers_split": partial(served.load, servers=2, split=True),
    },
    {
        "boardgame_io_headless": partial(peer.run, "boardgame_io", "headless"),
        "headless": in_process.headless,
        "folding": in_process.folding,
    },
]
for game in served.real_games():
    real = partial(served.load, game=game.id, players=game.min_players, waves=1, moves=20)
    ABREAST.append({game.id: real, f"{game.id}_multiplexed": partial(real, multiplexed=True)})

ALONE = {
    "boardgame_io_memory": partial(peer.run, "boardgame_io", "memory", served.alone),
    "quiet": served.quiet,
    "quiet_always": partial(served.quiet, sync="always"),
    "cold_load": lambda: served.cold_load(in_process.longest_log()),
    "spectators": served.crowd,
    "long_matches": served.long_matches,
    "many_matches": served.many_matches,
    "turnover": served.turnover,
    "archive_turnover": keeping.turnover,
    "archive_backlog": keeping.backlog,
    "archive_sizes": keeping.whole_matches,
    "layouts": layouts.layouts,
}


def all_groups(archives_folder, site_tables):
    alone = ALONE | {
        "archive_pages": partial(finding.pages, kept_in=archives_folder),
        "site": partial(site.site, site_tables),
    }
    return ABREAST + [{name: lambda _, suite=suite: suite()} for name, suite in alone.items()]


THROUGHPUT = "actions_per_cpu_second"
THEIR_MEMORY = ("boardgame_io_memory", "kib_per_match")
# Each is a suite and figure over another. More is better for Tablefold.
RATIOS = {
    "websocket": (("websocket", THROUGHPUT), ("boardgame_io", THROUGHPUT)),
    "websocket_colyseus": (("websocket", THROUGHPUT), ("colyseus", THROUGHPUT)),
    "per_player": (("per_player", THROUGHPUT), ("boardgame_io", THROUGHPUT)),
    "multiplexed": (("multiplexed", THROUGHPUT), ("boardgame_io", THROUGHPUT)),
    "loaded_p99": (("boardgame_io", "p99_ms"), ("per_player", "p99_ms")),
    "memory": (THEIR_MEMORY, ("per_player", "kib_per_match")),
    "memory_with_redis": (THEIR_MEMORY, ("per_player", "total_kib_per_match")),
    "two_servers": (("two_servers", THROUGHPUT), ("per_player", THROUGHPUT)),
    "two_servers_split": (("two_servers_split", THROUGHPUT), ("per_player", THROUGHPUT)),
    "headless": (("headless", "moves_per_second"), ("boardgame_io_headless", "moves_per_second")),
}
COMPARED = ("per_player", "multiplexed", *(game.id for game in served.real_games()))
for name in COMPARED:
    RATIOS[f"{name}_over_other"] = ((name, THROUGHPUT), (f"other_{name}", THROUGHPUT))


def with_other(group, python):
    """Each suite that is compared takes turns with itself on another checkout's server."""
    twins = {f"other_{n}": partial(group[n], python=python) for n in COMPARED if n in group}
    return group | twins
