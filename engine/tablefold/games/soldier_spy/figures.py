"""What a playtest measures: kills and survival, by rank and suit, and who wins duels."""

from collections import Counter
from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import Suit
from tablefold.engine import Figure
from tablefold.engine.kit import card_name, cards_from, rank_of
from tablefold.games.soldier_spy.cards import FACES, ROLES, SPADES
from tablefold.games.soldier_spy.state import State


def figures(state: State, facts: Sequence[Message]) -> Iterator[Figure]:
    """Every card that added to a kill is credited with it."""
    dealt: dict[int, int] = {}
    kills: Counter[int] = Counter()
    commanders_killed: Counter[int] = Counter()
    for fact in facts:
        if isinstance(fact, pb.ArmyArranged):
            dealt |= {each.handle: cards_from([each.card])[0] for each in fact.cards}
        elif isinstance(fact, pb.CardKilled):
            killers = [killer.handle for killer in fact.killers]
            kills.update(killers)
            if dealt[fact.card.handle] in FACES:
                commanders_killed.update(killers)
    yield Figure("In a match", "turns", state.turn)
    for label, kind in (("attacks", pb.AttackDeclared), ("duels", pb.DuelResolved)):
        yield Figure("In a match", label, sum(isinstance(fact, kind) for fact in facts))
    yield from _duels(facts)
    for handle, card in sorted(dealt.items(), key=lambda item: (rank_of(item[1]), item[1])):
        survived = handle in state.pieces and not state.pieces[handle].dead
        rank = card_name(card)[:-1]
        suit = Suit.Name(ROLES[card]).removeprefix("SUIT_").title() if ROLES[card] else "Ballistas"
        yield Figure("Kills, by rank", rank, kills[handle])
        yield Figure("Face cards killed, by rank", rank, commanders_killed[handle])
        yield Figure("Survival, by rank", rank, survived)
        yield Figure("Kills, by suit", suit, kills[handle])
        yield Figure("Survival, by suit", suit, survived)


def _duels(facts: Sequence[Message]) -> Iterator[Figure]:
    for fact in facts:
        if isinstance(fact, pb.DuelStarted):
            attacker = fact.attacker
        elif isinstance(fact, pb.DuelResolved):
            if attacker.suit != SPADES:
                label = "another suit"
            else:
                label = "a shown Spade" if attacker.HasField("card") else "an unshown Spade"
            yield Figure("Duels won, by attacker", label, fact.winner.handle == attacker.handle)
