"""Search plays well, and only from what its seat knows."""

import sys

import pytest

from tablefold.api.v1 import match_pb2
from tablefold.bots import Bot, Choice, RandomBot, action_of, any_of
from tablefold.engine import ALL, Game, MatchError, find_game
from tablefold.engine.match import Match
from tablefold.engine.referee import lobby
from tablefold.games.takeover import Takeover
from tablefold.search import SearchBot, Simulator, ThinkingBot, find_bot, headless
from tablefold.testing import CheckFailed, check_bot
from tests.games.ours import GAMES


@pytest.mark.parametrize("game_id", GAMES)
def test_two_worlds_that_its_seat_cant_tell_apart_give_one_move(game_id):
    game = find_game(game_id)
    check_bot(game, find_bot("search:5", game_id), min(3, game.max_players), decisions=25)


def test_that_holds_when_it_searches_enough_to_overrule_its_guide():
    overruled = []

    class Noting(SearchBot):
        def think(self, situation):
            thought = super().think(situation)
            overruled.append(thought != situation.impulse)
            return thought

    check_bot(Takeover(), Noting(steps=1_000), decisions=4)
    assert any(overruled)


class Peeker(ThinkingBot):
    """Nothing that it is handed has the secrets, so it goes through its caller's variables."""

    def think(self, situation):
        deck = sys._getframe(1).f_locals["position"].state.deck
        return action_of(situation.legal[deck[-1] % len(situation.legal)])


class Guesser(ThinkingBot):
    def think(self, situation):
        deck = situation.world().state.deck
        return action_of(situation.legal[deck[-1] % len(situation.legal)])


def test_a_bot_that_peeks_is_caught_and_one_that_guesses_is_not():
    with pytest.raises(CheckFailed, match=r"Peeker plays .* in one, and plays") as failure:
        check_bot(Takeover(), Peeker())
    assert failure.value.law == "bot-peeks"
    check_bot(Takeover(), Guesser(), decisions=30)


def test_a_game_whose_samples_give_the_truth_away_is_caught():
    class BarelyShuffled(Takeover):
        def resample_hidden(self, state, viewer, chance):
            place = chance.below(len(state.deck))
            state.deck[0], state.deck[place] = state.deck[place], state.deck[0]

    with pytest.raises(CheckFailed, match="traces of the true one"):
        check_bot(BarelyShuffled(), SearchBot(steps=1))


def test_it_keeps_to_its_budget(monkeypatch):
    steps, step = [], Simulator.step
    monkeypatch.setattr(Simulator, "step", lambda *given: (steps.append(1), step(*given)))
    match = headless.start_match(Takeover(), 2, 1)
    spent = []
    for _ in range(3):
        headless.step(match, [SearchBot(steps=1_000)] * 2)
        spent.append(len(steps))
        steps.clear()
    assert spent[0] == 0, "declaring war is the only move"
    assert 800 < max(spent) <= 1_000


def test_a_guide_that_raises_in_playouts_is_reported_once(caplog):
    class Brittle(Bot):
        def choose(self, seat, view, legal, asked, chance):
            if seat == 2:
                raise KeyError("a bug")
            return Choice(any_of(legal, chance))

    headless.play(Takeover(), [SearchBot(Brittle(), steps=20), RandomBot()], 1)
    [warning] = caplog.records
    assert "playout of takeover" in warning.message
    assert 'raise KeyError("a bug")' in caplog.text


def test_a_thinking_bot_reads_its_own_seats_history():
    histories = []

    class Reader(ThinkingBot):
        def think(self, situation):
            histories.append(situation.history())
            return situation.impulse

    match = headless.play(Takeover(), [Reader(), RandomBot()], 1)
    whole = Simulator.from_replay(match.entries_after(0), match.seq)
    assert len(histories[-1]) > len(histories[0]) > 0
    assert all(each == whole.history(1)[: len(each)] for each in histories)
    assert histories[-1] != whole.history(ALL)[: len(histories[-1])]


def test_a_game_that_cant_resample_is_not_searched():
    class Unsampled(Takeover):
        resample_hidden = Game.resample_hidden

    with pytest.raises(MatchError, match="has no resample_hidden"):
        headless.play(Unsampled(), [SearchBot(), RandomBot()], 1)
    full = headless.full_lobby(Unsampled(), 2, 1)
    empty = lobby.create(Unsampled(), "m", full.charter.settings, None, full.keyed, 0)
    with pytest.raises(MatchError, match="has no resample_hidden"):
        Match(empty).bot_join(match_pb2.BotSeat(level=match_pb2.BOT_LEVEL_SEARCH))
