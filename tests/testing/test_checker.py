"""The checker passes a correct game, and catches each kind of fault by its own law."""

import re
from collections import Counter
from itertools import count

import pytest

from tablefold.engine import (
    ALL,
    EVERYONE,
    NOBODY,
    SPECTATOR,
    OptionError,
    Prompt,
    Ranged,
    Refused,
    only,
    rank,
)
from tablefold.engine.kit import redeal
from tablefold.testing import CheckFailed, Scene, check_game, playthrough
from tests.testing.toy import CARDS, HIGHEST_BET, Toy, pb

FAULTS = {}


def breaks(law):
    def note(game):
        FAULTS[game] = law
        return game

    return note


@breaks("view-leak")
class ShowsTheTopCard(Toy):
    def view(self, state, viewer):
        return pb.View(card=state.deck[-1])


@breaks("view-leak")
class ShowsASpectatorAHand(Toy):
    def view(self, state, viewer):
        return super().view(state, viewer or 1)


@breaks("whole-view")
class TakesAllForASpectator(Toy):
    def view(self, state, viewer):
        return super().view(state, max(viewer, SPECTATOR))


@breaks("whole-view")
class ShowsAllTheDeckButNoHand(Toy):
    def view(self, state, viewer):
        if viewer == ALL:
            return pb.View(cards=state.deck, bets=state.bets.values())
        return super().view(state, viewer)


@breaks("whole-view")
class ShowsAllTheHandsButNoBet(Toy):
    def view(self, state, viewer):
        view = super().view(state, viewer)
        view.ClearField("bets")
        return view


@breaks("fact-leak")
class DrawsFaceUp(Toy):
    def draw(self, state, seat, context):
        if not state.hands[seat]:
            super().draw(state, seat, context)
        else:
            context.emit(pb.Drew(seat=seat, card=state.deck[-1]), to=EVERYONE)


@breaks("fact-leak")
class ShufflesFaceUp(Toy):
    def shuffle(self, context):
        context.emit(pb.Shuffled(cards=context.chance.shuffled(CARDS)), to=EVERYONE)


@breaks("fact-leak")
class DrawsTwiceForAnEvenCard(Toy):
    def draw(self, state, seat, context):
        for _ in range(1 + (bool(state.hands[seat]) and state.hands[seat][0] % 2 == 0)):
            super().draw(state, seat, context)


@breaks("prompt-leak")
class AsksByTheHand(Toy):
    def prompts(self, state):
        return [Prompt(state.active, f"TURN_{state.hands[state.active][0] % 2}", state.turn)]


@breaks("legal-leak")
class DrawsOnlyEvenCards(Toy):
    def decide(self, state, seat, action, context):
        context.answering(seat)
        if isinstance(action, pb.Draw) and state.deck[-1] % 2:
            raise Refused("NO", "Not now.")
        super().decide(state, seat, action, context)

    def legal_actions(self, state, seat):
        legal = super().legal_actions(state, seat)
        return [each for each in legal if each != pb.Draw() or not state.deck[-1] % 2]


@breaks("refusal-leak")
class RefusesWithAHint(Toy):
    def bet(self, state, seat, amount, context):
        if amount > HIGHEST_BET:
            raise Refused("BAD_BET", f"Too much, with {state.deck[-1]} to come.")
        super().bet(state, seat, amount, context)


@breaks("sealed-leak")
class BetsAloud(Toy):
    def bet(self, state, seat, amount, context):
        super().bet(state, seat, amount, context)
        context.emit(pb.BetMade(seat=seat, amount=amount), to=EVERYONE)


@breaks("sealed-leak")
class HighBetsMakeANoise(Toy):
    def bet(self, state, seat, amount, context):
        super().bet(state, seat, amount, context)
        if amount == HIGHEST_BET:
            made = pb.BetMade(seat=seat, amount=amount)
            context.emit(made, to=only(seat), cover=pb.BetMade(seat=seat))


@breaks("resampling")
class NeverResamplesBets(Toy):
    def resample_hidden(self, state, viewer, chance):
        others = (hand for seat, hand in state.hands.items() if seat != viewer)
        redeal([state.deck, *others], chance)


@breaks("resampling")
class NamesNoSecrets(Toy):
    def hidden_parts(self, state, viewer):
        return {}


@breaks("resampling")
class LosesACardInResampling(Toy):
    def resample_hidden(self, state, viewer, chance):
        state.deck.pop()


@breaks("ends")
class NeverEnds(Toy):
    def is_over(self, state):
        return False


@breaks("ends")
class NeverEndsByDefaults(Toy):
    def is_over(self, state):
        return super().is_over(state) and any(state.bets.values())


@breaks("ends")
class Stalls(Toy):
    def prompts(self, state):
        return super().prompts(state) if state.turn < 5 else []

    def legal_actions(self, state, seat):
        return super().legal_actions(state, seat) if state.turn < 5 else []


