"""A card's rules text, generated from its effects (D5)."""

from collections.abc import Iterable

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.engine import counted
from tablefold.games.domination.cards.vocabulary import (
    COMBAT_BONUSES,
    TURN_BONUSES,
    UNITS,
    all_effects,
    may_stop,
)

KINDS = {
    cards.CARD_KIND_RESOURCE: "Resource",
    cards.CARD_KIND_MECH: "Mech",
    cards.CARD_KIND_VEHICLE: "Vehicle",
    cards.CARD_KIND_INFANTRY: "Infantry",
    cards.CARD_KIND_SUPPORT: "Support",
    cards.CARD_KIND_SUPPORT_ATTACK: "Support-Attack",
    cards.CARD_KIND_REACTION: "Reaction",
}
TRIGGERS = {
    cards.TRIGGER_UNSPECIFIED: "In any attack",
    cards.TRIGGER_ATTACKING: "When attacking",
    cards.TRIGGER_DEFENDING: "When defending",
    cards.TRIGGER_SUPPORT_ATTACK: "Against a Support-Attack",
    cards.TRIGGER_UNIT_DAMAGED: "When your unit is damaged",
    cards.TRIGGER_OVERRUN: "After you are overrun",
}
_CONDITIONS = {
    cards.CONDITION_OUTNUMBERED: "you have fewer units",
    cards.CONDITION_SMALLER_DECK: "your deck is smaller",
    cards.CONDITION_WITH_MECH: "you have a Mech",
    cards.CONDITION_WITH_VEHICLE: "you have a Vehicle",
    cards.CONDITION_WITH_INFANTRY: "you have Infantry",
    cards.CONDITION_FACING_MECH: "facing a Mech",
    cards.CONDITION_FACING_VEHICLE: "facing a Vehicle",
    cards.CONDITION_FACING_INFANTRY: "facing Infantry",
}
VERBS = {
    cards.EFFECT_KIND_GAIN: "gain",
    cards.EFFECT_KIND_SCRAP: "scrap",
    cards.EFFECT_KIND_DISCARD: "discard",
    cards.EFFECT_KIND_DAMAGE: "damage",
    cards.EFFECT_KIND_RETURN: "return",
    cards.EFFECT_KIND_DEPLOY: "deploy",
}
_SPENT = {
    cards.EFFECT_KIND_ACTIONS: "action",
    cards.EFFECT_KIND_BUYS: "buy",
    cards.EFFECT_KIND_RESOURCES: "resource",
}
_OFF_TURN = (cards.TRIGGER_DEFENDING, cards.TRIGGER_SUPPORT_ATTACK, cards.TRIGGER_OVERRUN)


def kind_text(card: cards.Card) -> str:
    """With a Unit's attack and defence, as in "Mech 3/1"."""
    return KINDS[card.kind] + (f" {card.attack}/{card.defence}" if card.kind in UNITS else "")


def card_text(card: cards.Card, *, tells_of_kept_bonuses: bool = True) -> str:
    if card.kind == cards.CARD_KIND_RESOURCE:
        return f"+{counted(card.resources, 'resource')}."
    sentences = [_clause(bonus, None) for bonus in card.bonuses]
    clauses = [_clause(effect, card) for effect in card.effects]
    if clauses and not _is_played(card):
        clauses[0] = f"{TRIGGERS[card.trigger]}: {clauses[0]}"
    if tells_of_kept_bonuses and _may_come_later(card):
        clauses.append("a bonus that can't count now is kept until it can")
    return " ".join(f"{capital(clause)}." for clause in sentences + clauses)


def effects_text(effects: Iterable[cards.Effect], card: cards.Card | None) -> str:
    return " and ".join(_clause(effect, card) for effect in effects)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def bonus_text(kind: cards.EffectKind.ValueType, amount: int) -> str:
    if kind in _SPENT:
        return f"+{counted(amount, _SPENT[kind])}"
    if kind == cards.EFFECT_KIND_LOWER_OVERRUN:
        return f"-{amount} overrun"
    return f"+{amount} {'attack' if kind == cards.EFFECT_KIND_ATTACK else 'defence'}"


