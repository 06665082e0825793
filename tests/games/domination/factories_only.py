"""The plainest strategy against the sensible bot. Run this module to play 200 matches."""

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.domination import DominationBot
from tablefold.games.domination import Domination
from tablefold.search.headless import play


class FactoriesOnlyBot(DominationBot):
    """Buys the dearest Factory that it can, and otherwise plays as the sensible bot does."""

    def choose(self, seat, view, legal, asked, chance):
        factories = [pb.Buy(card=pile.card.name) for pile in view.supply if pile.card.resources]
        dearest = [action for action in factories if action in legal][-1:]
        others = [action for action in legal if not isinstance(action, pb.Buy)]
        return super().choose(seat, view, others + dearest, asked, chance)


def wins_against(rival, matches):
    """How many the sensible bot wins outright, with seats rotated."""
    wins = 0
    for seed in range(matches):
        bots = [DominationBot(), rival][:: -1 if seed % 2 else 1]
        standings = play(Domination(), bots, seed).table.outcome.standings
        wins += standings[1 - seed % 2].rank == 2
    return wins


if __name__ == "__main__":
    print(f"The sensible bot wins {wins_against(FactoriesOnlyBot(), 200)} of 200.")
