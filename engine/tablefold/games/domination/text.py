"""Facts, questions and actions in plain English."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import Names, counted, listed
from tablefold.engine.kit import once_a_view
from tablefold.games.domination.cards import wording
from tablefold.games.domination.cards.vocabulary import FIXED_PILES, UNITS
from tablefold.games.domination.codes import Ask

RULES = """\
Buy an economy and an army, and attack your opponent's deck itself. A turn is attack, action, buy \
and clean-up.

Your deployed units attack by themselves, after both sides have used their abilities. For each \
point of attack over the defence, the defender scraps a card for good, up to three in a turn. An \
attack over 1 also damages one unit, which goes to its owner's discard pile.

You then have two actions: each plays a Support or deploys a Unit. Next, play Resources and buy \
one card. Last, discard what is left and draw five. Reactions are used from the hand when their \
trigger happens, even in your opponent's turn.

The match ends when a deck is wiped out or four Supply piles are empty. The larger deck wins: draw \
deck, discard pile and hand count, and deployed units only break a tie."""

_MOVES = {
    (pb.ZONE_SUPPLY, pb.ZONE_DISCARD): "gains {}",
    (pb.ZONE_SUPPLY, pb.ZONE_DEPLOYED): "goes second, with {} deployed",
    (pb.ZONE_DECK, pb.ZONE_HAND): "draws {}",
    (pb.ZONE_DECK, pb.ZONE_SCRAPHEAP): "scraps {} from the draw deck",
    (pb.ZONE_HAND, pb.ZONE_SCRAPHEAP): "scraps {} from the hand",
    (pb.ZONE_HAND, pb.ZONE_PLAYED): "plays {}",
    (pb.ZONE_HAND, pb.ZONE_DEPLOYED): "deploys {}",
    (pb.ZONE_HAND, pb.ZONE_DISCARD): "discards {}",
    (pb.ZONE_HAND, pb.ZONE_SET_ASIDE): "reacts with {}",
    (pb.ZONE_DISCARD, pb.ZONE_DEPLOYED): "deploys {} from the discard pile",
    (pb.ZONE_DEPLOYED, pb.ZONE_SCRAPHEAP): "scraps the deployed {}",
    (pb.ZONE_DEPLOYED, pb.ZONE_DISCARD): "has {} damaged",
    (pb.ZONE_DEPLOYED, pb.ZONE_HAND): "takes {} back into the hand",
}
_SCRAPPED_FROM = {pb.ZONE_HAND: "from your hand", pb.ZONE_DEPLOYED: "from your deployed units"}


def copies(name: str, count: int) -> str:
    return name if count == 1 else f"{name} ×{count}"


def card_list(names: Iterable[str]) -> str:
    return _card_list(*names)


@lru_cache(maxsize=4096)
def _card_list(*names: str) -> str:
    return listed(copies(name, count) for name, count in Counter(names).items())


def describe(facts: Sequence[Message], names: Names) -> Iterator[str]:
    # A purchase has its own sentence, so its card's move needs none.
    sentences = [
        _choice(fact, facts[at:], names)
        if isinstance(fact, pb.ChoiceMade)
        else _sentence(fact, names)
        for at, fact in enumerate(facts)
        if not (at and isinstance(facts[at - 1], pb.CardBought))
    ]
    yield from filter(None, sentences)
    if not any(sentences) and any(isinstance(fact, pb.StepTaken) for fact in facts):
        # Under rules version 1, the facts of a pass don't say whose it was, or on what.
        yield "The player who was asked passes."


def _choice(made: pb.ChoiceMade, later: Sequence[Message], names: Names) -> str:
    chosen = next(fact.steps for fact in later if isinstance(fact, pb.StepsQueued))
    what = wording.effects_text((step.effect for step in chosen), None)
    return f"{names[made.seat]} chooses for {made.card}: {what}."


def _declined(step: pb.Step) -> str:
    if step.kind == pb.STEP_KIND_EFFECT:
        return f"passes on {step.card}'s offer to {wording.VERBS[step.effect.kind]}"
    return f"passes on {'Reactions' if step.kind == pb.STEP_KIND_REACTIONS else 'abilities'}"


def _sentence(fact: Message, names: Names) -> str:
    match fact:
        case pb.CardsMoved(source=source, destination=destination):
            if deed := _MOVES.get((source.zone, destination.zone)):
                what = card_list(fact.cards[:]) or counted(fact.count, "card")
                return f"{names[source.seat or destination.seat]} {deed.format(what)}."
        case pb.SupplyLaid():
            chosen = fact.piles[len(FIXED_PILES) :]
            return f"The Supply has {listed(pile.card for pile in chosen)}."
        case pb.DeckShuffled():
            return f"{names[fact.seat]} shuffles {counted(fact.count, 'card')}."
        case pb.TurnStarted():
            return f"Turn {fact.turn} goes to {names[fact.seat]}."
        case pb.PhaseStarted():
            return f"{names[fact.seat]} may {'buy' if fact.phase == pb.PHASE_BUY else 'act'}."
        case pb.CardBought():
            return f"{names[fact.seat]} buys {fact.card} for {fact.cost}."
        case pb.AbilityUsed():
            return f"{names[fact.seat]} uses {fact.card}."
        case pb.StepDeclined(step=step):
            return f"{names[step.seat]} {_declined(step)}."
        case pb.BonusGained():
            return f"{names[fact.seat]} gets {wording.bonus_text(fact.kind, fact.amount)}."
        case pb.SupportBlocked():
            return f"{names[fact.seat]} blocks the Support-Attack."
        case pb.AttackResolved() if fact.attack:
            result = f"an overrun of {fact.overrun}" if fact.overrun else "no overrun"
            return (
                f"{names[fact.seat]} attacks with {fact.attack} against {fact.defence}: {result}."
            )
    return ""


def question(ask: Ask, step: pb.Step) -> str:
    match ask:
        case Ask.ACT:
            return "Play a Support or deploy a Unit, or go on to buy."
        case Ask.BUY:
            return "Play Resources and buy, or end the turn."
        case Ask.USE_ABILITY:
            return "Use a unit's ability, or pass."
        case Ask.REACT:
            return f"{wording.TRIGGERS[step.trigger]}: use a Reaction, or pass."
        case Ask.CHOOSE:
            return f"{step.card}: choose one."
    return f"{step.card or 'The attack'}: {wording.pick_text(step.effect)}."


@once_a_view
def _piles(view: pb.View) -> dict[str, pb.Pile]:
    return {pile.card.name: pile for pile in view.supply[:]}


def _pile(name: str, view: pb.View) -> pb.Pile:
    return _piles(view)[name]


def _about(pile: pb.Pile) -> str:
    """So that a list of labels is enough to choose from."""
    return _about_card(pile.card.SerializeToString(), pile.text)


@lru_cache(maxsize=1024)
def _about_card(card: bytes, card_text: str) -> str:
    kind = wording.kind_text(cards.Card.FromString(card))
    return f"({kind}. {card_text})" if card_text else f"({kind})"


def _as_used(view: pb.View) -> cards.Card:
    """The step's card, with an ability for any attack narrowed to this one."""
    card = _pile(view.step.card, view).card
    if card.kind not in UNITS:
        return card
    is_attacking = view.step.seat == view.active_seat
    side = cards.TRIGGER_ATTACKING if is_attacking else cards.TRIGGER_DEFENDING
    return cards.Card(kind=card.kind, trigger=side)


