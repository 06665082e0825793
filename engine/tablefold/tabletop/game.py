"""`Tabletop`: what a game's rules may call, and the whole `Game` interface made from them."""

import inspect
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar, Self, final

from google.protobuf.message import Message

from tablefold import engine
from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Audience, Chance, Context, Legal, Names, Outcome, Prompt, Refused
from tablefold.engine.layout import Element, Pick
from tablefold.tabletop import folding, wording, worlds
from tablefold.tabletop.actions import Sent, answer_in, shared_message
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.drawing import Drawing, picks_of
from tablefold.tabletop.flow import IDLE, Flow, kind_of
from tablefold.tabletop.mistakes import CURES, authors_line, mistake
from tablefold.tabletop.options import config_type_of
from tablefold.tabletop.phrases import spaced
from tablefold.tabletop.pieces import Seat
from tablefold.tabletop.rules import Rules
from tablefold.tabletop.state import Question, State
from tablefold.tabletop.table import MOST_PLAYERS, Declaration, Recorder, Table
from tablefold.tabletop.views import view_of

_USUAL_FACTS = (pb.Asked, pb.Acted, pb.Cancelled, pb.Said, pb.Withdrawn, pb.Ended)
_RESERVED = "tablefold_"
"""What each new member of `Game` or `Tabletop` must start with, so that no game has its name."""


