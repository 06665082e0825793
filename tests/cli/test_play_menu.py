"""Narrowing a list of legal actions, on every list that real matches produce."""

import pytest

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as soldier_spy
from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.api.v1.match_pb2 import LegalAction
from tablefold.bots import RandomBot
from tablefold.cli.commands.play.extras import fast_plays
from tablefold.cli.commands.play.keys import keyed
from tablefold.cli.commands.play.menu import Offer, menu_of
from tablefold.engine import installed_games
from tablefold.engine.log.codec import pack
from tablefold.engine.present.position import legal_page
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.headless import play


def offer(action, text=""):
    return Offer(LegalAction(action=pack(action), text=text), action)


def leaves(menu):
    steps = [entry.label for entry in menu if entry.inner]
    assert len(set(steps)) == len(steps)
    assert len({entry.meaning for entry in menu}) == len(menu)
    for entry in menu:
        yield from leaves(entry.inner) if entry.inner else [entry.offer.meaning]


@pytest.mark.parametrize("game", installed_games(), ids=lambda game: game.id)
def test_each_action_is_reached_in_exactly_one_way(game):
    log = play(game, [RandomBot()] * game.min_players, 1).entries_after(0)
    match, lists = FoldedMatch.load(log[:1]), 0
    for entry in log[1:150]:
        match.fold(entry)
        listed = legal_page(match, 1, 0, 2000).actions
        offers = [Offer(each, match.codec.action(each.action)) for each in listed]
        assert sorted(leaves(menu_of(offers))) == sorted(each.meaning for each in offers)
        lists += bool(offers)
    assert lists > 3


def test_steps_are_named_by_the_words_that_their_actions_share():
    offers = [
        offer(soldier_spy.LendImmunity(king=king, borrower=card), f"Lend K{king} to #{card} now")
        for king in (1, 2)
        for card in range(3, 8)
    ]
    lend, end = menu_of([*offers, offer(soldier_spy.EndRound(), "End")])
    assert (lend.label, end.label) == ("Lend … now", "End")
    assert [entry.label for entry in lend.inner] == ["Lend K1 to … now", "Lend K2 to … now"]


def test_a_step_whose_actions_start_differently_gives_each_verb():
    offers = [
        offer(soldier_spy.PlanAttack(lead=lead, ballista=ballista), f"{verb} with #{lead}")
        for lead in range(1, 5)
        for ballista, verb in ((0, "Attack"), (9, "Shoot #9"))
    ]
    assert menu_of(offers)[0].label == "Attack / Shoot … with #1"


def test_a_wager_is_its_own_key():
    wagers = [offer(soldier_spy.Wager(difference=n), f"Wager {n}") for n in (0, 2, 9, 10)]
    assert [key for key, _ in keyed(menu_of(wagers))] == ["0", "2", "9", "a"]


def test_fast_keys_deploy_all_and_keep_their_ranks():
    two, five, queen, joker = (
        PlayingCard(rank=rank, suit=cards_pb2.SUIT_CLUBS) for rank in (2, 5, 12, 14)
    )
    actions = [
        *(takeover.Deploy(cards=cards) for cards in ([two], [two, five], [five])),
        *(takeover.Assassinate(card=card) for card in (joker, queen)),
    ]
    picked = {entry.key: entry.offer.action for entry in fast_plays([*map(offer, actions)])}
    assert picked == {"d": actions[1], "q": actions[4], "o": actions[3]}
