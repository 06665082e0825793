"""The environment deck, and what its cards do to Strength."""

from collections.abc import Iterable

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Context, OptionError
from tablefold.engine.kit import Card, card_message, card_messages, rank_of, suit_of
from tablefold.games.soldier_spy.cards import NUMBERS, plain_strength
from tablefold.games.soldier_spy.state import Piece, State

HIGHEST_RALLIED = 5
RALLY_BONUS = 3
FATIGUE_PENALTY = 2
ECLIPSE_TOTAL = 12

DEFAULT_EFFECTS = pb.Effects(
    ace=pb.EFFECT_STORM,
    two=pb.EFFECT_RALLY,
    three=pb.EFFECT_RALLY,
    four=pb.EFFECT_FOG,
    five=pb.EFFECT_MANOEUVRES,
    six=pb.EFFECT_OPEN_GROUND,
    seven=pb.EFFECT_ECLIPSE,
    eight=pb.EFFECT_FATIGUE,
    nine=pb.EFFECT_FATIGUE,
    ten=pb.EFFECT_WILD,
    jack=pb.EFFECT_FOG,
    queen=pb.EFFECT_MANOEUVRES,
    king=pb.EFFECT_OPEN_GROUND,
    joker=pb.EFFECT_WILD,
)
"""With three or six players no face card is left over, and a third of the deck is Jokers. So every
effect has a rank from Ace to 10, and a Joker is wild."""

VERSION_1_EFFECTS = pb.Effects(
    ace=pb.EFFECT_STORM,
    two=pb.EFFECT_RALLY,
    three=pb.EFFECT_RALLY,
    four=pb.EFFECT_RALLY,
    five=pb.EFFECT_RALLY,
    six=pb.EFFECT_FATIGUE,
    seven=pb.EFFECT_FATIGUE,
    eight=pb.EFFECT_FATIGUE,
    nine=pb.EFFECT_FATIGUE,
    ten=pb.EFFECT_FATIGUE,
    jack=pb.EFFECT_FOG,
    queen=pb.EFFECT_MANOEUVRES,
    king=pb.EFFECT_OPEN_GROUND,
    joker=pb.EFFECT_ECLIPSE,
)
_NEED_A_SUIT = (pb.EFFECT_RALLY, pb.EFFECT_FATIGUE)
WILD_EFFECTS = (
    pb.EFFECT_FOG,
    pb.EFFECT_MANOEUVRES,
    pb.EFFECT_OPEN_GROUND,
    pb.EFFECT_STORM,
    pb.EFFECT_ECLIPSE,
)
# The fields of `Effects` are numbered as the ranks are.
_RANK_NAMES = {field.number: field.name for field in pb.Effects.DESCRIPTOR.fields}


def complete(effects: pb.Effects) -> None:
    """Give each unset rank its default, and check the others."""
    for rank in _RANK_NAMES.values():
        effect = getattr(effects, rank) or getattr(DEFAULT_EFFECTS, rank)
        if effect not in pb.Effect.values():
            names = ", ".join(pb.Effect.keys()[1:])
            raise OptionError(f"effects.{rank} must be one of {names}, not {effect}.")
        setattr(effects, rank, effect)
    if effects.joker in _NEED_A_SUIT:
        raise OptionError(
            "effects.joker can't be rally or fatigue: they need a suit, and a Joker has none."
        )


def effect_of(card: Card, config: pb.Config) -> pb.Effect.ValueType:
    """S32"""
    effects = config.effects if config.HasField("effects") else VERSION_1_EFFECTS
    effect: pb.Effect.ValueType = getattr(effects, _RANK_NAMES[rank_of(card)])
    return effect


def strength(state: State, piece: Piece) -> int:
    return strength_under(state.environment, state.effect, piece)


def strength_under(environment: Card, effect: pb.Effect.ValueType, piece: Piece) -> int:
    """S7, S32: a card's Strength in a fight."""
    plain = plain_strength(piece.card)
    if effect == pb.EFFECT_ECLIPSE and piece.card in NUMBERS:
        return ECLIPSE_TOTAL - plain
    if piece.suit == suit_of(environment):
        if effect == pb.EFFECT_RALLY and plain <= HIGHEST_RALLIED:
            return plain + RALLY_BONUS
        if effect == pb.EFFECT_FATIGUE:
            return max(1, plain - FATIGUE_PENALTY)
    return plain


def shuffle(cards: Iterable[Card], context: Context) -> None:
    deck = context.chance.shuffled(cards)
    shuffled = pb.DeckShuffled(count=len(deck), cards=card_messages(deck))
    context.emit(shuffled, to=NOBODY, cover=pb.DeckShuffled(count=len(deck)))


def draw(state: State, context: Context) -> None:
    """S31"""
    if not state.deck:
        shuffle(state.drawn, context)
    card = state.deck[-1]
    effect = effect_of(card, state.config)
    if effect == pb.EFFECT_WILD:
        effect = context.chance.choice(WILD_EFFECTS)
    context.emit(pb.EnvironmentDrawn(card=card_message(card), effect=effect), to=EVERYONE)
