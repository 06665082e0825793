"""What is made once and used again, among viewers or events, is as if it were made afresh."""

import random
from copy import copy

import pytest

from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.api.v1.move_pb2 import Move
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine import find_game
from tablefold.engine.kit import once_a_view, once_an_event
from tablefold.engine.match import Lens, Match
from tablefold.games.franchise import Franchise
from tablefold.search.headless import START_MICROS, start_match
from tablefold.testing import CheckFailed, check_game


class Watched:
    """Each seat has two subscriptions, of which one has a layout, and so picks."""

    def __init__(self, game):
        folded = start_match(game, min(3, game.max_players), seed=1)
        folded.table.tokens |= {bytes([seat]): seat for seat in folded.table.seats}
        folded._copy_state()
        self.match = Match(folded)
        self.match.commit()
        self.lenses = [Lens(token, True, True, n) for token in folded.table.tokens for n in (0, 1)]

    def move(self, rng):
        """Makes a random move, and compares each view and page that is sent with a new one."""
        match = self.match
        pages = {seat: match.legal_actions(seat, 0, 500, picks=False) for seat in match.seats}
        seat = rng.choice([seat for seat, page in pages.items() if page.actions])
        action = rng.choice(pages[seat].actions).action
        move = Move(request_id=str(match.seq), seen=match.cursor, action=action)
        [event] = match.decide(seat, move, START_MICROS, self.lenses).events()
        for lens, update in event.updates:
            seat, sent = lens.token_hash[0], Update.FromString(update)
            assert sent.legal_actions == match.legal_actions(seat, 0, 500, picks=bool(lens.layout))
            assert sent.view == match.update(seat).view


@pytest.mark.parametrize("game_id", ["domination", "franchise", "soldier-spy"])
def test_updates_are_as_if_made_afresh_through_roll_backs(game_id):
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


def test_an_events_views_share_what_is_made_of_its_state_alone():
    made = []

    @once_an_event
    def note(state):
        made.append(state)

    class Noting(Franchise):
        def view(self, state, viewer):
            note(state)
            note(copy(state))
            return super().view(state, viewer)

    table = Watched(Noting())
    match, state = table.match, table.match._folded.table.state
    for seat in (1, 2):
        made.clear()
        action = match.legal_actions(seat, 0, 1, picks=False).actions[0].action
        assert [each is state for each in made] == [True, False]
        made.clear()
        move = Move(request_id="1", seen=match.cursor, action=action)
        match.decide(seat, move, START_MICROS, table.lenses).events()
        assert [each is state for each in made] == [True] + [False] * len(table.lenses)


def test_a_view_is_read_once_and_the_next_afresh():
    reads = []

    @once_a_view
    def rank_in(view):
        reads.append(view.rank)
        return view.rank

    one, two = PlayingCard(rank=1), PlayingCard(rank=2)
    assert [rank_in(view) for view in (one, one, two, two, one)] == [1, 1, 2, 2, 1]
    assert reads == [1, 2, 1]