@breaks("determinism")
class RemembersOtherMatches(Toy):
    def __init__(self):
        self.shuffles = count()

    def shuffle(self, context):
        cut = next(self.shuffles) % len(CARDS)
        context.emit(pb.Shuffled(cards=[*CARDS[cut:], *CARDS[:cut]]), to=NOBODY)


@breaks("determinism")
class ListsInNoStableOrder(Toy):
    def __init__(self):
        self.calls = count()

    def legal_actions(self, state, seat):
        legal = super().legal_actions(state, seat)
        return legal[::-1] if legal and next(self.calls) % 2 else legal


@breaks("unlisted-refused")
class TakesOneOverTheRange(Toy):
    def legal_actions(self, state, seat):
        legal = super().legal_actions(state, seat)
        return legal and [*legal[:-1], Ranged(pb.Bet(amount=1), "amount", 1, HIGHEST_BET - 1)]


@breaks("unlisted-refused")
class TakesARepeatInASet(Toy):
    def decide(self, state, seat, action, context):
        if isinstance(action, pb.Call):
            action = pb.Call(seats=sorted(set(action.seats)))
        super().decide(state, seat, action, context)


@breaks("unlisted-refused")
class TakesAMoveOutOfTurn(Toy):
    def decide(self, state, seat, action, context):
        super().decide(state, state.active if action == pb.Pass() else seat, action, context)


@breaks("unlisted-refused")
class ChargesForARefusal(Toy):
    def bet(self, state, seat, amount, context):
        state.turns += amount > HIGHEST_BET
        super().bet(state, seat, amount, context)


@breaks("listed-accepted")
class ListsOneOverTheRange(Toy):
    def legal_actions(self, state, seat):
        legal = super().legal_actions(state, seat)
        return legal and [*legal[:-1], Ranged(pb.Bet(amount=1), "amount", 1, HIGHEST_BET + 1)]


@breaks("prompts-answerable")
class HasAnIllegalDefault(Toy):
    def default_action(self, state, prompt):
        return pb.Bet(amount=0)


@breaks("never-raises")
class TripsOverGarbage(Toy):
    def bet(self, state, seat, amount, context):
        super().bet(state, seat, range(HIGHEST_BET + 1)[amount], context)


@breaks("never-raises")
class CannotDescribeACover(Toy):
    def describe(self, facts, names):
        return (f"{CARDS.index(fact.card)}" for fact in facts if isinstance(fact, pb.Drew))


@breaks("never-raises")
class CannotLabelAnAction(Toy):
    def describe_action(self, action, view):
        return f"Bet {action.amount}"


@breaks("invariants")
class LosesACard(Toy):
    def evolve(self, state, fact):
        super().evolve(state, fact)
        if isinstance(fact, pb.BetMade):
            state.deck.pop()


@breaks("fold")
class ChangesStateWhileDeciding(Toy):
    def resign(self, state, seat, context):
        state.resigned.append(seat)


@breaks("outcome")
class LetsAResignerWin(Toy):
    def outcome(self, state):
        if (outcome := super().outcome(state)) is None:
            return None
        scores = {standing.seat: standing.score for standing in outcome.standings}
        return rank(outcome.reason, outcome.text, scores, resigned=())


@breaks("outcome")
class PlaysOnAlone(Toy):
    def outcome(self, state):
        return super().outcome(state) if self.is_over(state) else None


@breaks("outcome")
class ForgetsASeat(Toy):
    def outcome(self, state):
        if (outcome := super().outcome(state)) is not None:
            del outcome.standings[-1]
        return outcome


@pytest.mark.parametrize("game", FAULTS, ids=lambda game: game.__name__)
def test_a_fault_is_caught_by_its_law(game):
    with pytest.raises(CheckFailed) as failure:
        check_game(game(), seeds=4, thoroughness=0.5, max_events=110)
    assert failure.value.law == FAULTS[game], failure.value


def test_the_audit_catches_a_whim_that_no_sample_did():
    class Whimsical(Toy):
        bets = count()

        def bet(self, state, seat, amount, context):
            super().bet(state, seat, 1 + (next(self.bets) > 0), context)

    with pytest.raises(CheckFailed, match=r"law 'audit'.*\n.*BetMade"):
        check_game(Whimsical(), seeds=[4], thoroughness=0)


class ResamplesAnImpossibleBet(Toy):
    def resample_hidden(self, state, viewer, chance):
        super().resample_hidden(state, viewer, chance)
        state.bets.update({seat: 9 for seat in state.bets if seat != viewer})


class TripsInAView(ResamplesAnImpossibleBet):
    def view(self, state, viewer):
        range(HIGHEST_BET + 1)[max(state.bets.values())]
        return super().view(state, viewer)


class TripsInAMove(ResamplesAnImpossibleBet):
    def decide(self, state, seat, action, context):
        range(HIGHEST_BET + 1)[max(state.bets.values())]
        super().decide(state, seat, action, context)


