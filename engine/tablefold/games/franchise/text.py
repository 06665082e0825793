"""Facts and actions in plain English."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import Names, listed
from tablefold.engine.kit import once_a_view
from tablefold.games.franchise.market import MILLION
from tablefold.games.franchise.pieces import Square, square_from

RULES = """\
Nobody owns a company. You hold stock in some of them, in secret, and push them round the map.

Each round, everyone seals an action card and a location card, and all are revealed together. \
Influence puts a company's cube on the square, City builds a city, and HQ builds a company's HQ. \
Then your hand is refilled, unseen, and passed to the left.

A company controls a square when it alone has cubes there. Where several have, each rolls a die, \
adding 1 for each adjacent square that it controls and 2 for each adjacent HQ of its own. All but \
the highest lose a cube. An HQ falls when another company controls its square.

A company is worth $1M for each square that it controls, or by default $3M with a city. Its \
resources add more: n of one type add n × n million.

Every five rounds, by default, you may take one more stock, unseen. After the last round each \
stock scores its company's value, and the most money wins."""


def letter(company: int) -> str:
    return " ABCDEF"[company]


def square_name(square: pb.Square) -> str:
    return f"{' ABCDEFGHIJ'[square.row]}{square.column}"


def action_name(card: pb.ActionCard) -> str:
    if card.effect == pb.EFFECT_CITY:
        return "City"
    return f"{'HQ' if card.effect == pb.EFFECT_HQ else 'Influence'} {letter(card.company)}"


def play_name(play: pb.Play | pb.SealPlay) -> str:
    return f"{action_name(play.card)} on {square_name(play.square)}"


def money(dollars: int) -> str:
    return f"${dollars // MILLION:,}M"


def stock_list(holdings: Iterable[pb.Holding]) -> str:
    """As in "3×A 1×B", largest first."""
    largest_first = sorted(holdings, key=lambda held: -held.stocks)
    return " ".join(f"{held.stocks}×{letter(held.company)}" for held in largest_first)


def describe(facts: Sequence[Message], names: Names) -> Iterator[str]:
    return (_sentence(fact, names) or _on_the_map(fact) for fact in facts)


def _sentence(fact: Message, names: Names) -> str:
    match fact:
        case pb.PortfolioDealt() if fact.holdings:
            return f"{names[fact.seat]} holds {stock_list(fact.holdings)}."
        case pb.CardsMoved():
            return _moved(fact, names)
        case pb.RoundStarted():
            return f"Round {fact.round} begins."
        case pb.PlaySealed():
            play = play_name(fact.play) if fact.HasField("play") else "a play"
            return f"{names[fact.seat]} seals {play}."
        case pb.PlayRevealed():
            return f"{names[fact.seat]} plays {play_name(fact.play)}."
        case pb.RoundEnded():
            values = (f"{letter(c.company)} {money(c.value_dollars)}" for c in fact.companies)
            return f"Hands pass left. Values: {', '.join(values)}."
        case pb.InvestingOpened():
            return "Everyone may invest."
        case pb.InvestmentChosen() if fact.company:
            return f"{names[fact.seat]} invests in {letter(fact.company)}."
        case pb.InvestmentChosen():
            return f"{names[fact.seat]} has decided on investing."
        case pb.PortfolioRevealed():
            stocks, worth = stock_list(fact.holdings), money(fact.worth_dollars)
            return f"{names[fact.seat]} shows {stocks}, worth {worth}."
    return ""


def _moved(fact: pb.CardsMoved, names: Names) -> str:
    """The deal and the passing of hands are routine, and the view shows what came of them."""
    if fact.source.zone == pb.ZONE_DISCARD:
        return "The discards become a new action deck."
    if fact.source.zone == pb.ZONE_HAND and fact.destination.zone == pb.ZONE_DECK:
        return f"{names[fact.source.seat]}'s hand is shuffled into the decks."
    return ""


def _on_the_map(fact: Message) -> str:
    match fact:
        case pb.PlayWasted():
            return f"{play_name(fact.play)} is wasted."
        case pb.BattleFought():
            rolls = (
                f"{letter(roll.company)} rolls {roll.die}{f'+{roll.bonus}' if roll.bonus else ''}"
                for roll in fact.rolls
            )
            return f"Battle on {square_name(fact.square)}: {listed(rolls)}."
        case pb.CubeRemoved():
            return f"{letter(fact.company)} loses a cube."
        case pb.HqDestroyed():
            return f"{letter(fact.company)}'s HQ on {square_name(fact.square)} is destroyed."
    return ""


@once_a_view
def _squares_in_words(view: pb.View) -> Callable[[Square], str]:
    squares = view.squares[:]

    @cache
    def about(square: Square) -> str:
        at = bisect_left(squares, square, key=lambda each: square_from(each.square))
        is_listed = at < len(squares) and square_from(squares[at].square) == square
        return _about(squares[at].SerializeToString() if is_listed else b"")

    return about


@lru_cache(maxsize=10_000)
def _about(square_view: bytes) -> str:
    """As in "beef, city, held by A"."""
    there = pb.SquareView.FromString(square_view)
    owners = listed(map(letter, dict.fromkeys(there.cubes)))
    parts = (
        there.resource and pb.Resource.Name(there.resource).removeprefix("RESOURCE_").lower(),
        there.city and "city",
        there.hq and f"HQ {letter(there.hq)}",
        f"{'held' if there.controller else 'contested'} by {owners}" if there.cubes else "free",
    )
    return ", ".join(part for part in parts if part)


@lru_cache(maxsize=4096)
def _play_in(seal_play: bytes) -> tuple[str, Square]:
    action = pb.SealPlay.FromString(seal_play)
    return play_name(action), square_from(action.square)


def describe_action(action: Message, view: pb.View) -> str:
    match action:
        case pb.SealPlay():
            name, square = _play_in(action.SerializeToString())
            return f"{name} ({_squares_in_words(view)(square)})"
        case pb.Invest():
            held = next(each for each in view.companies if each.company == action.company)
            return f"Invest in {letter(action.company)} (worth {money(held.value_dollars)})"
    return "Pass"
