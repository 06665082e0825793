"""Facts and actions in plain English, from the names that a game gave its parts."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from google.protobuf.message import Message

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Names, counted, listed
from tablefold.tabletop.actions import Sent
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.phrases import Phrase, capital, spaced, title_of
from tablefold.tabletop.pieces import Token

_MOST_NAMED = 6


def with_names(text: str, names: Names) -> str:
    return re.sub(r"\bSeat (\d{1,3})\b", lambda found: names.get(int(found[1]), found[0]), text)


def label_of(contents: Contents, action: Sent) -> str:
    # A range is listed before its number is chosen.
    if (phrase := contents.actions[action.action].phrase) and not action.HasField("number"):
        return capital(phrase.filled(phrase.steps([*action.choices, *action.several])))
    chosen = ", ".join([*action.choices, *filter(None, [listed(action.several)])])
    return f"{title_of(action.action)} {chosen}".strip()


def sentences(contents: Contents, facts: Sequence[Message], names: Names) -> Iterator[str]:
    return (with_names(each, names) for each in _Narrator(contents, facts).sentences() if each)


def _does(deed: str) -> str:
    """As in "passes on" for "pass on"."""
    verb, space, rest = deed.partition(" ")
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies{space}{rest}"
    return f"{verb}{'es' if re.search('(s|x|z|ch|sh|o)$', verb) else 's'}{space}{rest}"


def _zone(name: str, owner: int) -> str:
    return f"Seat {owner}'s {spaced(name)}" if owner else f"the {spaced(name)}"


class _Narrator:
    """For the facts of one event, as one viewer got them."""

    def __init__(self, contents: Contents, facts: Sequence[Message]) -> None:
        self._contents, self._facts = contents, facts
        self._chosen: list[str] = []
        self._told: list[pb.Moved] = []
        """Moves that an action's sentence has told of."""

    def sentences(self) -> Iterator[str]:
        def value_of(at: int) -> str:
            fact = self._facts[at]
            return fact.name if isinstance(fact, pb.Valued) else ""

        for name, run in groupby(range(len(self._facts)), value_of):
            if name:
                yield self._values(name, [self._facts[at] for at in run])
            else:
                yield from map(self._sentence, run)

    def _sentence(self, at: int) -> str:
        match fact := self._facts[at]:
            case pb.Acted():
                return self._acted(fact, self._facts[at + 1 :])
            case pb.Sealed():
                words = [*fact.choices, *fact.several, *[fact.number] * fact.HasField("number")]
                return f"Seat {fact.seat} chooses {listed(words)}{' ' * bool(words)}in secret."
            case pb.Moved() if not any(fact is each for each in self._told):
                return self._moved(fact)
            case pb.Shuffled():
                return f"{capital(_zone(fact.zone, fact.seat))} is shuffled."
            case pb.Shown():
                what = listed(fact.pieces) or self._count(fact.zone, fact.count)
                whom = f"Seat {fact.to_seat} " if fact.to_seat else ""
                who = f"Seat {fact.seat}" if fact.seat else f"The {spaced(fact.zone)}"
                return f"{who} shows {whom}{what}."
            case pb.Placed() if fact.square not in self._chosen:
                return f"{fact.piece} goes on {fact.square}." if fact.piece else ""
            case pb.Rolled() if fact.faces:
                if not fact.seat:
                    return f"{title_of(fact.dice)}: {listed(fact.faces)}."
                hidden = counted(len(fact.faces), "die", "dice")
                what = listed(fact.faces) if all(fact.faces) else hidden
                verb = "shows" if fact.shown else "has" if fact.turned else "rolls"
                return f"Seat {fact.seat} {verb} {what}."
            case pb.Said():
                return fact.text
            case pb.Withdrawn(resigned=False):
                return f"Seat {fact.seat} is out."
        return ""

    def _acted(self, fact: pb.Acted, later: Sequence[Message]) -> str:
        self._chosen += fact.choices
        moves = (each for each in later if isinstance(each, pb.Moved) and each.chosen)
        move = next((each for each in moves if each.from_seat in (fact.seat, 0)), None)
        if phrase := self._contents.actions[fact.action].phrase:
            return f"Seat {fact.seat} {_does(self._in_own_words(phrase, fact, move))}."
        words, hidden = [word for word in fact.choices if word], list(fact.choices).count("")
        if move and move.to_seat not in (0, fact.seat):
            return ""  # The move says who gave what to whom.
        if move and (move.from_seat or not fact.opened):
            self._told.append(move)
            if hidden:
                words = [*(move.pieces or [self._count(move.from_zone, hidden)]), *words]
        elif hidden:
            words.insert(0, counted(hidden, "card"))
        return f"Seat {fact.seat} {_does(spaced(fact.action))} {listed(words)}".strip() + "."

    def _in_own_words(self, phrase: Phrase, fact: pb.Acted, move: pb.Moved | None) -> str:
        steps = phrase.steps(fact.choices)
        hidden = [at for at, words in enumerate(steps) if "" in words]
        for at in hidden:
            count = len(steps[at])
            steps[at] = [self._count(move.from_zone, count) if move else counted(count, "card")]
        # With pieces in several blanks, or in none, the move has a sentence of its own.
        if move and len(hidden) == 1:
            steps[hidden[0]] = move.pieces or steps[hidden[0]]
            self._told.append(move)
        elif move and move.pieces and all(any(n in s for s in steps) for n in move.pieces):
            self._told.append(move)
        return phrase.filled(steps)

    def _moved(self, fact: pb.Moved) -> str:
        source, target = _zone(fact.from_zone, fact.from_seat), _zone(fact.to_zone, fact.to_seat)
        was_seen = self._contents.zones[fact.from_zone].seen_by == "everyone"
        is_named = fact.pieces and not (was_seen and fact.count > _MOST_NAMED)
        names = list(fact.pieces)
        if self._contents.zones[fact.to_zone].seen_by == "owner":
            names.sort(key=self._contents.order.__getitem__)
        what = listed(names) if is_named else self._count(fact.from_zone, fact.count)
        giver, taker = fact.from_seat, fact.to_seat
        if giver and taker and giver != taker:
            return f"Seat {giver} gives {what} to Seat {taker}."
        if giver:
            where = f"their {spaced(fact.to_zone)}" if taker else target
            return f"Seat {giver} puts {what} {'under' if fact.under else 'on'} {where}."
        if taker:
            return f"Seat {taker} gets {what} from {source}."
        # Clearing the table tells nobody anything.
        return "" if was_seen else f"{capital(target)} gets {what} from {source}."

    def _count(self, zone: str, count: int) -> str:
        are_tokens = all(issubclass(kind, Token) for kind in self._contents.zones[zone].kinds)
        return counted(count, "token" if are_tokens else "card")

    def _values(self, name: str, facts: Sequence[Message]) -> str:
        if name.startswith("_") or not self._contents.values[name].is_logged:
            return ""
        in_words = self._contents.values[name].in_words
        each_one = (
            f"{in_words(fact)} for Seat {fact.seat}" if fact.seat else in_words(fact)
            for fact in facts
            if isinstance(fact, pb.Valued)
        )
        return f"{title_of(name)}: {', '.join(each_one)}."
