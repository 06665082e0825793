"""One checked match: cheap checks after every event, costly ones at a sample of its positions."""

from collections import Counter
from collections.abc import Callable, Hashable
from contextlib import suppress

from google.protobuf import text_format
from google.protobuf.message import Message
from msgspec import Struct
from msgspec.structs import replace

from tablefold._input.game_files import typed_name
from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.engine import ALL, SPECTATOR, AnyGame, Chance, audit
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.errors import DamagedLog
from tablefold.search.headless import facts_in, full_lobby
from tablefold.testing.checker.laws import leaks, one_world, worlds
from tablefold.testing.checker.laws.drawable import Follower, check_drawable
from tablefold.testing.checker.laws.legal_keys import LegalKeys
from tablefold.testing.checker.laws.prompt_keys import PromptKeys
from tablefold.testing.checker.laws.whole_view import check_whole_view
from tablefold.testing.checker.report import CheckFailed, CheckReport, Law, crash
from tablefold.testing.checker.steps import Step, playing, take, time_left, viewers
from tablefold.testing.checker.styles import Players, bot_of, style_of

_FAVOUR_FOR_THE_NEW = 10
"""A kind of position is this much likelier to be examined the first time that it comes up."""
_EVENTS_FOLLOWED = 3
"""After a position is examined, its layout and legal keys are followed for so many events."""


class Terms(Struct, frozen=True):
    """What all the matches of one check share."""

    game: AnyGame
    config: Message
    thoroughness: float
    max_events: int
    observe: Callable[[Message], object] | None = None


def check_match(terms: Terms, table: tuple[int, int]) -> CheckReport:
    """Check the match with this number of players and this seed."""
    return _Trial(terms, *table).run()


