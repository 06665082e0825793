"""The checker's long run, which must use every card. Run this module with a number of matches."""

import sys

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination import Domination
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import UNITS, all_cards
from tablefold.testing import check_game


def missing_from(matches):
    """The cards that were never played, abilities never used, and actions and facts never seen."""
    played, used = set(), set()

    def observe(fact):
        match fact:
            case pb.CardsMoved(source=pb.Place(zone=pb.ZONE_HAND), destination=place):
                if place.zone in (pb.ZONE_PLAYED, pb.ZONE_DEPLOYED, pb.ZONE_SET_ASIDE):
                    played.update(fact.cards)
            case pb.AbilityUsed():
                used.add(fact.card)

    report = check_game(Domination(), matches=matches, thoroughness=0.01, observe=observe)
    every = all_cards(built_in_set())
    abilities = {card.name for card in every if card.kind in UNITS and card.effects}
    cards = ({card.name for card in every} - played) | (abilities - used)
    return sorted(cards) + report.never_occurred


if __name__ == "__main__":
    if missing := missing_from(int(sys.argv[1]) if sys.argv[1:] else 1_000):
        sys.exit(f"These never occurred: {', '.join(missing)}.")
    print("Every law held, and every card, ability, action and fact occurred.")
