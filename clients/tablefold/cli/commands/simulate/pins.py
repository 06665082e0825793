"""`--pin`: Domination cards for every Supply, even where only one compared set has them."""

from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.domination.v1.domination_pb2 import Config
from tablefold.cli.failure import WrongCall
from tablefold.games.domination.cards.mistakes import nearest, quoted
from tablefold.games.domination.cards.pinning import card_named, pin, set_of
from tablefold.games.domination.cards.vocabulary import all_cards


def pin_cards(config: Message, names: Sequence[str]) -> None:
    for name in names:
        if not isinstance(config, Config):
            raise WrongCall("--pin is only for Domination, whose Supply is drawn at random.")
        pin(config, name)


def check_pins(configs: Sequence[Message], names: Sequence[str]) -> None:
    sets = (set_of(config) for config in configs if isinstance(config, Config))
    known = [card for card_set in sets for card in all_cards(card_set)]
    for name in names:
        if card_named(name, known) is None:
            advice = nearest(name, (card.name for card in known))
            raise WrongCall(f"--pin: no card is named {quoted(name)}. {advice}")
