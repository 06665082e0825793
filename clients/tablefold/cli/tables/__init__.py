"""A drawing of each game's table, found through the `tablefold.tables` entry-point group.

Each is `draw(view, viewer, names) -> RenderableType`. It fits 78 columns by 14 rows, and one that
is `parts.Sized` can use more.
The viewer is a seat, 0 for a spectator or -1 for the whole match.
Names are users' text: never markup.
"""
