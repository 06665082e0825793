"""Short ways to write Franchise positions: "C3" is a square, and "A", "HQ A" and "City" cards."""

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.games.franchise import Franchise
from tablefold.games.franchise.choices import default_action
from tablefold.games.franchise.pieces import card_message, square_message
from tablefold.testing.scene import Scene

A, B, C, D, E, F = range(1, 7)
MILLION = 1_000_000


def at(name):
    return ord(name[0]) - ord("A") + 1, int(name[1:])


def square(name):
    return square_message(at(name))


def card(name):
    if name == "City":
        return pb.EFFECT_CITY, pb.COMPANY_UNSPECIFIED
    effect = pb.EFFECT_HQ if name.startswith("HQ") else pb.EFFECT_INFLUENCE
    return effect, pb.Company.Value(f"COMPANY_{name[-1]}")


def seal(play):
    """As in "HQ A on C3"."""
    what, where = play.split(" on ")
    return pb.SealPlay(card=card_message(card(what)), square=square(where))


def position(players=3, cubes=None, hqs=None, cities=(), resources=None, **options):
    """A match whose map has only what is named. Cubes are given as {"C3": [A, B]}."""
    scene = Scene(Franchise(), players, **options)
    with scene.given() as state:
        state.cubes = {at(name): sorted(owners) for name, owners in (cubes or {}).items()}
        state.hqs = {at(name): owner for name, owner in (hqs or {}).items()}
        state.cities = [at(name) for name in cities]
        state.resources = {at(name): kind for name, kind in (resources or {}).items()}
    return scene


def hand_out(scene, *plays):
    """Give the seats, in order, the cards for these plays. Gives each seat's action."""
    with scene.given() as state:
        for seat, play in zip(state.playing, plays, strict=True):
            what, where = play.split(" on ")
            hand = state.seats[seat].hand
            hand.actions[0], hand.locations[0] = card(what), at(where)
    return dict(zip(scene.state.playing, map(seal, plays), strict=True))


def play_round(scene, *plays, dice=()):
    """Seats with no play named build a city far away. Gives the facts of the reveal."""
    idle = ["City on J10"] * (len(scene.state.playing) - len(plays))
    actions = hand_out(scene, *plays, *idle)
    scene.load_dice(*dice)
    return [scene.act(seat, action) for seat, action in actions.items()][-1]


def take_defaults(scene):
    """Answer every open prompt with its default. Gives the last one's facts."""
    return [scene.act(seat, default_action(scene.state, seat)) for seat, _ in scene.asked][-1]


def shown(scene, name):
    """What a spectator sees on a square."""
    found = (each for each in scene.view(0).squares if each.square == square(name))
    return next(found, pb.SquareView())
