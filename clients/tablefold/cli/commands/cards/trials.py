"""Matches in which only one seat, the holder, may take a card from the Supply."""

from copy import copy
from typing import NamedTuple

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.api.domination.v1.card_set_pb2 import Card
from tablefold.bots import sensible_bot
from tablefold.engine import Chance, Legal
from tablefold.games.domination import Domination
from tablefold.games.domination.cards.pinning import card_named, pin
from tablefold.games.domination.cards.vocabulary import all_cards
from tablefold.search import Simulator
from tablefold.search.findings import shares_of_first_place

SEATS = (1, 2)


class Played(NamedTuple):
    """How a match went for the holder."""

    wins: float
    bought: bool


class Trial(Struct, frozen=True):
    card: str
    config: pb.Config

    def play(self, seed: int, holder: int) -> Played:
        game, bot = (
            Simulator(Domination(), seed=seed, config=self.config),
            sensible_bot(Domination.id),
        )
        whims = {seat: Chance.from_seed("balance", seed, seat) for seat in SEATS}
        bought = False
        while game.outcome is None:
            seat = game.mover
            # This leaves something, since taking a card can always be declined.
            legal = [a for a in game.legal_actions(seat) if seat == holder or not self._takes(a)]
            action = legal[0]
            if len(legal) > 1:
                choice = bot.choose(seat, game.view(seat), legal, True, whims[seat])
                assert choice is not None
                action = choice.action
            assert isinstance(action, Message)
            bought |= self._takes(action)
            game.step(seat, action)
        return Played(shares_of_first_place(game.outcome)[holder], bought)

    def _takes(self, action: Legal) -> bool:
        return isinstance(action, pb.Buy | pb.Gain) and action.card == self.card


def trial_of(name: str, config: pb.Config, stand_in: Card | None = None) -> Trial:
    """A stand-in takes the card's name and place, so each seed lays the same Supply and deal."""
    config = copy(config)
    if stand_in is not None:
        card = card_named(name, all_cards(config.card_set))
        assert card is not None
        card.CopyFrom(stand_in)
        card.name = name
    pin(config, name)
    Domination().configure(config, len(SEATS))
    return Trial(name, config)
