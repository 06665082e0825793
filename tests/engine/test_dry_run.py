"""A dry run gives the verdict that the move would get, and leaves no trace."""

import pytest

from tablefold.api.v1.move_pb2 import Move
from tablefold.bots import RandomBot, any_of
from tablefold.engine import Chance, installed_games
from tablefold.engine.log.codec import pack
from tablefold.engine.match import Match
from tablefold.engine.present.position import legal_for
from tablefold.engine.referee.folded import clone
from tablefold.search.headless import send, start_match, step
from tests.support.sitting import Sitting, fails_with
from tests.support.snatch import Grab, Roll, Snatch


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
def test_it_agrees_with_the_move_itself_and_changes_nothing(game):
    players = min(3, game.max_players)
    match, chance, offered, verdicts = start_match(game, players, 1), Chance.from_seed(1), [], set()
    while match.table.outcome is None and match.seq < 120:
        for seat in match.table.seats:
            if legal := legal_for(match, seat):
                offered.append(any_of(legal, chance))
        seat, action = chance.between(1, players), chance.choice(offered[-6:])
        seen, now = match.seq - chance.choice((0, 0, 2)), match.last.time_micros
        move, before = (
            Move(action=pack(action), seen=match.history.cursor(seen)),
            clone(match.table),
        )
        answer = Match(match).check(seat, move, now)
        assert match.table == before and answer.cursor == match.cursor
        result = send(match.fork(), seat, action, now, seen)
        assert (answer.refused, answer.race_lost) == (result.refused, result.race_lost)
        verdicts.add(result.WhichOneof("verdict"))
        step(match, [RandomBot()] * players)
    assert verdicts >= {"accepted", "refused"}


def test_a_game_is_not_handed_the_matchs_chance():
    class Spied(Snatch):
        def prize(self, context):
            drawn.append(context.chance.below(1 << 60))
            return 1

    drawn, sitting = [], Sitting(Spied())
    Match(sitting.match).check(1, Move(action=pack(Roll())), sitting.now)
    sitting.act(1, Roll())
    assert len(set(drawn)) == 2


def test_it_knows_the_referees_own_reasons():
    sitting = Sitting(no_talk=True)

    def reason(**move):
        return Match(sitting.match).check(1, Move(**move), sitting.now).refused.reason

    assert reason(talk={"text": "hi"}) == "TALK_OFF"
    assert (reason(resign={}), reason(come_back={})) == ("", "NOT_AWAY")
    with fails_with("INVALID_REQUEST", "empty"):
        reason()
    with fails_with("UNKNOWN_CURSOR"):
        reason(action=pack(Grab()), seen={"seq": 99})
    sitting.order("pause")
    assert reason(action=pack(Roll())) == "PAUSED"
