"""One search bot against a table of others, going round the seats. See docs/search.md."""

import argparse
from functools import partial
from time import process_time

from tablefold._input.names import installed_game
from tablefold._input.options import read_options
from tablefold.bots import sensible_bot
from tablefold.search import SearchBot, find_bot
from tablefold.search.estimates import wilson_interval
from tablefold.search.headless import play
from tablefold.search.workers import core_count, in_order


class Timed(SearchBot):
    searches, overruled, seconds = 0, 0, 0.0

    def think(self, situation):
        began = process_time()
        thought = super().think(situation)
        if len(situation.legal) > 1:
            self.searches += 1
            self.overruled += thought != situation.impulse
            self.seconds += process_time() - began
        return thought


def one_match(options, seed):
    game = installed_game(options.game)
    config, _ = read_options(game, options.option)
    players, guide = options.players or game.min_players, sensible_bot(game.id)
    search, place = Timed(guide, options.steps), seed % players
    bots = [search if n == place else find_bot(options.against, game.id) for n in range(players)]
    match = play(game, bots, seed, config, reaction_seconds=guide.reaction_seconds)
    winners = [each.seat for each in match.table.outcome.standings if each.rank == 1]
    return (place + 1 in winners) / len(winners), search.searches, search.overruled, search.seconds


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench.search", description=__doc__)
    parser.add_argument("game")
    parser.add_argument("--against", default="sensible")
    parser.add_argument("--matches", type=int, default=20)
    parser.add_argument("--players", type=int)
    parser.add_argument("--steps", type=int, help="by default, the game's own budget")
    parser.add_argument("--seed", type=int, default=1, help="that of the first match")
    parser.add_argument("--workers", type=int, default=core_count())
    parser.add_argument("-o", "--option", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.matches)
    results = in_order(partial(one_match, options), seeds, options.workers)
    wins, searches, overruled, seconds = map(sum, zip(*results, strict=True))
    low, high = wilson_interval(wins / options.matches, options.matches)
    print(
        f"{options.game} against {options.against}: {wins:g} of {options.matches} won,"
        f" {wins / options.matches:.0%} [{low:.0%}, {high:.0%}]; {searches:,} searches of"
        f" {seconds / searches:.2f} CPU seconds, {overruled / searches:.0%} overruling the guide"
    )


if __name__ == "__main__":
    main()
