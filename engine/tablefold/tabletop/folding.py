"""Applying facts to the state. None of a game's own rules run here."""

from collections.abc import Callable, Container
from typing import Any

from google.protobuf.message import Message

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.api.v1.errors_pb2 import ERROR_REASON_LOG_DAMAGED
from tablefold.engine import MatchError, UnknownFact
from tablefold.tabletop import knowledge
from tablefold.tabletop.actions import answer_in
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.state import Countdown, Ending, Question, State, place_of


def evolve(contents: Contents, state: State, fact: Message) -> None:
    if (fold := _FOLDS.get(type(fact))) is None:
        raise UnknownFact(fact)
    try:
        fold(contents, state, fact)
    except (KeyError, ValueError) as error:
        # The piece isn't named, as it may be a secret.
        what = f"no {error}" if isinstance(error, KeyError) else "other pieces"
        raise MatchError(
            ERROR_REASON_LOG_DAMAGED,
            f"The game now has {what}, so it may have been changed since this match."
            " Use the version that the match was played by.",
        ) from error


def _require(name: str, among: Container[str]) -> str:
    if name not in among:
        raise KeyError(name)
    return name


def question_for(state: State, seat: int, action: str) -> Question | None:
    for question in state.questions:
        if question.seat == seat and action in question.actions:
            return question
    return None


def _asked(contents: Contents, state: State, fact: pb.Asked) -> None:
    seats, is_offer = list(fact.seats), fact.is_offer
    actions = [_require(name, contents.actions) for name in fact.actions]
    state.last_key += 1
    kept = [q for q in state.questions if q.seat not in seats or q.is_offer != is_offer]
    state.questions = kept + [
        Question(seat, list(actions), is_offer, fact.prompt, state.last_key) for seat in seats
    ]


def _acted(contents: Contents, state: State, fact: pb.Acted) -> None:
    knowledge.settle(state)
    action = fact.action
    answered = question_for(state, fact.seat, action)
    assert answered is not None
    left = [q for q in state.questions if q is not answered]
    if fact.race_seq:
        state.races[action] = fact.race_seq
        left = [q for q in left if action not in q.actions]
    state.questions = left if answered.is_offer else [q for q in left if not q.is_offer]
    if not fact.opened:
        state.idle_moves = state.idle_moves + 1 if fact.by_default else 0


def _sealed(contents: Contents, state: State, fact: pb.Sealed) -> None:
    answered = question_for(state, fact.seat, fact.action)
    assert answered is not None
    answered.sealed = answer_in(fact)
    state.idle_moves = state.idle_moves + 1 if fact.by_default else 0


def _cancelled(contents: Contents, state: State, fact: pb.Cancelled) -> None:
    state.questions = [q for q in state.questions if fact.name not in q.actions]
    if state.countdown and state.countdown.name == fact.name:
        state.countdown = None


def _timer_started(contents: Contents, state: State, fact: pb.TimerStarted) -> None:
    state.last_key += 1
    state.countdown = Countdown(_require(fact.name, contents.timers), fact.seconds, state.last_key)


def _timer_fired(contents: Contents, state: State, fact: pb.TimerFired) -> None:
    state.countdown, state.questions = None, [q for q in state.questions if not q.is_offer]
    state.idle_moves += 1


def _moved(contents: Contents, state: State, fact: pb.Moved) -> None:
    names = list(fact.pieces)
    knowledge.note_move(contents, state, fact, names)
    source = state.pieces[place_of(fact.from_zone, fact.from_seat)]
    target = state.pieces[place_of(fact.to_zone, fact.to_seat)]
    # Of copies, the one nearest the top goes.
    source.reverse()
    for name in names:
        if name not in contents.pieces:
            raise ValueError("the game has no such piece")
        source.remove(name)
    source.reverse()
    at = 0 if fact.under else len(target)
    target[at:at] = names
    if contents.zones[fact.to_zone].seen_by == "owner":
        target.sort(key=contents.order.__getitem__)


def _shuffled(contents: Contents, state: State, fact: pb.Shuffled) -> None:
    names = state.pieces[place_of(fact.zone, fact.seat)]
    if sorted(names) != sorted(fact.pieces):
        raise ValueError("a shuffle keeps its pieces")
    names[:] = fact.pieces


def _lacked(contents: Contents, state: State, fact: pb.Lacked) -> None:
    if contents.zones[fact.zone].seen_by != "everyone":
        place = place_of(fact.zone, fact.seat)
        state.lacking[place] = sorted({*state.lacking.get(place, ()), *fact.pieces})


def _placed(contents: Contents, state: State, fact: pb.Placed) -> None:
    if fact.piece:
        state.squares[fact.square] = _require(fact.piece, contents.pieces)
    else:
        state.squares.pop(fact.square, None)


def _rolled(contents: Contents, state: State, fact: pb.Rolled) -> None:
    place = place_of(fact.dice, fact.seat)
    state.dice[place] = list(fact.faces)
    state.covered_dice = [each for each in state.covered_dice if each != place]
    if contents.dice[fact.dice].is_secret and not fact.shown:
        state.covered_dice.append(place)


def _valued(contents: Contents, state: State, fact: pb.Valued) -> None:
    place = place_of(_require(fact.name, contents.values), fact.seat)
    if fact.HasField("word"):
        state.words[_require(place, state.words)] = fact.word
    else:
        state.numbers[_require(place, state.numbers)] = fact.number


def _said(contents: Contents, state: State, fact: pb.Said) -> None:
    pass


def _withdrawn(contents: Contents, state: State, fact: pb.Withdrawn) -> None:
    if fact.resigned:
        state.resigned.append(fact.seat)
    else:
        state.out.append(fact.seat)
    # What a seat that resigned has to answer is answered for it.
    state.questions = [
        q for q in state.questions if q.seat != fact.seat or (fact.resigned and not q.is_offer)
    ]


def _ended(contents: Contents, state: State, fact: pb.Ended) -> None:
    state.ending = Ending(fact.reason, fact.text, list(fact.winners))
    state.questions, state.countdown = [], None


_FOLDS: dict[type[Message], Callable[[Contents, State, Any], None]] = {
    pb.Asked: _asked,
    pb.Acted: _acted,
    pb.Sealed: _sealed,
    pb.Cancelled: _cancelled,
    pb.TimerStarted: _timer_started,
    pb.TimerFired: _timer_fired,
    pb.Moved: _moved,
    pb.Shuffled: _shuffled,
    pb.Shown: knowledge.note_showing,
    pb.Lacked: _lacked,
    pb.Placed: _placed,
    pb.Rolled: _rolled,
    pb.Valued: _valued,
    pb.Said: _said,
    pb.Withdrawn: _withdrawn,
    pb.Ended: _ended,
}
