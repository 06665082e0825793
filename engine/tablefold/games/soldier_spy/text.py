"""Facts and actions in plain English."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import Names, listed
from tablefold.engine.kit import card_name, once_a_view
from tablefold.games.soldier_spy.forced_pass import what_is_lacking

RULES = """\
You have four units, Front, Left, Right and Rear, each a face card and three others. Only Clubs \
are face up. Be the last player with a face card.

In your round each unit has one action. Plan an attack with one card, add others if you like, and \
name its target. The target dies if the attackers' total is at least its Strength, and every \
attacker that is weaker than it dies. A face card is 10, and an Ace is 5.

Clubs, Diamonds and Spades fight hand to hand, against the same position. A Rear is held back \
until its owner loses a unit. Clubs may attack together, or one may split between two targets. \
Hearts cast spells at any card, and may join other attacks. But a spell at the unit in the Heart's \
own position must be the round's only attack on that card.

A fight between a Spade and anything but a Club is a duel: each side wagers on the difference in \
Strength, the defender first. The closer wins, and a tie goes to the Spade, so with open wagers an \
attacking Spade need only repeat the defender's number. You may give up a Spade to look at a \
face-down card.

An Ace is a Ballista. A card of its unit may fire it at any card, or hide behind it, and a \
Diamond adds 1 to either. A Diamond may give itself up to save one.

A King is immune to its own suit, and may lend that to a card of its unit. A Queen exchanges \
number cards between units. A Jack deflects one spell a turn.

Environment cards change Strength and reach. After three turns with no death, the cards are \
counted."""

SUIT_NAMES = ("", "Club", "Diamond", "Heart", "Spade")
POSITION_NAMES = ("", "Front", "Left", "Right", "Rear")
_DIRECTIONS = ("", "left", "right")
EFFECTS = {
    pb.EFFECT_RALLY: "Rally: its suit's number cards up to 5 have +3",
    pb.EFFECT_FATIGUE: "Fatigue: its suit has -2",
    pb.EFFECT_FOG: "Fog: spells and shots reach no further than hand to hand",
    pb.EFFECT_MANOEUVRES: "Manoeuvres: each player may make one exchange with no Queen",
    pb.EFFECT_OPEN_GROUND: "Open ground: every Rear is released",
    pb.EFFECT_STORM: "Storm: Ballistas can't shoot, or be hidden behind",
    pb.EFFECT_ECLIPSE: "Eclipse: a number card's Strength is 12 less its number",
    pb.EFFECT_CALM: "Calm: nothing changes",
}


def known_as(card: pb.TableCard | pb.CardView) -> str:
    """As in "7♥ #12", "Heart #12" or "#12"."""
    known = card_name(card.card) if card.HasField("card") else SUIT_NAMES[card.suit]
    return f"{known} #{card.handle}".lstrip()


def _cards(cards: Iterable[pb.TableCard]) -> str:
    return listed(map(known_as, cards))


def _owned(card: pb.TableCard, names: Names) -> str:
    return f"{names[card.seat]}'s {known_as(card)}"


def _unit(unit: pb.Unit | pb.TableCard, names: Names) -> str:
    return f"{names[unit.seat]}'s {POSITION_NAMES[unit.position]}"


def describe(facts: Sequence[Message], names: Names) -> Iterator[str]:
    # Every other card that is shown is named by the fact that it was shown for.
    if any(isinstance(fact, pb.FirstPlayerChosen) for fact in facts):
        clubs = (fact.card for fact in facts if isinstance(fact, pb.CardShown))
        for seat, cards in groupby(clubs, lambda card: card.seat):
            yield f"{names[seat]} shows {' '.join(card_name(card.card) for card in cards)}."
    for fact in facts:
        if sentence := _of_the_table(fact, names) or _of_a_fight(fact, names):
            yield sentence


def _of_the_table(fact: Message, names: Names) -> str:
    match fact:
        case pb.DeckShuffled():
            return f"{fact.count} environment cards are shuffled."
        case pb.ArmyArranged(chosen=True):
            return f"{names[fact.seat]} rearranges their units."
        case pb.SetupFinished():
            return f"{names[fact.seat]} is ready."
        case pb.TieBreakTurned():
            return f"{names[fact.seat]} turns {card_name(fact.card)} to break the tie."
        case pb.FirstPlayerChosen():
            return f"{names[fact.seat]} goes first."
        case pb.DirectionChosen() if fact.seat:
            return f"{names[fact.seat]} sends play to the {_DIRECTIONS[fact.direction]}."
        case pb.TurnStarted():
            return f"Turn {fact.turn} begins."
        case pb.RoundStarted():
            return f"It is {names[fact.seat]}'s round."
        case pb.EnvironmentDrawn():
            return f"{card_name(fact.card)} brings {EFFECTS[fact.effect]}."
        case pb.PlanChanged():
            return f"{names[fact.seat]} is planning."
        case pb.CardSeen():
            return f"{names[fact.seat]} looks at {_owned(fact.card, names)}."
        case pb.CardsExchanged():
            one = fact.cards[0]
            by = _owned(fact.queen, names) if fact.HasField("queen") else names[one.seat]
            return f"{by} exchanges {_cards(fact.cards)}."
        case pb.BallistaCaptured():
            return f"{_owned(fact.ballista, names)} joins {_unit(fact.destination, names)}."
        case pb.CardsCleared():
            return f"The clearing takes {_cards(fact.cards)}."
        case pb.UnitDestroyed():
            return f"{_unit(fact.unit, names)} is destroyed."
        case pb.StopProposed():
            return f"{names[fact.seat]} proposes to stop with a {'tie' if fact.tie else 'count'}."
        case pb.StopAnswered():
            return f"{names[fact.seat]} {'agrees' if fact.accepted else 'declines'} to stop."
    return ""


def _of_a_fight(fact: Message, names: Names) -> str:
    match fact:
        case pb.AttackDeclared():
            lead, *joined = fact.attackers
            verb = "casts at" if SUIT_NAMES[lead.suit] == "Heart" else "attacks"
            if fact.HasField("ballista"):
                verb = f"fires Ballista {known_as(fact.ballista)} at"
            elif fact.share:
                verb = f"aims {fact.share} at"
            aid = f", joined by {_cards(joined)}" if joined else ""
            target = f"{known_as(fact.target)} in {_unit(fact.target, names)}"
            return f"{_owned(lead, names)} {verb} {target}{aid}."
        case pb.ImmunityLent():
            return f"{_owned(fact.king, names)} lends its immunity to {known_as(fact.borrower)}."
        case pb.SpellDeflected():
            return f"{_owned(fact.jack, names)} deflects {known_as(fact.heart)}."
        case pb.TargetHidden():
            bonus = ", adding 1" if fact.reinforced else ""
            return f"{_owned(fact.card, names)} hides behind {known_as(fact.ballista)}{bonus}."
        case pb.SeatPassed():
            return f"{names[fact.seat]} passes."
        case pb.DuelStarted():
            return f"{_owned(fact.attacker, names)} duels {_owned(fact.defender, names)}."
        case pb.WagerSealed() if fact.HasField("difference"):
            return f"{names[fact.seat]} seals a wager of {fact.difference}."
        case pb.WagerSealed():
            return f"{names[fact.seat]} seals a wager."
        case pb.WagerMade():
            return f"{names[fact.seat]} wagers {fact.difference}."
        case pb.DuelResolved():
            result = f"{_owned(fact.winner, names)} beats {known_as(fact.loser)}"
            return f"The difference is {fact.difference}: {result}."
        case pb.FightResolved():
            totals = f"{fact.attack_strength} to {fact.defence_strength}"
            return f"{_cards(fact.attackers)} against {known_as(fact.defender)}: {totals}."
        case pb.SacrificeInvited():
            return f"{names[fact.seat]} may give up a Diamond to save {known_as(fact.ballista)}."
        case pb.BallistaSaved():
            return f"{known_as(fact.diamond)} saves {known_as(fact.ballista)}."
        case pb.CardKilled():
            return f"{_owned(fact.card, names)} {'dies' if fact.killers else 'is given up'}."
        case pb.SpyExposed():
            return f"{known_as(fact.card)} is exposed, and counts as a Club for this turn."
        case pb.AttackCancelled():
            returned = ", and its actions are returned" if fact.actions_returned else ""
            return f"The attack is cancelled{returned}."
    return ""


_FIXED_LABELS: dict[type[Message], str] = {
    pb.FinishSetup: "Finish setting up",
    pb.DropPlan: "Drop the plan",
    pb.Pass: "Pass",
    pb.EndRound: "End the round",
}


@once_a_view
def _card_names(view: pb.View) -> dict[int, tuple[str, str]]:
    """Each card's name and place, by its handle."""
    names: dict[int, tuple[str, str]] = {}
    for army in view.seats[:]:
        for unit in army.units[:]:
            names |= _names_in(army.seat, unit.SerializeToString())
    return names


