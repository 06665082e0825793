"""Positions to test from, and short ways to make a move in them."""

import tomllib
from pathlib import Path

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination import Domination
from tablefold.games.domination.cards.reading import built_in_set, read_set
from tablefold.games.domination.cards.vocabulary import SUPPORTS, UNITS
from tablefold.testing import Scene

BASIC, MUNITIONS, ADVANCED = "Basic Factory", "Munitions Factory", "Advanced Factory"
PLATOON = "Infantry Platoon"
TOP = pb.Scrap(zone=pb.ZONE_DECK)
SMALL_SET = Path(__file__).with_name("small_set.toml")


def position(one=None, two=None, *, piles=(), extra=(), **options):
    """Seat 1's first action phase. Each seat's piles are as given, or else Basic Factories in a
    hand of five and a draw deck of ten. `extra` cards, as a file gives them, join the set."""
    given = {1: one or {}, 2: two or {}}
    card_set = read_set({"cards": list(extra)}, "extra")
    card_set.MergeFrom(built_in_set())
    named = {*piles, *(name for seat in given.values() for pile in seat.values() for name in pile)}
    for option, kinds in (("units", UNITS), ("supports", SUPPORTS)):
        options[option] = [c.name for c in card_set.cards if c.name in named and c.kind in kinds]
    scene = Scene(Domination(), card_set=card_set, first_seat=1, **options)
    usual = {"hand": [BASIC] * 5, "deck": [BASIC] * 10, "discard": [], "deployed": []}
    with scene.given() as state:
        for seat, player in state.players.items():
            for pile, names in (usual | given[seat]).items():
                setattr(player, pile, list(names))
    return scene


def unit(attack, defence):
    """A plain Mech with these values, for `extra`. It is named as in "7/0"."""
    return {"name": f"{attack}/{defence}", "kind": "mech", "attack": attack, "defence": defence}


def play(scene, name, seat=1):
    return scene.act(seat, pb.PlayCard(card=name))


def from_hand(name):
    return pb.Scrap(zone=pb.ZONE_HAND, card=name)


def end_turn(scene):
    """Gives the facts of the clean-up, and of the next turn up to its first prompt."""
    seat = scene.state.active_seat
    if scene.asked == [(seat, "ACT")]:
        scene.act(seat, pb.Pass())
    return scene.act(seat, pb.EndTurn())


def attacked(one=None, two=None, **more):
    """Seat 2 begins its turn, and seat 1 holds the hand given. Gives the scene and the facts."""
    one = {"hand": [BASIC] * 5, "deck": [BASIC] * 10} | (one or {})
    scene = position(one, two, **more)
    with scene.given() as state:
        player = state.players[1]
        assert len(player.hand) == 5
        player.deck, player.hand = player.deck + player.hand[::-1], []
    return scene, end_turn(scene)


def seen(scene, seat):
    """The seat as it sees itself."""
    return scene.view(seat).seats[seat - 1]


def small_set():
    """A user's set, as its file's data."""
    return tomllib.loads(SMALL_SET.read_text(encoding="utf-8"))


def parsed(data):
    config = pb.Config()
    Domination().parse_option(config, "card_set", data, "mine.toml")
    return config.card_set


def texts(scene):
    return {pile.card.name: pile.text for pile in scene.view(1).supply}
