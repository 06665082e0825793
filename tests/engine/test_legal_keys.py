"""A page of legal actions is sent again while the game's `legal_key` says that it still holds."""

import random

import pytest

from tablefold.api.v1.move_pb2 import Move
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine import find_game
from tablefold.engine.match import Lens, Match
from tablefold.games.franchise import Franchise
from tablefold.search.headless import START_MICROS, start_match
from tablefold.testing import CheckFailed, check_game


class Watched:
    """Each seat has two subscriptions, of which one has a layout, and so picks."""

    def __init__(self, game):
        folded = start_match(game, 3, seed=1)
        folded.table.tokens |= {bytes([seat]): seat for seat in folded.table.seats}
        folded._copy_state()
        self.match = Match(folded)
        self.match.commit()
        self.lenses = [Lens(token, True, True, n) for token in folded.table.tokens for n in (0, 1)]

    def move(self, rng):
        """Makes a random move, and compares each page that is sent with a new one."""
        match = self.match
        pages = {seat: match.legal_actions(seat, 0, 500, picks=False) for seat in match.seats}
        seat = rng.choice([seat for seat, page in pages.items() if page.actions])
        action = rng.choice(pages[seat].actions).action
        move = Move(request_id=str(match.seq), seen=match.cursor, action=action)
        [event] = match.decide(seat, move, START_MICROS, self.lenses).events()
        for lens, update in event.updates:
            fresh = match.legal_actions(lens.token_hash[0], 0, 500, picks=bool(lens.layout))
            assert Update.FromString(update).legal_actions == fresh


@pytest.mark.parametrize("game_id", ["franchise", "soldier-spy"])
def test_pages_are_as_if_made_afresh_through_roll_backs(game_id):
    table, rng = Watched(find_game(game_id)), random.Random(1)
    for moves in [1, 2, 3, 4] * 3:
        for end in (table.match.roll_back, table.match.commit):
            for _ in range(moves):
                table.move(rng)
            end()


def test_a_page_is_not_made_again_while_its_key_holds():
    labelled = []

    class Counting(Franchise):
        def describe_action(self, action, view):
            labelled.append(action)
            return super().describe_action(action, view)

    table = Watched(Counting())
    match, counts = table.match, []
    for seat in (1, 2):
        action = match.legal_actions(seat, 0, 1, picks=False).actions[0].action
        labelled.clear()
        move = Move(request_id="1", seen=match.cursor, action=action)
        match.decide(seat, move, START_MICROS, table.lenses).events()
        counts.append(len(labelled))
    assert counts[0] > 0 == counts[1]


def test_the_checker_catches_a_key_that_misses_a_change():
    class Stale(Franchise):
        def legal_key(self, state, seat):
            return state.phase

    with pytest.raises(CheckFailed) as failure:
        check_game(Stale(), players=3, seeds=[1])
    assert failure.value.law == "legal-key"