class Tabletop(Rules, engine.Game[State, Message, pb.View]):
    """A whole game in one class: its parts, its actions, and `setup`.

    Its docstring is its rules, of which the first paragraph is the summary.
    """

    view_type = pb.View
    limit_endings = (IDLE,)
    _cures = CURES
    _contents: ClassVar[Contents]
    _where: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._where = authors_line()
        ours = Tabletop.__mro__
        members = {n: v for c in cls.__mro__[::-1] if c not in ours for n, v in vars(c).items()}
        traits = {name for each in ours for name in inspect.get_annotations(each)}
        cls._contents = contents = Contents(members, {*dir(Tabletop), *traits})
        _check_members(cls)
        _check_reserved(members)
        _name(cls)
        options = list(contents.options.values())
        cls.options = tuple(option._for_engine for option in options)
        cls.config_type = config_type_of(cls.id, options)
        cls.actions = tuple(dict.fromkeys(action.kind for action in contents.actions.values()))
        cls.contested = (pb.Race,) if pb.Race in cls.actions else ()
        cls.sealed = (pb.Seal,) if pb.Seal in cls.actions else ()
        own = [fact for each in contents.declared.values() for fact in each._facts]
        cls.facts = tuple(dict.fromkeys([*_USUAL_FACTS, *own, *[pb.Sealed] * len(cls.sealed)]))

    def __new__(cls) -> Self:
        # Only now, since a class that others build on need not be whole.
        low, high = getattr(cls, "min_players", None), getattr(cls, "max_players", None)
        if not (isinstance(low, int) and isinstance(high, int) and 0 < low <= high <= MOST_PLAYERS):
            why = f"Say how many play, from 1 to {MOST_PLAYERS}"
            raise mistake(f"{why}, as in `min_players, max_players = 2, 4`.", cls._where)
        if inspect.isabstract(cls):
            raise mistake("Add `def setup(self)`, which asks for the first move.", cls._where)
        if not cls.actions:
            raise mistake("Nobody can do anything. Put `@action()` on a method.", cls._where)
        return super().__new__(cls)

    @abstractmethod
    def setup(self) -> None:
        """Shuffle, deal, and ask for the first move."""

    def appraise_seat(self, seat: Seat) -> float | None:
        """How well a seat stands now, for bots that search: higher is better.

        By default it is the score. With None, they play each imagined game to its end.
        """
        score = self._contents.score
        return None if score is None else score.sign * int(score.read(self._table.state, seat))

    def is_possible(self) -> bool:
        """Whether play could have led to this table. Bots and forks deal again until it could."""
        return True

    @final
    def at(self, state: State) -> Self:
        """For tests: the game in this position. Its changes are made at once, and not logged."""
        return self._in(state, _Unlogged(self._contents, state))

    @final
    def _in(self, state: State, recorder: Recorder | None = None) -> Self:
        """What the rules get as `self`. The game's own instance holds no state."""
        game = object.__new__(type(self))
        game.__dict__["_table"] = Table(state, self._contents.pieces, recorder)
        return game

    @final
    def _flow(self, state: State, context: Context | None = None) -> Flow:
        return Flow(self._contents, self._in(state, context), self._in(state), self._where)

    # Deciding

    @final
    def initial_state(self, config: Message, players: int) -> State:
        state, contents = State(players), self._contents
        for part in contents.parts.values():
            part.lay_out(state)
        for option in contents.options.values():
            option._take_from(config, state)
        for place, zone, _ in contents.places(state):
            if zone.seen_by == "owner":
                state.pieces[place].sort(key=contents.order.__getitem__)
        return state

    @final
    def start(self, state: State, context: Context) -> None:
        self._in(state, context).setup()
        self._flow(state, context).carry_on(0)

    @final
    def decide(self, state: State, seat: int, action: Message, context: Context) -> None:
        assert isinstance(action, Sent)
        question = folding.question_for(state, seat, action.action)
        declared = self._contents.actions.get(action.action)
        if not (question and declared and declared.kind is type(action)) or question.sealed:
            raise Refused("NOT_ASKED", "You are not being asked for that now.")
        context.answering(seat, kind_of(question.actions))
        flow, key = self._flow(state, context), state.last_key
        flow.take(seat, declared, answer_in(action), by_default=False)
        flow.carry_on(key)

    @final
    def beaten_by(self, state: State, seat: int, action: Message, seen: int) -> int | None:
        won = state.races.get(action.action, 0) if isinstance(action, pb.Race) else 0
        return won if won > seen else None

    @final
    def resign(self, state: State, seat: int, context: Context) -> None:
        context.emit(pb.Withdrawn(seat=seat, resigned=True), to=engine.EVERYONE)
        self._flow(state, context).carry_on(state.last_key)

    @final
    def default_action(self, state: State, prompt: Prompt) -> Message:
        return shared_message(*self._flow(state).default_for(_question_of(state, prompt)))

    @final
    def expire(self, state: State, prompt: Prompt, context: Context) -> None:
        flow, key = self._flow(state, context), state.last_key
        if prompt.seat:
            flow.take(prompt.seat, *flow.default_for(_question_of(state, prompt)), by_default=True)
        else:
            flow.fire_timer()
        flow.carry_on(key)

    @final
    def evolve(self, state: State, fact: Message) -> None:
        folding.evolve(self._contents, state, fact)

    # Reading

    @final
    def prompts(self, state: State) -> list[Prompt]:
        prompts = [
            Prompt(each.seat, kind_of(each.actions), each.key, optional=each.is_offer)
            for each in state.questions
            if each.sealed is None
        ]
        if countdown := state.countdown:
            prompts.append(Prompt(0, countdown.name.upper(), countdown.key, countdown.seconds))
        return prompts

    @final
    def legal_actions(self, state: State, seat: int) -> list[Legal]:
        names = [n for q in state.questions if q.seat == seat and not q.sealed for n in q.actions]
        if not names:
            return []
        game, actions = self._in(state), self._contents.actions
        return [
            legal for name in dict.fromkeys(names) for legal in actions[name]._legal(game, seat)
        ]

    @final
    def outcome(self, state: State) -> Outcome | None:
        if (ending := state.ending) is None:
            return None
        score, seats = self._contents.score, range(1, state.players + 1)
        scores = {s: int(score.read(state, s)) if score else 0 for s in seats}
        sign = score.sign if score else 1
        lasted = {s: state.out.index(s) if s in state.out else state.players for s in seats}
        merit = {s: (s in ending.winners, lasted[s], sign * scores[s]) for s in seats}
        ranked = engine.rank(
            ending.reason, ending.text, scores, resigned=state.resigned, merit=merit
        )
        if score is None:
            is_draw = all(each.rank == 1 for each in ranked.standings)
            for each in ranked.standings:
                each.score = int(each.rank == 1 and (each.seat in ending.winners or not is_draw))
        return ranked

    @final
    def is_eliminated(self, state: State, seat: int) -> bool:
        return seat in state.out

    @final
    def view(self, state: State, viewer: int) -> pb.View:
        return view_of(self._contents, state, viewer)

    # For people. A game may override these, to word or draw things its own way.

    def describe(self, facts: Sequence[Message], names: Names) -> Iterable[str]:
        return wording.sentences(self._contents, facts, names)

    def describe_action(self, action: Message, view: pb.View) -> str:
        assert isinstance(action, Sent)
        return wording.label_of(self._contents, action)

    def describe_prompt(self, kind: str, view: pb.View) -> str:
        asked = (each.prompt for each in view.questions if kind_of(list(each.actions)) == kind)
        return next(asked, spaced(kind).lower())

    def layout(self, view: pb.View, viewer: int, names: Names) -> Element | None:
        return Drawing(self._contents, view, viewer, names).table()

    def picks(self, action: Message, view: pb.View, seat: int) -> Sequence[Pick]:
        assert isinstance(action, Sent)
        return picks_of(self._contents, action, view, seat)

    # For the checker and for search

    def appraise(self, state: State) -> Mapping[int, float] | None:
        game, worths = self._in(state), {}
        for seat in range(1, state.players + 1):
            if (worth := game.appraise_seat(Seat(seat))) is None:
                return None
            worths[seat] = worth
        return worths

    def resample_hidden(self, state: State, viewer: int, chance: Chance) -> None:
        game = self._in(state)
        worlds.resample(self._contents, game, game.is_possible, state, viewer, chance)

    def hidden_parts(self, state: State, viewer: int) -> Mapping[str, object]:
        return worlds.hidden_parts(self._contents, state, viewer)

    def reveals(self, fact: Message, viewer: int) -> bool:
        return worlds.reveals(self._contents, fact, viewer)

    def check_invariants(self, state: State) -> None:
        worlds.check_invariants(self._contents, state)


