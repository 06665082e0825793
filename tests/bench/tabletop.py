"""Walks the whole tree of the guide's tic-tac-toe, and times the examples' steps by CPU time.

It exits 1 unless it finds the known numbers of games. docs/writing-a-game.md has the figures.
"""

import sys
from collections import Counter
from time import process_time

from tablefold.search import Simulator
from tests.bench.simulator import random_steps_a_second
from tests.tabletop.games import Hearts, TicTacToe

KNOWN = {(1, 2): 131_184, (2, 1): 77_904, (1, 1): 46_080}


def endings(simulator):
    """How many games from this position end with each pair of ranks."""
    found, left = Counter(), [simulator]
    while left:
        position = left.pop()
        if position.outcome is not None:
            found[tuple(each.rank for each in position.outcome.standings)] += 1
            continue
        for action in position.legal_actions(position.mover):
            left.append(child := position.clone())
            child.step(position.mover, action)
    return found


def main():
    for game in (TicTacToe(), Hearts()):
        print(f"{game.id}: {random_steps_a_second(game):,.0f} random steps a second")
    began = process_time()
    found = endings(Simulator(TicTacToe()))
    print(
        f"{found.total():,} games in {process_time() - began:.0f} s: X wins {found[1, 2]:,},"
        f" O wins {found[2, 1]:,}, and {found[1, 1]:,} are drawn"
    )
    return 0 if found == KNOWN else 1


if __name__ == "__main__":
    sys.exit(main())
