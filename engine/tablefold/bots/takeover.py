"""A sensible Takeover player. It never acts in less than one reaction time."""

from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_JACK
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.engine import Chance, Legal

# A pile this large is taken before anything more is added to it.
RIPE = 7
# Assassins spent on smaller piles than this run out before the deck does.
WORTH_CAPTURING = 3
# With a deck this thin, its only Assassin may be the last of all, and waits for one card more.
THIN_DECK = 12
# Waiting gives small piles away, so it stops when it is further behind than this.
MOST_TO_TRAIL_BY = 2
# After this many treaties in a row, it plays whatever it can.
MOST_TREATIES = 3
# Turning a Trigger wins no race, and the others need a moment to see the capture.
AT_LEISURE = 1.5


class TakeoverBot(Bot[pb.View]):
    """Builds the pile, and keeps its Assassin until the pile is worth one."""

    search_steps = 10_000

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        actions = [action_of(each) for each in legal]
        if view.phase != pb.PHASE_BATTLE:
            return Choice(actions[0], 1 if view.phase == pb.PHASE_COUP else AT_LEISURE)
        action = _in_battle(seat, view, actions)
        return None if action is None else Choice(action)


def _in_battle(seat: int, view: pb.View, actions: Sequence[Message]) -> Message | None:
    own, pile, deck = view.seats[seat - 1], len(view.battlefield), view.deck_size
    lead = own.spoils_size - max(
        other.spoils_size for other in view.seats if other.seat != seat and not other.resigned
    )
    deploys = [action for action in actions if isinstance(action, pb.Deploy)]
    deploys.sort(key=lambda deploy: len(deploy.cards))
    capture = next((action for action in actions if isinstance(action, pb.Assassinate)), None)

    if deploys and len(deploys[-1].cards) >= deck and lead > 0:
        return deploys[-1]
    # The Assassin's draw and the next Trigger empty a deck of two.
    if capture and (pile >= RIPE or (deck <= 2 and lead + pile + 1 > 0)):
        return capture
    # Without the lead, it must not draw the last card.
    if safe := [deploy for deploy in deploys if len(deploy.cards) < deck]:
        return safe[-1]
    if capture:
        cut = _cut_to_keep_an_assassin(own)
        if not _lets_the_pile_grow(own, view, lead):
            return capture
        if view.HasField("treaty"):
            return pb.AnswerTreaty(accept=False) if seat in view.treaty.waiting else None
        return pb.OfferTreaty(cut=min(cut, deck)) if cut else capture
    # All that it could deploy would end the match, which it does only when an Assassin is no help.
    if deploys and (lead + pile + 1 < 0 or view.treaties_in_a_row >= MOST_TREATIES):
        return deploys[0]
    if view.HasField("treaty"):
        return pb.AnswerTreaty(accept=True) if seat in view.treaty.waiting else None
    # The deepest cut deals back the fewest of the cards that were given up.
    return pb.OfferTreaty(cut=deck)


def _lets_the_pile_grow(own: pb.SeatView, view: pb.View, lead: int) -> bool:
    pile = len(view.battlefield)
    if view.treaties_in_a_row >= MOST_TREATIES or view.deck_size == 1:
        return False
    if view.deck_size <= THIN_DECK and sum(card.rank >= RANK_JACK for card in own.hand) == 1:
        return pile <= WORTH_CAPTURING
    return pile < WORTH_CAPTURING and lead >= -MOST_TO_TRAIL_BY


def _cut_to_keep_an_assassin(own: pb.SeatView) -> int:
    """A hand goes back newest card on top, so cutting the newer cards away deals it back (T12).

    That holds when one, two or four seats sign. Zero if its only Assassin is its newest card.
    """
    return max(newer for newer, card in enumerate(reversed(own.hand)) if card.rank >= RANK_JACK)
