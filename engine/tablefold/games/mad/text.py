"""Facts and actions in plain English."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import Names, counted, listed
from tablefold.engine.kit import once_a_view
from tablefold.games.mad.cards import Card
from tablefold.games.mad.dealing import HAND_PLACES
from tablefold.games.mad.world import FREE_CHOICE

RULES = """\
Be the last country standing. On your turn your nukes move, you use up to three cards (a discard \
counts), and you fill your hand to five attack and defence cards, in the mix that you choose, and \
two power-ups.

Fire at most one nuke at each country in a turn. A nuke moves 2 blips, or half its speed within 5 \
of its target, and hits for its number. At a distance of 5 or more it takes up to two Damage or \
Speed power-ups.

Within 2 blips of its target a nuke can be shot at with dice: Anti-Air destroys it, Multi-Air \
fires at several, and an Interceptor turns it on its sender. A fast nuke may jump that range. \
A Shelter halves the next hit. An EMP costs a player a turn, stops the nukes within 5 blips of \
them for a move, and slows the rest.

Once a game, at any time, your Reagan card destroys any nuke. Play waits a moment for it before a \
hit.

With three or more players, offer, accept or end an alliance at any time. Survivors who are all \
allies win together, if they are at most half the starting players, rounded up."""

CARD_NAMES = {
    pb.CARD_NUKE_1: "Nuke +1",
    pb.CARD_NUKE_2: "Nuke +2",
    pb.CARD_SHELTER: "Shelter",
    pb.CARD_ANTI_AIR: "Anti-Air",
    pb.CARD_INTERCEPTOR: "Interceptor",
    pb.CARD_MULTI_AIR: "Multi-Air",
    pb.CARD_DAMAGE_1: "Damage +1",
    pb.CARD_DAMAGE_2: "Damage +2",
    pb.CARD_SPEED_1: "Speed +1",
    pb.CARD_SPEED_2: "Speed +2",
    pb.CARD_EMP: "EMP",
}
COUNTRY_NAMES = {
    pb.COUNTRY_USA: "the USA",
    pb.COUNTRY_EUROPE: "Europe",
    pb.COUNTRY_RUSSIA: "Russia",
    pb.COUNTRY_CHINA: "China",
    pb.COUNTRY_ISRAEL: "Israel",
}
DECK_NAMES = {pb.DECK_ATTACK: "attack", pb.DECK_DEFENCE: "defence", pb.DECK_POWER_UP: "power-up"}


def _cards(cards: Iterable[Card]) -> list[str]:
    return [CARD_NAMES[card] for card in cards]


def _is_draw(fact: Message) -> bool:
    return isinstance(fact, pb.CardsMoved) and fact.destination.zone == pb.ZONE_HAND


def _is_told(fact: Message) -> bool:
    """Any other move of cards goes with a fact that says more."""
    return _is_draw(fact) or not isinstance(fact, pb.CardsMoved)


def describe(facts: Sequence[Message], names: Names) -> Iterator[str]:
    mover = 0
    # A run of draws, moves, jams or removals reads better as one sentence.
    for _, group in groupby(filter(_is_told, facts), lambda f: (type(f), getattr(f, "fate", 0))):
        run: list[Any] = list(group)
        match run[-1]:
            case pb.CardsMoved():
                yield _draws(run, names)
            case pb.NukeMoved():
                yield _moves(run, names.get(mover, ""), names)
            case pb.NukeJammed():
                yield _jams(run)
            case pb.NukeRemoved(fate=pb.FATE_NO_TARGET):
                yield f"That leaves {counted(len(run), 'nuke')} with no target."
            case last:
                mover = last.seat if isinstance(last, pb.TurnStarted) else mover
                yield from (_sentence(fact, names) for fact in run)


def _draws(draws: Sequence[pb.CardsMoved], names: Names) -> str:
    drawn: list[str] = []
    for draw in draws:
        drawn += _cards(draw.cards) or [counted(draw.count, f"{DECK_NAMES[draw.deck]} card")]
    return f"{names[draws[0].destination.seat]} draws {listed(drawn)}."


def _moves(moves: Sequence[pb.NukeMoved], sender: str, names: Names) -> str:
    parts = []
    for target in sorted({move.target for move in moves}):
        distances = sorted(move.distance for move in moves if move.target == target)
        if arrived := sum(distance <= 0 for distance in distances):
            parts.append(f"{arrived} {'reaches' if arrived == 1 else 'reach'} {names[target]}")
        if flying := distances[arrived:]:
            nearest = "the nearest " if len(flying) > 1 else ""
            parts.append(f"{len(flying)} for {names[target]}, {nearest}{flying[0]} away")
    return f"{sender}'s nukes: {'; '.join(parts)}."


def _jams(jams: Sequence[pb.NukeJammed]) -> str:
    effects = Counter("stops" if each.jam == pb.JAM_STOPPED else "slows" for each in jams)
    parts = (f"{verb} {counted(count, 'nuke')}" for verb, count in effects.items())
    return f"It {listed(parts)}."


def _flight(
    fact: pb.NukePoweredUp | pb.MultiAirAimed | pb.DefenceRolled | pb.ReaganPlayed, names: Names
) -> str:
    if not fact.HasField("flight"):
        return f"nuke #{fact.nuke}"
    flight = fact.flight
    whose = "their" if flight.sender == fact.seat else f"{names[flight.sender]}'s"
    return f"{whose} {flight.damage}-damage nuke for {names[flight.target]}"


def _sentence(fact: Message, names: Names) -> str:
    who = names.get(getattr(fact, "seat", 0), "")
    match fact:
        case pb.DeckShuffled():
            return f"The {DECK_NAMES[fact.deck]} deck is shuffled."
        case pb.CountryRolled():
            choice = ": a free choice" if fact.rolls[-1] == FREE_CHOICE else ""
            return f"{who} rolls {', then '.join(map(str, fact.rolls))}{choice}."
        case pb.CountryTaken():
            return f"{who} leads {COUNTRY_NAMES[fact.country]}."
        case pb.FirstPlayerChosen():
            return f"{who} will start."
        case pb.TurnStarted(out=True):
            return f"{who}'s nukes fly on."
        case pb.TurnStarted():
            return f"Turn {fact.turn}: {who}{', under an EMP' if fact.under_emp else ''}."
        case pb.NukeLaunched():
            card, target = CARD_NAMES[fact.card], names[fact.target]
            return f"{who} fires a {card} at {target}, {fact.distance} away."
        case pb.FacesNamed():
            return f"{who} names the faces {listed(fact.faces)} for it."
        case pb.NukePoweredUp():
            return f"{who} puts {CARD_NAMES[fact.card]} on {_flight(fact, names)}."
        case pb.LastChanceOpened():
            return f"Last chance for {listed(names[seat] for seat in fact.seats)}."
        case pb.SeatPassed():
            return f"{who} passes."
        case pb.CountryHit():
            shelter = " through a Shelter" if fact.sheltered else ""
            return (
                f"{names[fact.sender]}'s nuke hits {who} for {fact.damage}{shelter},"
                f" leaving {fact.health}."
            )
        case pb.NukeRemoved(fate=pb.FATE_SHOT_DOWN):
            return "It is shot down."
        case pb.ShelterBuilt():
            return f"{who} puts up a Shelter."
        case pb.DefenceUsed():
            return f"{who} plays {CARD_NAMES[fact.card]}."
        case pb.MultiAirAimed():
            return f"{who} aims at {_flight(fact, names)}."
        case pb.MultiAirFired():
            return "The Multi-Air fires."
        case pb.DefenceRolled():
            rolls, faces = " ".join(map(str, fact.rolls)), " or ".join(map(str, fact.faces))
            result = "a hit" if fact.success else "a miss"
            return f"Needing {faces} against {_flight(fact, names)}, {who} rolls {rolls}: {result}."
        case pb.NukeIntercepted():
            return f"It turns on {names[fact.target]}."
        case pb.ReaganPlayed():
            return f"{who} destroys {_flight(fact, names)} with the Reagan card."
        case pb.EmpPlayed():
            return f"{who} hits {names[fact.target]} with an EMP."
        case pb.CardDiscarded():
            return f"{who} discards {CARD_NAMES[fact.card]}."
        case pb.AllianceOffered():
            return f"{who} offers {names[fact.partner]} an alliance."
        case pb.OfferLapsed():
            return f"The offer to {names[fact.partner]} lapses."
        case pb.AllianceFormed():
            return f"{who} and {names[fact.partner]} are allies."
        case pb.AllianceEnded():
            return f"{who} ends the alliance with {names[fact.partner]}."
        case pb.CountryDestroyed():
            return f"{who} is destroyed."
    return ""


def describe_action(action: Message, view: pb.View) -> str:
    match action:
        case pb.Discard():
            return f"Discard {CARD_NAMES[action.card]}"
        case pb.NameFaces():
            return f"Name the faces {listed(action.faces[:])}"
        case pb.PlayReagan():
            return f"Play the Reagan card on {_nuke(view, action.nuke)}"
        case pb.EndTurn():
            own = view.seats[view.active_seat - 1]
            places = HAND_PLACES - own.attack_cards - own.defence_cards
            return f"End turn, drawing {mix(action.attack_cards, places)}" if places else "End turn"
        case pb.Launch():
            return f"Fire {CARD_NAMES[action.card]} at {_country(view, action.target)}"
        case pb.PowerUp():
            return f"Put {CARD_NAMES[action.card]} on {_nuke(view, action.nuke)}"
        case pb.BuildShelter():
            return "Put up a Shelter"
        case pb.FireAntiAir():
            return f"Fire Anti-Air at {_nuke(view, action.nuke)}"
        case pb.Intercept():
            return f"Intercept {_nuke(view, action.nuke)}"
        case pb.AimMultiAir():
            return f"Aim Multi-Air at {_nuke(view, action.nuke)}"
        case pb.FireMultiAir():
            return "Fire the Multi-Air"
        case pb.PlayEmp():
            return f"Hit {_country(view, action.target)} with an EMP"
        case pb.ChooseCountry():
            return f"Lead {COUNTRY_NAMES[action.country]}"
        case pb.FillHand():
            return f"Draw {mix(action.attack_cards, HAND_PLACES)}"
        case pb.OfferAlliance():
            return f"Offer {_country(view, action.partner)} an alliance"
        case pb.AcceptAlliance():
            return f"Accept an alliance with {_country(view, action.partner)}"
        case pb.EndAlliance():
            return f"End the alliance with {_country(view, action.partner)}"
    return "Pass"


def mix(attack_cards: int, places: int) -> str:
    return f"{attack_cards} attack and {places - attack_cards} defence"


def _country(view: pb.View, seat: int) -> str:
    return COUNTRY_NAMES.get(view.seats[seat - 1].country, f"seat {seat}")


def _nuke(view: pb.View, nuke_id: int) -> str:
    return _nukes_in_words(view)[nuke_id]


@once_a_view
def _nukes_in_words(view: pb.View) -> dict[int, str]:
    """What matters most comes first, and with the verb cut off it fits a narrow menu."""
    countries = ["", *(_country(view, each.seat).removeprefix("the ") for each in view.seats[:])]
    words = {}
    for nuke in view.nukes[:]:
        route = f"{countries[nuke.sender]}→{countries[nuke.target]}"
        when = f"in {nuke.moves_left}" if nuke.moves_left else "now"
        words[nuke.nuke] = f"{route}, {nuke.damage} dmg {when} #{nuke.nuke}"
    return words
