"""Takeover's sensible bot, and its drawing."""

import pytest
from rich.cells import cell_len
from rich.console import Console

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.bots import RandomBot
from tablefold.bots.takeover import TakeoverBot
from tablefold.cli.tables.takeover import draw
from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.engine.kit import card_messages, parse_cards
from tablefold.engine.present.position import view_for
from tablefold.games.takeover import Takeover
from tablefold.search.headless import play, start_match, step
from tests.bench.bots.takeover import absurd_moves
from tests.games.takeover.positions import assassinate, deploy, hand, war


def choice_of(scene, seat):
    asked = any(seat == asked_seat for asked_seat, _ in scene.asked)
    return TakeoverBot().choose(seat, scene.view(seat), scene.legal(seat), asked, Chance(b""))


def test_the_bot_builds_a_small_pile_and_captures_a_large_one():
    scene = war("4♠", "6♠ 7♠ K♦", "2♠ 3♠ 5♠ 8♠ 9♠", then="A♠")
    assert choice_of(scene, 1).action == deploy("6♠ 7♠")
    scene.act(2, deploy("2♠ 3♠ 5♠ 8♠ 9♠"))
    scene.act(2, deploy("A♠"))
    assert choice_of(scene, 1).action == assassinate("K♦")


def test_the_bot_makes_peace_when_it_has_no_play():
    scene = war("4♠", "", "")
    assert choice_of(scene, 1).action == pb.OfferTreaty(cut=43)
    scene.act(1, pb.OfferTreaty())
    assert choice_of(scene, 2).action == pb.AnswerTreaty(accept=True)


@pytest.mark.parametrize("accept", [True, False])
def test_the_bot_keeps_its_assassin_through_a_treaty_while_the_pile_is_small(accept):
    scene = war("4♠", "2♥ K♦ 3♥ 4♥ 5♥", "")
    scene.act(1, choice_of(scene, 1).action)
    scene.act(2, pb.AnswerTreaty(accept=accept))
    assert "K♦" in hand(scene, 1)
    scene.act(2, pb.OfferTreaty())
    assert choice_of(scene, 1).action == pb.AnswerTreaty(accept=False)


def test_the_bot_draws_the_last_card_only_with_the_lead():
    def plays(seat_with_spoils):
        scene = war("4♠", "6♠ 7♠", "K♦", deck_size=2)
        with scene.given() as state:
            state.spoils[seat_with_spoils].append(state.out.pop())
        return choice_of(scene, 1).action

    assert (plays(1), plays(2)) == (deploy("6♠ 7♠"), deploy("7♠"))


def test_the_check_for_absurd_moves_catches_a_random_bot():
    config = pb.Config(end_when_spent=False)
    matches = (play(Takeover(), [RandomBot()] * 2, seed, config) for seed in range(10))
    assert {move for match in matches for move in absurd_moves(match)} >= {
        "offered a treaty with no card left to play",
        "accepted a treaty in place of a capture",
        "offered a treaty in place of a deploy",
        "captured a small pile that it could have added to",
    }


def test_a_coup_is_told_with_all_that_it_gains():
    scene = war("Joker", "", "")
    told = list(Takeover().describe(scene.act(2, pb.Slap()), {1: "Ann", 2: "Bo"}))
    assert told[:2] == ["Bo slaps first, and seizes every hand.", "Bo takes 11 cards."]


def test_the_bot_beats_a_random_one_with_the_same_reactions():
    assert TakeoverBot.reaction_seconds == RandomBot.reaction_seconds
    wins = 0
    for seed in range(100):
        seat = 1 + seed % 2
        bots = [TakeoverBot() if number == seat else RandomBot() for number in (1, 2)]
        standings = play(Takeover(), bots, seed).table.outcome.standings
        wins += [standing.seat for standing in standings if standing.rank == 1] == [seat]
    assert wins >= 68


def lines_of(view, viewer, names, room=(78, 14)):
    console = Console(width=200)
    lines = console.render_lines(draw(view, viewer, names).draw(*room), pad=False)
    return ["".join(segment.text for segment in line) for line in lines]


def assert_fits(lines, room=(78, 14)):
    assert len(lines) <= room[1]
    assert max(map(cell_len, lines)) <= room[0]


@pytest.mark.parametrize("players", [2, 10])
def test_the_table_fits_all_through_a_match(players):
    match = start_match(Takeover(), players, seed=1)
    names = dict.fromkeys(range(1, players + 1), "[red]" + "名" * 30)
    while match.table.outcome is None:
        step(match, [TakeoverBot()] * players)
        viewer = (1, SPECTATOR, ALL)[match.seq % 3]
        room = ((78, 14), (110, 31), (78, 14), (78, 24))[match.seq % 4]
        lines = lines_of(view_for(match, viewer), viewer, names, room)
        assert_fits(lines, room)
        assert "[red]名" in lines[-1]


def test_a_long_pile_shows_its_trigger_and_its_newest_cards():
    pile = card_messages(parse_cards("K♠" + " 10♠" * 78 + " A♠"))
    view = pb.View(phase=pb.PHASE_BATTLE, deck_size=400, battlefield=pile, seats=[{"seat": 1}])
    lines = lines_of(view, 0, {})
    assert_fits(lines)
    assert "│K♠ │ +68 │10♠│" in lines[2]
    assert lines[2].endswith("│A♠ │")


def test_a_large_terminal_shows_the_hand_as_cards_and_an_offer_comes_first():
    scene = war("4♠", "K♦", "")
    scene.act(2, pb.OfferTreaty())
    lines = lines_of(scene.view(1), 1, {}, (110, 31))
    assert lines[0].startswith("Answer the treaty.")
    assert any(line.startswith("Your hand   │  ♦  │") for line in lines)
