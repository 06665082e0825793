"""Tries each game's sensible bot against simple exploits, and looks for absurd moves in its play.

A game takes part through a module of this package that is named after it, and has:

    EXPLOITS             bots by name. Each takes one seat, and sensible bots the rest.
    absurd_moves(match)  a line for each such move in a finished match; equal lines are counted.
    PLAYERS              optional: the size of its table, if not the game's smallest.
"""

import argparse
import sys
from collections import Counter
from importlib import import_module
from pathlib import Path

from tablefold.bots import sensible_bot
from tablefold.engine import find_game
from tablefold.search.estimates import wilson_interval
from tablefold.search.headless import play

GAMES = sorted(
    {"soldier_spy": "soldier-spy"}.get(path.stem, path.stem)
    for path in Path(__file__).parent.glob("[!_]*.py")
)


def share(count, matches):
    low, high = wilson_interval(count / matches, matches)
    return f"{count / matches:.1%} [{low:.1%}, {high:.1%}]"


def matches_of(game, bot, players, matches):
    """Each match with the seat of `bot`, which goes round the table. All react at one pace."""
    sensible = sensible_bot(game.id)
    for seed in range(matches):
        bots = [bot if index == seed % players else sensible for index in range(players)]
        yield play(game, bots, seed, reaction_seconds=sensible.reaction_seconds), seed % players + 1


def report_sensible_play(game, absurd_moves, players, matches):
    endings, absurd = Counter(), Counter()
    for match, _ in matches_of(game, sensible_bot(game.id), players, matches):
        endings[match.table.outcome.reason] += 1
        absurd.update(absurd_moves(match))
    for reason, count in endings.most_common():
        print(f"  ending {reason}: {share(count, matches)}")
    print(f"  absurd moves: {absurd.total()}")
    for move, count in absurd.most_common(10):
        print(f"    {count} × {move}")
    return absurd.total()


def report_exploit(game, name, bot, players, matches):
    wins = firsts = 0
    for match, seat in matches_of(game, bot, players, matches):
        winners = [each.seat for each in match.table.outcome.standings if each.rank == 1]
        if seat in winners:
            wins, firsts = wins + 1 / len(winners), firsts + 1
    print(f"  {name}: {share(wins, matches)} of wins; first in {share(firsts, matches)}")


def main(arguments=None):
    """The exit code is 1 if a sensible bot made an absurd move."""
    parser = argparse.ArgumentParser(
        prog="python -m tests.bench.bots",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"any of {', '.join(GAMES)}")
    parser.add_argument("--matches", type=int, default=200, help="for each line (default 200)")
    parser.add_argument("--players", type=int)
    options = parser.parse_args(arguments)
    if unknown := set(options.games) - set(GAMES):
        parser.error(f"no benchmark for {', '.join(sorted(unknown))}")
    if options.matches < 1:
        parser.error("--matches must be at least 1")
    absurd = 0
    for game in map(find_game, options.games or GAMES):
        module = import_module(f"{__package__}.{game.id.replace('-', '_')}")
        players = options.players or getattr(module, "PLAYERS", game.min_players)
        if not game.min_players <= players <= game.max_players:
            parser.error(f"{game.id} takes {game.min_players} to {game.max_players} players")
        print(f"{game.id}: {players} players, {options.matches} matches a line, 95% intervals")
        absurd += report_sensible_play(game, module.absurd_moves, players, options.matches)
        for name, bot in module.EXPLOITS.items():
            report_exploit(game, name, bot, players, options.matches)
    return int(absurd > 0)


if __name__ == "__main__":
    sys.exit(main())
