"""`tablefold play`, `queue` and `rematch`: three ways to a seat at the table.

The table holds no rules: it draws views and offers actions.
"""

import typer

from tablefold.cli.commands.play import command, queue, rematch


def register(app: typer.Typer) -> None:
    for each in (command, queue, rematch):
        each.register(app)
