"""How a command says that it failed."""


class Failure(Exception):
    """A sentence for stderr, and exit code 1."""

    exit_code = 1


class WrongCall(Failure):
    """The command was called wrongly: exit code 2."""

    exit_code = 2
