"""What makes a card set valid, wherever it came from.

No set can loop, because nothing in the vocabulary gives a card a second use: a Support stays in
play until clean-up, a Reaction is set aside, an ability works once in an attack, and the Supply is
finite. The limits here bound the work that one use can cause, and keep a set under 64 KiB.

A stored match is verified against these checks, so a later version may only loosen them.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.games.domination.cards import vocabulary
from tablefold.games.domination.cards.mistakes import (
    Spot,
    folded,
    nearest,
    quoted,
    short_names,
    tidied,
)
from tablefold.games.domination.cards.reading import built_in_set
from tablefold.games.domination.cards.vocabulary import (
    CHOSEN_PILES,
    COMBAT_BONUSES,
    FIXED_PILES,
    PILES_OF_A_FAMILY,
    UNITS,
)

MAX_CARDS = 200
MAX_NAME_LENGTH = 32
MAX_VALUE = 20
MAX_AMOUNT = 9
MAX_EFFECTS_ON_A_CARD = 12
_MOST_BYTES_TO_COUNT = 16 << 10
MAX_CHOICES = 4

# Controls, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_CARD_FIELDS = {
    cards.CARD_KIND_RESOURCE: ("resources",),
    **dict.fromkeys(UNITS, ("attack", "defence", "bonuses", "trigger", "effects")),
    cards.CARD_KIND_SUPPORT: ("effects",),
    cards.CARD_KIND_SUPPORT_ATTACK: ("effects",),
    cards.CARD_KIND_REACTION: ("trigger", "effects"),
}
_PICKING = ("amount", "optional", "then")
_EFFECT_FIELDS = {
    cards.EFFECT_KIND_DRAW: ("amount", "per"),
    **dict.fromkeys((*vocabulary.TURN_BONUSES, *COMBAT_BONUSES), ("amount", "per")),
    cards.EFFECT_KIND_GAIN: (*_PICKING, "only", "max_cost"),
    cards.EFFECT_KIND_SCRAP: (*_PICKING, "opponent"),
    cards.EFFECT_KIND_DISCARD: (*_PICKING, "opponent"),
    cards.EFFECT_KIND_DAMAGE: (*_PICKING, "opponent", "aimed", "only"),
    cards.EFFECT_KIND_RETURN: (*_PICKING, "opponent", "aimed", "only"),
    cards.EFFECT_KIND_DEPLOY: (*_PICKING, "only", "from_discard"),
    cards.EFFECT_KIND_BLOCK: (),
    cards.EFFECT_KIND_CHOOSE: ("choices",),
}


def complete_config(config: pb.Config) -> None:
    if not config.HasField("card_set"):
        config.card_set.CopyFrom(built_in_set())
    else:
        complete_set(config.card_set, "card_set")
    for option, kinds in CHOSEN_PILES.items():
        names = [card.name for card in config.card_set.cards if card.kind in kinds]
        getattr(config, option)[:] = _chosen(getattr(config, option), names, Spot(option))


def _chosen(asked: Sequence[str], names: Sequence[str], spot: Spot) -> list[str]:
    """The piles that were asked for, as the set spells them."""
    if len(asked) > PILES_OF_A_FAMILY:
        raise spot.mistake(f"name at most {PILES_OF_A_FAMILY} piles, not {len(asked)}.")
    known, chosen = {folded(name): name for name in names}, []
    for name in asked:
        if (found := known.get(folded(name))) is None:
            raise spot.mistake(f"{quoted(name)} is not one of the set's. {nearest(name, names)}")
        if found in chosen:
            raise spot.mistake(f"{quoted(name)} is named twice.")
        chosen.append(found)
    return chosen


def complete_set(card_set: cards.CardSet, source: str) -> None:
    """Fill in the fixed piles that it lacks, tidy its names, and refuse its first mistake."""
    top = Spot(source)
    if (count := len(card_set.cards)) > MAX_CARDS:
        raise top.field("cards").mistake(f"a set has at most {MAX_CARDS} cards, not {count:,}.")
    card_set.name = _tidy_name(card_set.name, top, shortest=0)
    taken: set[str] = set()
    given = {field.name for field, _ in card_set.ListFields()}
    for pile in FIXED_PILES:
        card = getattr(card_set, pile)
        if pile not in given:
            card.CopyFrom(getattr(built_in_set(), pile))
        kinds = UNITS if pile == "infantry_platoon" else (cards.CARD_KIND_RESOURCE,)
        _check_card(card, kinds, taken, top.field(pile).on_card(card.name))
    for number, card in enumerate(card_set.cards, start=1):
        spot = top.field("cards").item(number).on_card(card.name)
        _check_card(card, UNITS + vocabulary.SUPPORTS, taken, spot)
    for family, kinds in CHOSEN_PILES.items():
        if (count := sum(card.kind in kinds for card in card_set.cards)) < PILES_OF_A_FAMILY:
            needed = f"a Supply needs {PILES_OF_A_FAMILY} {family}, and the set has {count}."
            raise top.field("cards").mistake(needed)


def _tidy_name(name: str, spot: Spot, shortest: int) -> str:
    name = tidied(name)
    if not shortest <= len(name) <= MAX_NAME_LENGTH:
        allowed = f"from {shortest} to {MAX_NAME_LENGTH} characters"
        raise spot.field("name").mistake(f"must have {allowed}, not {len(name):,}.")
    if _UNPRINTABLE.search(name):
        raise spot.field("name").mistake("must not hold control characters.")
    return name


def _check_card(card: cards.Card, kinds: Collection[int], taken: set[str], spot: Spot) -> None:
    card.name = _tidy_name(card.name, spot, shortest=1)
    if folded(card.name) in taken:
        raise spot.field("name").mistake("another card has this name.")
    taken.add(folded(card.name))
    _one_of(card, "kind", kinds, spot)
    _has_only(card, ("name", "kind", "cost", *_CARD_FIELDS[card.kind]), spot)
    for field in ("cost", "attack", "defence"):
        _within(card, field, 0, MAX_VALUE, spot)
    if card.kind == cards.CARD_KIND_RESOURCE:
        _within(card, "resources", 1, MAX_VALUE, spot)
    elif card.kind not in UNITS and not card.effects:
        raise spot.field("effects").mistake("this kind of card needs at least one.")
    if card.kind == cards.CARD_KIND_REACTION:
        _one_of(card, "trigger", short_names(cards.Trigger.DESCRIPTOR), spot)
    elif card.trigger:
        _one_of(card, "trigger", (cards.TRIGGER_ATTACKING, cards.TRIGGER_DEFENDING), spot)
        if not card.effects:
            raise spot.field("effects").mistake("a Unit with a trigger needs at least one.")
    _check_what_it_does(card, spot)


def _check_what_it_does(card: cards.Card, spot: Spot) -> None:
    allowed = f"a card has at most {MAX_EFFECTS_ON_A_CARD} in all"
    # Far more than that many could fill, and too much to count without holding up a server.
    if card.ByteSize() > _MOST_BYTES_TO_COUNT:
        raise spot.field("effects").mistake(f"{allowed}, and this card is far too large.")
    effects = list(vocabulary.all_effects([*card.bonuses, *card.effects]))
    if len(effects) > MAX_EFFECTS_ON_A_CARD:
        raise spot.field("effects").mistake(f"{allowed}, not {len(effects):,}.")
    for number, bonus in enumerate(card.bonuses, start=1):
        _one_of(bonus, "kind", COMBAT_BONUSES, spot.field("bonuses").item(number))
    _check_effects(card.bonuses, card, spot.field("bonuses"), nested=False)
    _check_effects(card.effects, card, spot.field("effects"), nested=False)
    is_hostile = any(effect.opponent for effect in effects)
    if card.kind == cards.CARD_KIND_SUPPORT and is_hostile:
        raise spot.field("kind").mistake("must be support_attack, as it affects the opponent.")
    if card.kind == cards.CARD_KIND_SUPPORT_ATTACK and not is_hostile:
        raise spot.field("kind").mistake("must be support, as no effect has opponent = true.")


def _check_effects(
    effects: Sequence[cards.Effect], card: cards.Card, spot: Spot, *, nested: bool
) -> None:
    for number, effect in enumerate(effects, start=1):
        here = spot.item(number)
        _check_effect(effect, card, here)
        if nested and (effect.then or effect.choices):
            raise here.mistake("a nested effect can't have `then` or `choices` of its own.")
        _check_effects(effect.then, card, here.field("then"), nested=True)
        for choice_number, choice in enumerate(effect.choices, start=1):
            inside = here.field("choices").item(choice_number).field("effects")
            if not choice.effects:
                raise inside.mistake("a choice needs at least one.")
            _check_effects(choice.effects, card, inside, nested=True)


def _check_effect(effect: cards.Effect, card: cards.Card, spot: Spot) -> None:
    _one_of(effect, "kind", _EFFECT_FIELDS, spot)
    _has_only(effect, ("kind", "condition", *_EFFECT_FIELDS[effect.kind]), spot)
    if "amount" in _EFFECT_FIELDS[effect.kind]:
        _within(effect, "amount", 1, MAX_AMOUNT, spot)
    _within(effect, "max_cost", 0, MAX_VALUE, spot)
    if effect.condition:
        _one_of(effect, "condition", short_names(cards.Condition.DESCRIPTOR), spot)
    if effect.per:
        _one_of(effect, "per", UNITS, spot)
    if effect.only:
        is_gain = effect.kind == cards.EFFECT_KIND_GAIN
        _one_of(effect, "only", _CARD_FIELDS if is_gain else UNITS, spot)
    if effect.aimed and not effect.opponent:
        raise spot.field("aimed").mistake("needs opponent = true.")
    if effect.optional and effect.opponent:
        raise spot.field("optional").mistake("can't go with opponent = true.")
    if effect.kind == cards.EFFECT_KIND_BLOCK and card.trigger != cards.TRIGGER_SUPPORT_ATTACK:
        raise spot.field("kind").mistake("only a Reaction to a support_attack can block.")
    if effect.kind == cards.EFFECT_KIND_CHOOSE and not 2 <= len(effect.choices) <= MAX_CHOICES:
        raise spot.field("choices").mistake(f"give 2 to {MAX_CHOICES}, not {len(effect.choices)}.")


def _enum_names(message: Message, field: str) -> dict[int, str]:
    enum: Any = message.DESCRIPTOR.fields_by_name[field].enum_type
    return short_names(enum)


def _one_of(message: Message, field: str, allowed: Collection[int], spot: Spot) -> None:
    if (value := getattr(message, field)) not in allowed:
        names = _enum_names(message, field)
        problem = f"can't be {names.get(value, value)} here" if value else "is missing"
        raise spot.field(field).mistake(f"{problem}. Use: {', '.join(names[n] for n in allowed)}.")


def _has_only(message: cards.Card | cards.Effect, allowed: Sequence[str], spot: Spot) -> None:
    for field, _ in message.ListFields():
        if field.name not in allowed:
            kind = _enum_names(message, "kind")[message.kind]
            problem = f"does not apply to the kind {kind}, whose fields are {', '.join(allowed)}."
            raise spot.field(field.name).mistake(problem)


def _within(message: Message, field: str, low: int, high: int, spot: Spot) -> None:
    if not low <= (value := getattr(message, field)) <= high:
        raise spot.field(field).mistake(f"must be from {low} to {high}, not {value:,}.")