def describe_action(action: Message, view: pb.View) -> str:
    match action:
        case pb.PlayCard():
            pile = _pile(action.card, view)
            return f"{'Deploy' if pile.card.kind in UNITS else 'Play'} {action.card} {_about(pile)}"
        case pb.PlayResources():
            return "Play all Resources"
        case pb.Buy():
            pile = _pile(action.card, view)
            return f"Buy {action.card} for {pile.card.cost} {_about(pile)}"
        case pb.Gain() | pb.Deploy():
            return f"{action.DESCRIPTOR.name} {action.card} {_about(_pile(action.card, view))}"
        case pb.EndTurn():
            return "End the turn"
        case pb.UseAbility():
            return f"Use {action.card} ({_pile(action.card, view).text})"
        case pb.React():
            return f"React with {action.card} ({_pile(action.card, view).text})"
        case pb.Choose():
            chosen = view.step.effect.choices[action.choice - 1]
            return wording.capital(wording.effects_text(chosen.effects, _as_used(view)))
        case pb.Scrap(zone=pb.ZONE_DECK):
            return "Scrap the top card of your draw deck"
        case pb.Scrap():
            return f"Scrap {action.card} {_SCRAPPED_FROM[action.zone]}"
        case pb.ReturnUnit():
            return f"Return {action.card}"
        case pb.Discard() | pb.Damage():
            return f"{action.DESCRIPTOR.name} {action.card}"
    return "Pass" if view.HasField("step") else "Go on to buy"