@lru_cache(maxsize=4096)
def _names_in(seat: int, unit_view: bytes) -> dict[int, tuple[str, str]]:
    unit = pb.UnitView.FromString(unit_view)
    place = f" in seat {seat}'s {POSITION_NAMES[unit.position]}"
    return {card.handle: (known_as(card), place) for card in unit.cards[:]}


def describe_action(action: Message, view: pb.View) -> str:
    names = _card_names(view)

    def card(handle: int, *, where: bool = False) -> str:
        name, place = names.get(handle) or (f"#{handle}", "")
        return name + place if where else name

    match action:
        case pb.ExchangeCards():
            by = card(action.queen) if action.queen else "Manoeuvres"
            return f"Exchange {listed(map(card, action.cards[:]))}, by {by}"
        case pb.SwapUnits():
            return f"Swap {listed([POSITION_NAMES[each] for each in action.positions[:]])}"
        case pb.MoveAce():
            return f"Exchange {card(action.ace)} for {card(action.number_card)}"
        case pb.ChooseDirection():
            return f"Play to the {_DIRECTIONS[action.direction]}"
        case pb.PlanAttack() if action.ballista:
            return f"Attack with {card(action.lead)}, firing Ballista {card(action.ballista)}"
        case pb.PlanAttack():
            return f"Attack with {card(action.lead)}"
        case pb.JoinAttack():
            return f"Add {card(action.card)}"
        case pb.SplitAttack():
            return f"Split, aiming a share at {card(action.target, where=True)}"
        case pb.DeclareAttack():
            return f"Aim at {card(action.target, where=True)}"
        case pb.PlanLook():
            return f"Give up {card(action.spade)} to look at a card"
        case pb.Look():
            return f"Look at {card(action.target, where=True)}"
        case pb.LendImmunity():
            return f"Lend the immunity of {card(action.king)} to {card(action.borrower)}"
        case pb.Deflect():
            return f"Deflect {card(action.heart)} with {card(action.jack)}"
        case pb.Hide():
            return f"Hide behind {card(action.ballista)}"
        case pb.Pass() if lacking := what_is_lacking(view):
            return f"Pass: you have {lacking}"
        case pb.Wager():
            return f"Wager {action.difference}"
        case pb.Sacrifice():
            return f"Sacrifice {card(action.diamond)}"
        case pb.ProposeStop():
            return "Propose a tie" if action.tie else "Propose to stop and count"
        case pb.AnswerStop():
            return "Agree to stop" if action.accept else "Play on"
    return _FIXED_LABELS[type(action)]
