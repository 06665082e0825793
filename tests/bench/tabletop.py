"""Walks the whole tree of the guide's tic-tac-toe, and times the examples' steps by CPU time.

It exits 1 unless it finds the known numbers of games. With --search it plays every line against the
search bot instead, and exits 1 if the bot loses one. docs/writing-a-game.md has the figures.
"""

import argparse
import sys
from collections import Counter
from time import process_time

from tablefold.bots import any_of
from tablefold.bots.driver import Player
from tablefold.engine import Chance
from tablefold.search import SearchBot, Simulator, Situation
from tablefold.search.position import Position
from tests.bench.simulator import random_steps_a_second
from tests.tabletop.games import Hearts, TicTacToe

KNOWN = {(1, 2): 131_184, (2, 1): 77_904, (1, 1): 46_080}


def every_move(position):
    return position.legal_actions(position.mover)


def endings(simulator, moves_in=every_move):
    """How many games from this position end with each pair of ranks."""
    found, left = Counter(), [simulator]
    while left:
        position = left.pop()
        if position.outcome is not None:
            found[tuple(each.rank for each in position.outcome.standings)] += 1
            continue
        for action in moves_in(position):
            left.append(child := position.clone())
            child.step(position.mover, action)
    return found


def against(bot, seat, seed):
    """The bot's one move in each position, however that was reached, and all of its rival's."""
    chosen = {}

    def moves_in(position):
        if position.mover != seat:
            return every_move(position)
        if (board := str(sorted(position.state.squares.items()))) not in chosen:
            chance = Chance.from_seed(seed, board)
            known = Position(position.game, position.state, 1, position.players)
            impulse = any_of(every_move(position), chance)
            situation = Situation(known, Player(seat, bot, True), impulse, chance, list)
            chosen[board] = bot.think(situation)
        return [chosen[board]]

    return moves_in


def search_never_loses(seed):
    losses = 0
    for seat, won, lost in ((1, (1, 2), (2, 1)), (2, (2, 1), (1, 2))):
        began = process_time()
        found = endings(Simulator(TicTacToe()), against(SearchBot(), seat, seed))
        print(
            f"{found.total():,} lines in {process_time() - began:.0f} s: as seat {seat}, search"
            f" wins {found[won]:,}, draws {found[1, 1]:,} and loses {found[lost]:,}",
            flush=True,
        )
        losses += found[lost]
    return not losses


def tree_is_as_known():
    for game in (TicTacToe(), Hearts()):
        print(f"{game.id}: {random_steps_a_second(game):,.0f} random steps a second")
    began = process_time()
    found = endings(Simulator(TicTacToe()))
    print(
        f"{found.total():,} games in {process_time() - began:.0f} s: X wins {found[1, 2]:,},"
        f" O wins {found[2, 1]:,}, and {found[1, 1]:,} are drawn"
    )
    return found == KNOWN


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", action="store_true", help="play every line against search")
    parser.add_argument("--seed", type=int, default=1, help="of the search bot's chance")
    given = parser.parse_args()
    return 0 if (search_never_loses(given.seed) if given.search else tree_is_as_known()) else 1


if __name__ == "__main__":
    sys.exit(main())
