"""`python -m tablefold.testing`: the checker's long run, and recording playthroughs."""

from tablefold.testing.commands import app

if __name__ == "__main__":
    app(prog_name="python -m tablefold.testing")