class _Trial:
    def __init__(self, terms: Terms, players: int, seed: int) -> None:
        self._terms, self._players, self._seed = terms, players, seed
        self._style = style_of(seed)
        self._match = self._full_lobby()
        self._folded = FoldedMatch.load(self._match.entries_after(0), lambda _: terms.game)
        # Apart from the players' chance, so that thoroughness doesn't change the match.
        self._chance = Chance.from_seed("checks", seed, players)
        self._occurred: Counter[Hashable] = Counter()
        self._earlier: list[Step] = []
        self._keys = PromptKeys()
        self._legal_keys = LegalKeys()
        # Apart from the other checks' chance too, so that their samples stay as they were.
        self._drawing_chance = Chance.from_seed("layouts", seed, players)
        self._rolling_chance = Chance.from_seed("rolls", seed, players)
        self._follower = Follower(self._drawing_chance.choice([ALL, *viewers(self._match)]))
        self._events_to_follow = 0
        self._report = CheckReport(
            matches=1,
            actions=Counter({kind.DESCRIPTOR.name: 0 for kind in terms.game.actions}),
            facts=Counter({kind.DESCRIPTOR.name: 0 for kind in terms.game.facts}),
        )

    def run(self) -> CheckReport:
        try:
            self._play()
            self._conclude()
        except Exception as error:
            failure = error if isinstance(error, CheckFailed) else crash(Law.NEVER_RAISES, error)
            raise self._located(failure.law, failure.message) from failure.__cause__
        return self._report

    def _full_lobby(self) -> FoldedMatch:
        terms, settings = self._terms, MatchSettings(turn_seconds=self._style.turn_seconds)
        return full_lobby(terms.game, self._players, self._seed, terms.config, settings)

    def _rehearsed_length(self) -> int:
        """Play it unchecked, with nobody resigning. At a fault 0, so that the real run meets it."""
        match, players = self._full_lobby(), Players(self._style, self._seed)
        with suppress(Exception):
            take(match, Step())
            while match.table.outcome is None and match.seq < self._terms.max_events:
                step = players.next_step(match)
                one_world.require_accepted(step, take(match, step))
        return 0 if match.table.outcome is None else players.moments

    def _play(self) -> None:
        length = self._rehearsed_length() if self._style.resignations else 0
        match, players = self._match, Players(self._style, self._seed, length)
        one_world.check_repeatable(match.fork(), Step())
        leaks.check_shuffles(match, Step(), self._chance, self._warn)
        leaks.check_secret_rolls(match, Step(), self._rolling_chance, self._warn)
        self._advance(Step())
        while match.table.outcome is None:
            if match.seq >= self._terms.max_events:
                raise CheckFailed(Law.ENDS, f"There is no outcome after {match.seq:,} events.")
            step = players.next_step(match)
            kinds = frozenset(prompt.kind for prompt in match.open_prompts)
            if self._samples((bool(step.seat), type(step.action).__name__, kinds)):
                self._examine(step)
            self._advance(step)

    def _samples(self, kind: Hashable) -> bool:
        self._occurred[kind] += 1
        favour = max(1, _FAVOUR_FOR_THE_NEW / self._occurred[kind])
        return self._chance.below(1_000_000) < self._terms.thoroughness * favour * 1_000_000

    def _advance(self, step: Step) -> None:
        match, before = self._match, self._match.seq
        one_world.require_accepted(step, take(match, step))
        if step.action is not None:
            self._earlier.append(replace(step, seen=before))
            self._report.actions[step.action.DESCRIPTOR.name] += 1
        one_world.check_invariants(match)
        one_world.check_outcome(match)
        self._fold()
        self._count_facts()
        self._keys.note(match)
        if self._events_to_follow:
            self._events_to_follow -= 1
            self._follower.follow(match)
            self._legal_keys.note(match)
        if self._samples(frozenset(fact.body.type_url for fact in match.last.facts)):
            one_world.check_text(match, [ALL, *viewers(match)])

    def _fold(self) -> None:
        match, folded = self._match, self._folded
        try:
            for entry in match.entries_after(folded.seq):
                folded.fold(entry)
        except DamagedLog as damage:
            why = f"The stored facts can't be folded: {damage.__cause__!r}"
            raise CheckFailed(Law.FOLD, why) from damage.__cause__
        one_world.check_same_state(folded.table.state, match.table.state)

    def _count_facts(self) -> None:
        match, report, observe = self._match, self._report, self._terms.observe
        record = match.last
        report.timeouts += record.kind == event_pb2.EVENT_KIND_TIMEOUT
        report.resignations += record.kind == event_pb2.EVENT_KIND_RESIGNED
        for stored in record.facts:
            kind = match.codec.fact_types[stored.body.type_url]
            if kind in REFEREE_FACTS:
                continue
            report.facts[kind.DESCRIPTOR.name] += 1
            if observe is not None:
                observe(match.codec.fact(stored.body))
            if not stored.public:
                report.secret_facts += 1
                if not report.resampled:
                    parts = match.game.hidden_parts(match.table.state, SPECTATOR)
                    report.resampled.update(dict.fromkeys(parts, 0))

    def _examine(self, step: Step) -> None:
        """Try things on copies of the position from which `step` is about to be taken."""
        chance, real = self._chance, self._match.fork()
        self._report.examined += 1
        one_world.check_repeatable(real, step)
        one_world.check_views(real)
        one_world.check_prompts(real)
        seat = step.seat if step.seat and chance.below(3) else chance.choice(playing(real))
        can_move = time_left(real) != 0
        strays: list[Step] = []
        if can_move:
            one_world.check_listed(real, seat, chance)
            strays += one_world.strays(real, seat, self._earlier, chance)
            one_world.check_unlisted(real, strays)
            one_world.check_resigning(real, chance.choice(playing(real)))
            leaks.check_sealed(real, seat, chance, self._warn)
        leaks.check_shuffles(real, step, chance, self._warn)
        leaks.check_secret_rolls(real, step, self._rolling_chance, self._warn)
        for viewer in (seat, chance.choice([v for v in viewers(real) if v != seat])):
            twin = worlds.twin_of(real, viewer, chance)
            worlds.count_changes(real, twin, viewer, self._report)
            leaks.check_position(real, twin, viewer)
            if viewer == seat:
                leaks.check_refusals(real, twin, strays)
            leaks.check_next_event(real, twin, viewer, step, self._warn)
            if can_move:
                common = leaks.common_step(real, twin, viewer, chance)
                leaks.check_next_event(real, twin, viewer, common, self._warn)
                leaks.check_delays(real, twin, viewer, bot_of(real.game.id), chance)
        check_whole_view(real, chance)
        for viewer in (seat, self._drawing_chance.choice([ALL, *viewers(real)])):
            check_drawable(real, viewer)
        self._events_to_follow = _EVENTS_FOLLOWED

    def _conclude(self) -> None:
        match, game = self._match, self._terms.game
        outcome = match.table.outcome
        assert outcome is not None
        self._keys.conclude(self._warn)
        one_world.check_views(match)
        for viewer in (ALL, *viewers(match)):
            check_drawable(match, viewer)
        one_world.check_text(match, [ALL, *viewers(match)])
        while match.table.status != match_pb2.MATCH_STATUS_CLOSED:
            take(match, Step())
        log = match.entries_after(0)
        facts = facts_in(match, log)
        list(game.figures(match.table.state, facts, outcome))
        list(game.order_of_play(facts, self._players))
        self._fold()
        verdict = audit(log, games=lambda _: game)
        if not verdict.passed:
            why = f"The audit stops at event {verdict.bad_seq}: {verdict.problem}."
            raise CheckFailed(Law.AUDIT, why)
        self._report.events = match.seq
        self._report.endings[outcome.reason] += 1

    def _warn(self, place: str, why: str) -> None:
        where = f"With {self._players} players and seed {self._seed}, after event {self._match.seq}"
        self._report._warnings.setdefault(place, f"{where}: {why}")

    def _located(self, law: str, why: str) -> CheckFailed:
        terms, players, seed = self._terms, self._players, self._seed
        options = text_format.MessageToString(terms.config, as_one_line=True, as_utf8=True)
        named = typed_name(terms.game)
        why = "\n".join(filter(None, [why, terms.game._cures.get(law)]))
        return CheckFailed(
            str(law),
            f"{terms.game.id} breaks the law '{law}' with {players} players and seed {seed},"
            f" after event {self._match.seq} ({self._style.name}).\n{why}\n"
            f"To see it again{f', with the options {options:.200}' if options else ''}:\n"
            f"  check_game(game, players={players}, seeds=[{seed}],"
            f" thoroughness={terms.thoroughness})\n"
            f"  python -m tablefold.testing check {named} --players {players} --seed {seed}"
            f" --matches 1 --thoroughness {terms.thoroughness}",
        )
