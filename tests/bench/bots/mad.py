"""M.A.D.'s exploits, and its absurd moves."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots import Bot, Choice
from tablefold.search.headless import facts_in

PLAYERS = 3


class Idler(Bot):
    """Offers and accepts every alliance, and otherwise only ends its turns."""

    def choose(self, seat, view, legal, asked, chance):
        for action in legal:
            if isinstance(action, pb.OfferAlliance | pb.AcceptAlliance):
                return Choice(action)
        return Choice(legal[0]) if asked else None


EXPLOITS = {"offers, then only ends turns": Idler()}


def absurd_moves(match):
    senders = {}
    for fact in facts_in(match, match.entries_after(0)):
        if isinstance(fact, pb.NukeLaunched | pb.NukeIntercepted):
            senders[fact.nuke] = fact.seat
        elif isinstance(fact, pb.ReaganPlayed) and senders[fact.nuke] == fact.seat:
            yield "spent its Reagan card on its own nuke"
