"""How often a test looks at what it waits for."""

from itertools import count


def pauses():
    """Seconds between looks. They grow, so that a long wait leaves the cores to other tests."""
    return (min(0.01 + 0.001 * looks, 0.1) for looks in count())
