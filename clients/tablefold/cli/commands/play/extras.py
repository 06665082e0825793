"""What some games add to the common table: Takeover's single keys, and Domination's cards."""

from collections.abc import Iterator, Mapping, Sequence

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as domination_cards
from tablefold.api.domination.v1 import domination_pb2 as domination
from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import cards_pb2
from tablefold.cli.commands.play.menu import Entry, Offer
from tablefold.engine.rules.wording import plain

_TAKEOVER_KEYS = {
    "space": "slap a Joker",
    "y": "accept a treaty",
    "n": "decline a treaty",
    "d": "deploy all that you can",
    "j": "capture with a Jack",
    "q": "capture with a Queen",
    "k": "capture with a King",
    "o": "capture with a Joker",
    "f": "turn the Trigger",
    "p": "offer a treaty",
}
_ASSASSIN_KEYS = {
    cards_pb2.RANK_JACK: "j",
    cards_pb2.RANK_QUEEN: "q",
    cards_pb2.RANK_KING: "k",
    cards_pb2.RANK_JOKER: "o",
}


def fast_keys(game_id: str) -> Mapping[str, str]:
    """What each key does. It never does anything else, so it is safe to press in a hurry."""
    return _TAKEOVER_KEYS if game_id == "takeover" else {}


def fast_plays(offers: Sequence[Offer]) -> list[Entry]:
    """The listed action that each key picks now. Of several, it is the one with most in it."""
    by_size = sorted(offers, key=lambda offer: offer.action.ByteSize())
    by_key = {_key_of(offer.action): offer for offer in by_size}
    return [
        Entry(offer.label, key, offer, key=key)
        for key in _TAKEOVER_KEYS
        if (offer := by_key.get(key))
    ]


def _key_of(action: Message) -> str:
    match action:
        case takeover.Slap():
            return "space"
        case takeover.Deploy():
            return "d"
        case takeover.Assassinate():
            return _ASSASSIN_KEYS.get(action.card.rank, "")
        case takeover.DeclareWar() | takeover.TurnTrigger():
            return "f"
        case takeover.OfferTreaty():
            return "p"
        case takeover.AnswerTreaty():
            return "y" if action.accept else "n"
    return ""


def card_texts(view: Message | None) -> Iterator[tuple[str, str]]:
    """A heading and the full text for each card of the Supply."""
    for pile in view.supply if isinstance(view, domination.View) else ():
        card = pile.card
        kind = domination_cards.CardKind.Name(card.kind).removeprefix("CARD_KIND_")
        facts = [f"${card.cost}", kind.replace("_", " ").lower()]
        if card.attack or card.defence:
            facts.append(f"attack {card.attack}, defence {card.defence}")
        yield plain(f"{card.name}: {', '.join(facts)}, {pile.count} left"), plain(pile.text)
