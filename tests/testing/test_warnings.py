"""What the checker warns of, in a game that keeps every law."""

import re

import pytest

from tablefold.engine import NOBODY, Prompt
from tablefold.testing import check_game, commands
from tests.testing.test_commands import run
from tests.testing.toy import Toy, pb

WHERE = r"With \d players and seed \d+, after event \d+"


class KeepsOneKey(Toy):
    def prompts(self, state):
        return [Prompt(state.active, "TURN")]


class AsksEveryoneWithOneKey(Toy):
    """No prompt ever closes, so only the first question's clock runs."""

    def prompts(self, state):
        return [Prompt(seat, "TURN") for seat in state.hands if seat not in state.resigned]

    def legal_actions(self, state, seat):
        return super().legal_actions(state, state.active)


class RestartsInstead(Toy):
    def prompts(self, state):
        return [Prompt(state.active, "TURN", restarts=True)]


class DealsInSilence(Toy):
    def is_silent(self, state, seat):
        return not state.hands[seat]

    def draw(self, state, seat, context):
        if self.is_silent(state, seat):
            drew = pb.Drew(seat=seat, card=state.deck[-1])
            context.emit(drew, to=NOBODY, cover=pb.Drew(seat=seat))
        else:
            super().draw(state, seat, context)


class DrawsInSilence(DealsInSilence):
    def is_silent(self, state, seat):
        return bool(state.hands[seat])


@pytest.mark.parametrize("game", [KeepsOneKey, AsksEveryoneWithOneKey])
def test_a_key_that_never_changes_is_named_once(game):
    [warning] = check_game(game()).warnings
    assert re.match(rf"{WHERE}: The key of the prompt TURN never changed", warning)


@pytest.mark.parametrize("game", [DealsInSilence, DrawsInSilence])
def test_a_card_that_no_event_tells_is_named_once(game):
    [warning] = check_game(game()).warnings
    assert re.match(rf"{WHERE}: .*seat \d.*View\.card.*Drew", warning)


@pytest.mark.parametrize("game", [Toy, RestartsInstead])
def test_a_correct_game_gets_no_warning(game):
    assert check_game(game(), seeds=10, thoroughness=0.5).warnings == []


@pytest.mark.parametrize("game", [KeepsOneKey, DrawsInSilence])
def test_the_command_prints_the_warnings_and_passes(monkeypatch, game):
    monkeypatch.setattr(commands, "installed_game", lambda _: game())
    result = run("check", "toy", "--matches", 10, "--workers", 1)
    [warning] = check_game(game(), matches=10).warnings
    assert (result.exit_code, result.stderr) == (0, f"warning: toy: {warning}\n")
