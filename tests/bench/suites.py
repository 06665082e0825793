"""What is measured, and how Tablefold's figures are set against boardgame.io's."""

from functools import partial

from tablefold.engine import installed_games
from tests.bench import in_process, peer, served

SUITES = {
    "boardgame_io": partial(peer.run, "load"),
    "per_player": served.load,
    "multiplexed": partial(served.load, multiplexed=True),
    "per_player_always": partial(served.load, sync="always"),
    "multiplexed_always": partial(served.load, multiplexed=True, sync="always"),
    "boardgame_io_headless": partial(peer.run, "headless"),
    "headless": in_process.headless,
    "quiet": served.quiet,
    "quiet_always": partial(served.quiet, sync="always"),
    "folding": in_process.folding,
    "cold_load": lambda: served.cold_load(in_process.longest_log()),
    "spectators": served.crowd,
    "long_matches": served.long_matches,
    "many_matches": served.many_matches,
    "turnover": served.turnover,
    "two_servers": partial(served.load, servers=2),
    "two_servers_split": partial(served.load, servers=2, split=True),
}
for game in installed_games():
    if game.id != "toy":
        real = partial(served.load, game.id, game.min_players, waves=1, moves=20)
        SUITES |= {game.id: real, f"{game.id}_multiplexed": partial(real, multiplexed=True)}

THROUGHPUT = "actions_per_cpu_second"
# Each is a suite and figure over another. More is better for Tablefold.
RATIOS = {
    "per_player": (("per_player", THROUGHPUT), ("boardgame_io", THROUGHPUT)),
    "multiplexed": (("multiplexed", THROUGHPUT), ("boardgame_io", THROUGHPUT)),
    "loaded_p99": (("boardgame_io", "p99_ms"), ("per_player", "p99_ms")),
    "memory": (("boardgame_io", "kib_per_match"), ("per_player", "kib_per_match")),
    "memory_with_redis": (("boardgame_io", "kib_per_match"), ("per_player", "total_kib_per_match")),
    "headless": (("headless", "moves_per_second"), ("boardgame_io_headless", "moves_per_second")),
}
