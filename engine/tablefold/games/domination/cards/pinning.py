"""Finding a card by a name that was typed, and putting it in every match's Supply."""

from collections.abc import Iterable

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination.cards.mistakes import Spot, folded, quoted
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import CHOSEN_PILES, PILES_OF_A_FAMILY


def card_named(name: str, among: Iterable[cards.Card]) -> cards.Card | None:
    return next((card for card in among if folded(card.name) == folded(name)), None)


def set_of(config: pb.Config) -> cards.CardSet:
    return config.card_set if config.HasField("card_set") else built_in_set()


def pin(config: pb.Config, name: str) -> None:
    """A fixed pile needs no pin, and a card that the set lacks gets none."""
    if (card := card_named(name, set_of(config).cards)) is None:
        return
    for option, kinds in CHOSEN_PILES.items():
        piles = getattr(config, option)
        if card.kind in kinds and folded(name) not in map(folded, piles):
            if len(piles) >= PILES_OF_A_FAMILY:
                full = f"{PILES_OF_A_FAMILY} are named, which leaves no pile for"
                raise Spot(option).mistake(f"{full} {quoted(card.name)}.")
            piles.append(card.name)
