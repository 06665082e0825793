"""Facts and actions in plain English."""

from collections.abc import Iterable, Iterator, Sequence

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_JOKER, PlayingCard
from tablefold.engine import Names, counted, listed
from tablefold.engine.kit import card_name

RULES = """\
Nobody has a turn. A Trigger is turned from the deck, and anyone may deploy cards of its suit, Ace \
to 10, onto the Battlefield. You draw back up to five at once.

Jacks, Queens, Kings and Jokers in your hand are Assassins. Play one to capture the whole \
Battlefield into your Spoils, then turn the next Trigger.

A Joker turned as the Trigger is a coup: the first to slap it takes the Joker and every hand.

When you are stuck, offer a Peace Treaty. You, and everyone who accepts, get a new hand.

When the deck is empty, the most Spoils wins."""


def _cards(cards: Iterable[PlayingCard]) -> str:
    return " ".join(map(card_name, cards))


def describe(facts: Sequence[Message], names: Names) -> Iterator[str]:
    # A deal goes a card at a time, which reads better summed up at the end.
    draws: dict[int, pb.CardsMoved] = {}
    moves = [fact for fact in facts if isinstance(fact, pb.CardsMoved)]
    for fact in facts:
        if isinstance(fact, pb.BattleCaptured):
            gain = sum(move.count for move in moves if move.destination.zone == pb.ZONE_SPOILS)
            if fact.coup:
                yield f"{names[fact.seat]} slaps first, and seizes every hand."
            yield f"{names[fact.seat]} takes {counted(gain, 'card')}."
        elif isinstance(fact, pb.CardsMoved) and fact.destination.zone == pb.ZONE_HAND:
            drawn = draws.setdefault(fact.destination.seat, pb.CardsMoved())
            drawn.count += fact.count
            drawn.cards.extend(fact.cards)
        else:
            yield _sentence(fact, names)
    for seat, drawn in draws.items():
        yield f"{names[seat]} draws {_cards(drawn.cards) or counted(drawn.count, 'card')}."


def _sentence(fact: Message, names: Names) -> str:
    match fact:
        case pb.DeckShuffled():
            return f"{fact.count} cards are shuffled."
        case pb.CardsMoved(source=source, destination=destination):
            if source.zone == pb.ZONE_HAND and destination.zone == pb.ZONE_BATTLEFIELD:
                return f"{names[source.seat]} plays {_cards(fact.cards)}."
        case pb.BattleOpened(trigger=trigger):
            if trigger.rank == RANK_JOKER:
                return f"{names[fact.seat]} turns a Joker: coup d'état!"
            return f"{names[fact.seat]} turns {card_name(trigger)} as the Trigger."
        case pb.TreatyOffered():
            cut = f", cutting {fact.cut}" if fact.cut else ""
            return f"{names[fact.seat]} offers a treaty{cut}."
        case pb.TreatyAnswered():
            return f"{names[fact.seat]} {'accepts' if fact.accepted else 'declines'} the treaty."
        case pb.TreatyCancelled():
            return "The offer of a treaty falls."
        case pb.TreatySigned():
            return f"New hands go to {listed(names[seat] for seat in fact.seats)}."
    return ""


def describe_action(action: Message) -> str:
    match action:
        case pb.Deploy():
            return f"Deploy {_cards(action.cards)}"
        case pb.Assassinate():
            return f"Capture with {card_name(action.card)}"
        case pb.AnswerTreaty():
            return "Accept the treaty" if action.accept else "Decline the treaty"
        case pb.OfferTreaty():
            return "Offer a treaty"
        case pb.Slap():
            return "Slap the Joker"
        case pb.TurnTrigger():
            return "Turn the next Trigger"
    return "Declare war"
