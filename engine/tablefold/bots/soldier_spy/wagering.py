"""What to wager in a duel."""

from collections.abc import Sequence

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_SPADES
from tablefold.bots.soldier_spy.beliefs import PLAIN_STRENGTHS, Beliefs, rounded


def best_wager(seat: int, beliefs: Beliefs, allowed: Sequence[int]) -> int:
    """Of wagers that do equally well, the one that is likely to be nearest."""
    attack = beliefs.view.attacks[0]
    lead, target = beliefs.spots[attack.attackers[0]], beliefs.spots[attack.target]
    ours, theirs = (lead, target) if seat == lead.seat else (target, lead)
    chances = [0.0] * 9
    for card, chance in beliefs.odds(target) if ours is lead else beliefs.attacker_odds(lead):
        chances[abs(PLAIN_STRENGTHS[card] - PLAIN_STRENGTHS[ours.card])] += chance
    wins_a_tie = lead.suit == SUIT_SPADES

    def attacker_wins(defender: int, attacker: int) -> float:
        cases = enumerate(chances)
        return sum(p for n, p in cases if abs(attacker - n) < abs(defender - n) + wins_a_tie)

    def merit(wager: int) -> float:
        if attack.wagers:
            return attacker_wins(attack.wagers[0], wager)
        if ours.is_known_to(theirs.seat):
            # They will name the difference, so only that will do.
            return chances[wager]
        if beliefs.view.config.wagers == pb.WAGERS_SEALED:
            return 0
        return -max(attacker_wins(wager, reply) for reply in (wager - 1, wager + 1))

    def miss(wager: int) -> float:
        return sum(p * abs(wager - n) for n, p in enumerate(chances))

    return max(allowed, key=lambda wager: (rounded(merit(wager)), -rounded(miss(wager))))
