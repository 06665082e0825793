"""M.A.D.'s drawing."""

from tablefold.cli.tables.mad.table import draw as draw