def pick_text(effect: cards.Effect) -> str:
    """An order to whoever picks the cards, as in "scrap up to 2 cards from your hand"."""
    is_unit = effect.kind in (
        cards.EFFECT_KIND_DAMAGE,
        cards.EFFECT_KIND_RETURN,
        cards.EFFECT_KIND_DEPLOY,
    )
    noun = KINDS[effect.only] if effect.only else "unit" if is_unit else "card"
    noun = f"enemy {noun}" if effect.aimed else noun
    what = counted(effect.amount, noun, noun if effect.only == cards.CARD_KIND_INFANTRY else "")
    if may_stop(effect):
        what = f"up to {what}" if effect.amount > 1 else what
    may = "you may " if may_stop(effect) and effect.amount == 1 else ""
    return f"{may}{VERBS[effect.kind]} {what}{_whence(effect)}"


def _whence(effect: cards.Effect) -> str:
    match effect.kind:
        case cards.EFFECT_KIND_GAIN:
            return f" costing up to {effect.max_cost}"
        case cards.EFFECT_KIND_DEPLOY if effect.from_discard:
            return " from your discard pile"
        case cards.EFFECT_KIND_DEPLOY | cards.EFFECT_KIND_SCRAP if not effect.opponent:
            return " from your hand"
        case cards.EFFECT_KIND_RETURN:
            return " to hand" if effect.opponent else " of yours to hand"
        case cards.EFFECT_KIND_DAMAGE if not effect.opponent:
            return " of yours"
    return ""


def _is_played(card: cards.Card) -> bool:
    return card.kind in (cards.CARD_KIND_SUPPORT, cards.CARD_KIND_SUPPORT_ATTACK)


def _clause(effect: cards.Effect, card: cards.Card | None) -> str:
    text = _bare_clause(effect, card)
    if effect.per:
        text += f" per {KINDS[effect.per]} you have"
    if card is not None and _comes_later(effect, card):
        text += " next turn"
    if effect.then:
        text += f"; {'if so' if effect.amount == 1 else 'for each'}, "
        text += effects_text(effect.then, card)
    return f"if {_CONDITIONS[effect.condition]}, {text}" if effect.condition else text


def _bare_clause(effect: cards.Effect, card: cards.Card | None) -> str:
    if effect.kind in VERBS:
        if effect.opponent and not effect.aimed:
            return f"the opponent must {pick_text(effect)}"
        return pick_text(effect)
    match effect.kind:
        case cards.EFFECT_KIND_DRAW:
            return f"draw {counted(effect.amount, 'card')}"
        case cards.EFFECT_KIND_BLOCK:
            return "it does nothing to you"
        case cards.EFFECT_KIND_CHOOSE:
            return "either " + ", or ".join(effects_text(c.effects, card) for c in effect.choices)
    return bonus_text(effect.kind, effect.amount)


def _may_come_later(card: cards.Card) -> bool:
    """Whether it gives a bonus, and can be used in either player's turn."""
    in_any_attack = card.kind in UNITS and not card.trigger
    return (in_any_attack or card.trigger == cards.TRIGGER_UNIT_DAMAGED) and any(
        effect.kind in COMBAT_BONUSES + TURN_BONUSES for effect in all_effects(card.effects)
    )


def _comes_later(effect: cards.Effect, card: cards.Card) -> bool:
    """Whether a bonus is sure to be kept for a later turn than the one in which it is gained."""
    if effect.kind in TURN_BONUSES:
        return card.trigger in _OFF_TURN
    if effect.kind not in COMBAT_BONUSES:
        return False
    is_attack = effect.kind == cards.EFFECT_KIND_ATTACK
    if card.trigger in (cards.TRIGGER_ATTACKING, cards.TRIGGER_DEFENDING):
        return is_attack != (card.trigger == cards.TRIGGER_ATTACKING)
    return _is_played(card) or card.trigger in _OFF_TURN