class _Unlogged:
    def __init__(self, contents: Contents, state: State) -> None:
        self._contents, self._state = contents, state
        self.seq, self.chance = 0, Chance.from_seed("unlogged")

    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None:
        folding.evolve(self._contents, self._state, fact)


def _question_of(state: State, prompt: Prompt) -> Question:
    return next(q for q in state.questions if (q.seat, q.key) == (prompt.seat, prompt.key))


def _check_members(game: type[Tabletop]) -> None:
    for name, member in vars(game).items():
        ours = inspect.getattr_static(Tabletop, name, None)
        if getattr(getattr(ours, "fget", ours), "__final__", False):
            why = f"Every game already has a `{name}`. Choose another name."
            raise mistake(why, _line_of(member))
        if isinstance(member, list | dict | set) and not name.startswith("__"):
            raise mistake(
                f"{name} would be shared by every match. Keep what changes in a Zone or a Value,"
                " and move what doesn't out of the class."
            )


def _check_reserved(members: Mapping[str, object]) -> None:
    for name, member in members.items():
        if name.lstrip("_").startswith(_RESERVED) and not hasattr(Tabletop, name):
            why = f"Names that start with `{_RESERVED}` are kept for later releases."
            raise mistake(f"{why} Rename {name}.", _line_of(member))


def _line_of(member: object) -> str:
    if isinstance(member, Declaration):
        return member.where
    code = getattr(member, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else ""


def _name(game: type[Tabletop]) -> None:
    """Fill in what the class doesn't say from its name and docstring."""
    own = vars(game)
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", " ", game.__name__).strip()
    game.id = own.get("id", words.lower().replace(" ", "-"))
    game.title = own.get("title", words)
    if not (isinstance(game.id, str) and re.fullmatch("[a-z0-9][a-z0-9-]{0,39}", game.id)):
        raise mistake(f'{game.id!r} is no id. Add one in a-z, 0-9 and "-", as in `id = "go-fish"`.')
    if game.__doc__:
        paragraphs = [" ".join(each.split()) for each in re.split(r"\n\s*\n", game.__doc__.strip())]
        game.summary = own.get("summary", paragraphs[0])
        game.rules = own.get("rules", "\n\n".join(paragraphs))
