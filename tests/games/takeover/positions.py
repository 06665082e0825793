"""Takeover positions and actions, written with the cards' names."""

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine.kit import card_message, card_messages, card_name, parse_cards
from tablefold.games.takeover import Takeover
from tablefold.games.takeover.dealing import all_cards
from tablefold.testing import Scene


def war(trigger, *hands, then="", deck_size=None, **options):
    """Seat 1 has turned `trigger`. Hands are filled to five, and `then` is drawn next, in order."""
    scene = Scene(Takeover(), len(hands), **options)
    with scene.given() as state:
        rest = all_cards(state.config)
        on_top = parse_cards(f"{trigger} {then}")
        for card in on_top + parse_cards(" ".join(hands)):
            rest.remove(card)
        for seat, named in enumerate(map(parse_cards, hands), start=1):
            # The rest start with the clubs, from the Ace up.
            state.hands[seat] = named + [rest.pop(0) for _ in range(5 - len(named))]
        kept = len(rest) if deck_size is None else deck_size + 1 - len(on_top)
        state.deck, state.out = rest[:kept] + on_top[::-1], rest[kept:]
    scene.act(1, pb.DeclareWar())
    return scene


def deploy(cards):
    return pb.Deploy(cards=card_messages(parse_cards(cards)))


def assassinate(card):
    return pb.Assassinate(card=card_message(*parse_cards(card)))


def named(cards):
    return " ".join(map(card_name, cards))


def hand(scene, seat):
    return named(scene.state.hands[seat])


def spoils(scene):
    return [seat.spoils_size for seat in scene.view(0).seats]
