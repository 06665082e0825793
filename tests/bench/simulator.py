"""The simulator's steps against headless play's events, and a clone against a copy of the state.

All are by CPU time, at each game's fewest players, and take turns. docs/search.md has the figures.
"""

import argparse
import subprocess
import sys
from itertools import cycle
from statistics import median
from time import process_time

from tablefold.bots import any_of, sensible_bot
from tablefold.engine import Chance, installed_games
from tablefold.engine.referee.folded import clone
from tablefold.search import Simulator
from tablefold.search.tree import make

SPELL_SECONDS = 0.5

# The other Python may be that of the first release, which kept `play` elsewhere.
HEADLESS = f"""
import sys
from importlib.util import find_spec
from time import process_time
from tablefold.bots import sensible_bot
from tablefold.engine import find_game
if find_spec("tablefold.search"):
    from tablefold.search.headless import play
else:
    from tablefold.testing.headless import play
for line in sys.stdin:
    game = find_game(line.strip())
    bots, events, seed = [sensible_bot(game.id)] * game.min_players, 0, 0
    began = process_time()
    while process_time() - began < {SPELL_SECONDS}:
        events += play(game, bots, seed := seed + 1).seq
    print(events / (process_time() - began), flush=True)
"""


def random_step(simulator, chance):
    seat = simulator.mover
    simulator.step(seat, any_of(simulator.legal_actions(seat), chance))


def random_steps_a_second(game):
    """Setting up, listing the legal actions and choosing among them are all counted."""
    steps, seed, chance, began = 0, 0, Chance.from_seed(1), process_time()
    while process_time() - began < SPELL_SECONDS:
        simulator = Simulator(game, seed=(seed := seed + 1))
        while simulator.outcome is None:
            random_step(simulator, chance)
            steps += 1
    return steps / (process_time() - began)


def recorded_games(game):
    """The moves of the game's own bot, which are what headless play steps through."""
    bot, games = sensible_bot(game.id), []
    for seed in range(10):
        simulator, chance, moves = Simulator(game, seed=seed), Chance.from_seed(seed), []
        while seat := simulator.mover:
            view, legal = simulator.view(seat), simulator.legal_actions(seat)
            choice = bot.choose(seat, view, legal, not simulator.may_pass, chance)
            moves.append(choice and choice.action)
            make(simulator, moves[-1])
        games.append((seed, moves))
    return games


def recorded_steps_a_second(game, games):
    """Each step also lists the next mover's legal actions. Passes take time, and don't count."""
    steps, began = 0, process_time()
    for seed, moves in cycle(games):
        simulator = Simulator(game, seed=seed)
        for move in moves:
            make(simulator, move)
        steps += sum(move is not None for move in moves)
        if process_time() - began > SPELL_SECONDS:
            break
    return steps / (process_time() - began)


def copying_micros(game):
    """Over a game's positions: a copy of the state, a first clone, and each further one."""

    def positions():
        for seed in range(3):
            simulator, chance = Simulator(game, seed=seed), Chance.from_seed(seed)
            for _ in range(60):
                if simulator.outcome is None:
                    random_step(simulator, chance)
                    yield simulator.redealt(0, seed)

    def micros(work, items):
        began = process_time()
        for item in items:
            work(item)
        return (process_time() - began) / len(items) * 1e6

    simulators = list(positions())
    states = [simulator.state for simulator in simulators]
    micros(clone, states)
    return micros(clone, states), *(micros(Simulator.clone, simulators) for _ in range(2))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.simulator", description=__doc__)
    parser.add_argument("--other-python", default=sys.executable, help="plays headless")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    print("game         headless/s  bot's/s  ratio  random/s  ratio  copy µs  1st clone  2nd clone")
    with subprocess.Popen([options.other_python, "-c", HEADLESS], **pipes) as other:
        for game in installed_games():
            runs, games = [], recorded_games(game)
            for _ in range(options.runs):
                print(game.id, file=other.stdin, flush=True)
                theirs = float(other.stdout.readline())
                bots, random = recorded_steps_a_second(game, games), random_steps_a_second(game)
                rates = theirs, bots, bots / theirs, random, random / theirs
                runs.append((*rates, *copying_micros(game)))
            row = "{:12} {:10,.0f} {:8,.0f} {:6.1f} {:9,.0f} {:6.1f} {:8.0f} {:10.0f} {:10.0f}"
            print(row.format(game.id, *map(median, zip(*runs, strict=True))), flush=True)


if __name__ == "__main__":
    main()