class TripsInResampling(Toy):
    def resample_hidden(self, state, viewer, chance):
        state.deck[len(CARDS)]


@pytest.mark.parametrize("game", [TripsInAView, TripsInAMove, TripsInResampling])
def test_a_crash_in_a_resampled_world_alone_says_so(game):
    with pytest.raises(
        CheckFailed, match=r"(?s)only in a world that was resampled.*IndexError"
    ) as failure:
        check_game(game(), seeds=[4])
    assert failure.value.law == "resampling"
    assert isinstance(failure.value.__cause__, IndexError)


def test_a_crash_in_both_worlds_is_the_fault_of_the_rules():
    class CannotExpire(Toy):
        def expire(self, state, prompt, context):
            raise IndexError

    with pytest.raises(CheckFailed, match="never-raises") as failure:
        check_game(CannotExpire(), seeds=[3], thoroughness=1)
    assert "resampled" not in str(failure.value)


def test_a_crash_after_another_shuffle_says_so():
    real = Scene(Toy(), 2, seed=4).state.deck

    class KnowsOneDeck(Toy):
        def start(self, state, context):
            super().start(state, context)
            assert state.deck == real

    with pytest.raises(CheckFailed, match=r"(?s)never-raises.*another order for a shuffle"):
        check_game(KnowsOneDeck(), players=2, seeds=[4])


def test_a_shuffle_that_hides_nothing_is_no_leak():
    class Open(Toy):
        def start(self, state, context):
            context.emit(pb.Shuffled(cards=context.chance.shuffled(CARDS)), to=EVERYONE)
            super().start(state, context)

    assert check_game(Open(), thoroughness=0).facts["Shuffled"] == 20


def test_a_correct_game_passes_and_the_report_says_what_was_covered():
    facts = []
    report = check_game(Toy(), seeds=10, thoroughness=1, observe=facts.append)
    assert report.matches == sum(report.endings.values()) == 20
    assert report.facts == Counter(type(fact).__name__ for fact in facts)
    assert report.facts["TurnEnded"] == sum(report.actions.values()) + report.timeouts
    assert report.facts["Withdrawn"] == report.resignations > 0
    assert report.examined == report.facts["TurnEnded"] + report.resignations
    assert report.never_occurred == report.never_changed == []
    assert set(report.changed) == {"deck", "hands", "bets"}


@pytest.mark.parametrize("turns", [1, 5, 40])
def test_someone_resigns_in_three_matches_of_ten_whatever_their_length(turns):
    reports = {
        seed: check_game(Toy(), players=3, seeds=[seed], thoroughness=0, turns=turns)
        for seed in range(1, 11)
    }
    assert [seed for seed, report in reports.items() if report.resignations] == [1, 5, 9]


def test_a_run_of_defaults_names_what_never_occurred():
    report = check_game(Toy(), players=2, seeds=[3], thoroughness=1, turns=5)
    assert report.timeouts == 5
    assert report.never_occurred == ["Pass", "Draw", "Bet", "Call", "BetMade", "Withdrawn"]
    assert report.never_changed == ["bets"]


def test_thoroughness_does_not_change_the_matches():
    quick, thorough = (check_game(Toy(), matches=5, thoroughness=share) for share in (0, 1))
    assert (quick.matches, quick.examined) == (5, 0)
    assert (quick.actions, quick.facts) == (thorough.actions, thorough.facts)


def test_a_failure_says_where_and_its_call_gives_it_again():
    game = HighBetsMakeANoise()
    with pytest.raises(CheckFailed) as first:
        check_game(game, players=[3], seeds=range(4, 9))
    where = r"toy breaks the law 'sealed-leak' with 3 players and seed 4, after event \d+"
    assert re.match(where, str(first.value))
    with pytest.raises(CheckFailed) as second:
        eval(re.search(r"check_game\(.*\)", str(first.value))[0])
    assert str(second.value) == str(first.value)


def test_counts_that_the_options_rule_out_are_skipped_unless_asked_for():
    class NeedsATurnEach(Toy):
        def configure(self, config, players):
            if config.turns < players:
                raise OptionError("too few turns")

    assert check_game(NeedsATurnEach(), seeds=1, turns=2).matches == 1
    for call in ({"turns": 1}, {"turns": 2, "players": [2, 3]}):
        with pytest.raises(OptionError, match="too few turns"):
            check_game(NeedsATurnEach(), **call)


@pytest.mark.parametrize("call", [{"seeds": []}, {"seeds": 0}, {"matches": 0}, {"players": []}])
def test_a_check_of_nothing_does_not_pass(call):
    with pytest.raises(ValueError, match="no match to check"):
        check_game(Toy(), **call)


def test_a_playthrough_changes_with_the_rules_and_nothing_else():
    assert playthrough(Toy()) == playthrough(Toy())
    assert playthrough(Toy()) != playthrough(DrawsTwiceForAnEvenCard())
    assert "Outcome: SHOWDOWN" in playthrough(Toy())
