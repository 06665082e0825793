"""The ids of Tablefold's own games. Other people's may be installed beside them."""

from importlib.metadata import distribution

GAMES = sorted(distribution("tablefold").entry_points.select(group="tablefold.games").names)
