"""The table's armies: four units side by side, so that those which face each other line up."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import Rank
from tablefold.engine import Names, layout
from tablefold.engine.kit import card_name, cards_from
from tablefold.engine.layout import Element, ElementState, Ids
from tablefold.games.soldier_spy.cards import BALLISTAS, plain_strength
from tablefold.games.soldier_spy.text import POSITION_NAMES, SUIT_NAMES

_SUIT_SIGNS = " ♣♦♥♠"
_CARDS_ACROSS = 2


def card_id(handle: int) -> str:
    return f"card {handle}"


def unit_id(seat: int, position: int) -> str:
    return f"unit {seat} {position}"


def armies(view: pb.View, viewer: int, names: Names) -> dict[int, Element]:
    attackers, targets = {*view.plan.cards[:], view.plan.ballista}, {view.plan.split_target}
    for attack in view.attacks[:]:
        attackers.update(attack.attackers[:], [attack.ballista])
        targets.add(attack.target)
    drawn = {}
    for seat in view.seats[:]:
        number, is_own = seat.seat, seat.seat == viewer
        units, ids = [], Ids()
        # In setup, handles keep their places while the cards move under them.
        is_moving = is_own and view.phase == pb.PHASE_SETUP
        for unit in seat.units[:]:
            packed = unit.SerializeToString()
            handles, card_names = _contents(packed)
            own_ids = tuple(map(ids.next, card_names)) if is_moving else ()
            marked = handles & attackers, handles & targets
            units.append(_unit(packed, number, is_own, own_ids, *marked))
        drawn[number] = layout.grid(
            f"army {number}",
            *units,
            columns=len(units),
            title="Your army" if is_own else names[number],
            seat=number,
            states=("out",) if seat.out_of_play else (),
        )
    return drawn


@lru_cache(maxsize=4096)
def _contents(packed: bytes) -> tuple[frozenset[int], tuple[str, ...]]:
    """The handles of a unit's cards, and the names of those that are known."""
    cards = pb.UnitView.FromString(packed).cards[:]
    names = [card_name(each.card) for each in cards if each.HasField("card")]
    return frozenset([each.handle for each in cards]), tuple(names)


# An event changes few units.
@lru_cache(maxsize=4096)
def _unit(
    packed: bytes,
    seat: int,
    is_own: bool,
    ids: tuple[str, ...],
    attackers: frozenset[int],
    targets: frozenset[int],
) -> Element:
    unit = pb.UnitView.FromString(packed)
    marks = {"held back": unit.held_back, "no face card": not unit.commanded, "acted": unit.acted}
    cards = (
        _card(c.SerializeToString(), id, is_own, c.handle in attackers, c.handle in targets)
        for c, id in zip(unit.cards[:], ids or repeat(""), strict=False)
    )
    return layout.grid(
        unit_id(seat, unit.position),
        *cards,
        columns=_CARDS_ACROSS,
        title=POSITION_NAMES[unit.position],
        badges=tuple(mark for mark in marks if marks[mark]) if unit.cards else ("destroyed",),
        states=("out",) if not unit.cards else ("spent",) if unit.acted else (),
    )


@lru_cache(maxsize=4096)
def _card(packed: bytes, id: str, is_own: bool, attacks: bool, is_target: bool) -> Element:
    card = pb.CardView.FromString(packed)
    lies: list[tuple[bool, ElementState, str]] = [
        (not card.face_up, "face_down", "face down"),
        (card.dead, "out", "dead"),
        (attacks, "active", "acting"),
        (is_target, "threatened", "under attack"),
        ((card.acted or card.tapped) and not attacks, "spent", "tapped" if card.tapped else "used"),
    ]
    marks = list(_marks(card, is_own))
    is_known = card.HasField("card")
    words = [_in_words(card), *(spoken for _, spoken in marks)]
    words += [spoken for holds, _, spoken in lies if holds]
    return layout.playing_card(
        id or card_id(card.handle),
        card.card if is_known else None,
        pick_as=card_id(card.handle) if id else "",
        badges=(f"#{card.handle}", *(badge for badge, _ in marks)),
        states=tuple(state for holds, state, _ in lies if holds),
        label=", ".join(words),
    )


def _in_words(card: pb.CardView) -> str:
    if not card.HasField("card"):
        return f"Card {card.handle}"
    rank = Rank.Name(card.card.rank).removeprefix("RANK_").lower()
    role = ", a Ballista" if cards_from([card.card])[0] in BALLISTAS else ""
    return f"Card {card.handle}, {rank} of {SUIT_NAMES[card.card.suit]}s{role}"


def _marks(card: pb.CardView, is_own: bool) -> Iterator[tuple[str, str]]:
    """Each as a badge, and in words."""
    sign, suit = _SUIT_SIGNS[card.suit], SUIT_NAMES[card.suit]
    if card.HasField("card"):
        if card.strength != plain_strength(cards_from([card.card])[0]):
            yield f"Str {card.strength}", f"Strength {card.strength}"
        if card.suit and card.suit != card.card.suit:
            yield f"as {sign}", f"fights as a {suit}"
    else:
        if card.suit:
            yield sign, f"a {suit}"
        elif card.not_diamond:
            yield "not ♦", "not a Diamond"
        if card.exchanged:
            yield "2-10", "a number card"
    if is_own and not card.face_up and not card.dead:
        if card.shown or card.seen_by:
            yield "seen", "seen by all" if card.shown else "seen by a Spade"
        elif card.suit_shown:
            yield f"{sign} seen", "its suit is known"
    if card.attacked_by_facing_heart and not card.dead:
        yield "♥ fought", "nothing else may attack it in this round"
    elif card.attacked_by_diamond and not card.dead:
        yield "♦ fought", "no other Diamond may attack it in this round"
    for each in card.immune_to:
        yield f"immune {_SUIT_SIGNS[each]}", f"immune to {SUIT_NAMES[each]}s"
