"""Choosing at the full-screen table: what comes first, what closes, and what each key means."""

import re
from itertools import combinations
from random import Random

import pytest

from tablefold.api.mad.v1 import mad_pb2 as mad
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.cli.commands.play import settling
from tablefold.cli.commands.play.finding import found
from tablefold.cli.commands.play.menu import leaf
from tablefold.cli.commands.play.offering import Offering
from tablefold.engine import find_game, layout
from tablefold.engine.present.position import legal_for
from tablefold.engine.rules.wording import as_playing_card
from tests.cli.piloting import screen_of, shown, until
from tests.cli.staging import drawn, moment_of, offer, staged
from tests.support.sitting import Sitting

BARE = layout.table(layout.label("note", "A table"))


@pytest.fixture(autouse=True)
def _only_a_closed_menu_holds_keys(monkeypatch):
    monkeypatch.setattr(settling, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(settling, "CLOSED_SECONDS", 3600)


async def sent(table):
    await until(lambda: not table.moves_in_flight)
    return [getattr(each, "text", each) for each in table.seat.sent]


def at_a_last_chance():
    """A match of M.A.D. with a full sky, and the seat that may stop a nuke."""
    sitting, chance = Sitting(find_game("mad"), 3), Random(1)
    while True:
        prompt = next(p for p in sitting.game.prompts(sitting.state) if not p.optional)
        if prompt.kind == "LAST_CHANCE" and len(sitting.state.nukes) > 7:
            return sitting, prompt.seat
        legal = legal_for(sitting.match, prompt.seat)
        launches = [each for each in legal if isinstance(each, mad.Launch)]
        ends = [each for each in legal if isinstance(each, mad.EndTurn | mad.FillHand)]
        sitting.act(prompt.seat, chance.choice(launches or ends[-1:] or legal[:1]))


async def test_the_reagan_menu_leads_with_the_arriving_nuke_and_closes_with_its_prompt():
    sitting, seat = at_a_last_chance()
    before = moment_of(sitting, seat)
    async with staged(before) as (table, pilot):
        passing, urgent, *rest = table.choices.entries
        arriving = {nuke.nuke for nuke in before.view.nukes if not nuke.moves_left}
        assert passing.offer.action == mad.Pass() and urgent.offer.action.nuke in arriving
        [key] = [
            key
            for key, e in zip(table.choices.keys[2:], rest, strict=True)
            if e.inner and "Reagan" in e.label
        ]
        await pilot.press(key)
        assert len(table.choices.entries) > 7
        sitting.wait(before.view.config.last_chance_seconds * 1000)
        table.seat.show(moment_of(sitting, seat))
        await shown(table, "That menu has closed")
        assert not table.choices.path
        await pilot.press("1")
        await shown(table, "nothing was sent")
        assert not await sent(table) and not table.choices.path


async def test_a_short_list_of_reagan_plays_is_one_step_and_leaves_room_for_the_events():
    sitting = Sitting(find_game("mad"), 3)
    while len(sitting.state.nukes) < 4:
        prompt = next(p for p in sitting.game.prompts(sitting.state) if not p.optional)
        legal = legal_for(sitting.match, prompt.seat)
        moves = [each for each in legal if isinstance(each, mad.Launch)]
        moves = moves or [each for each in legal if isinstance(each, mad.EndTurn | mad.FillHand)]
        sitting.act(prompt.seat, (moves or legal[:1])[-1])
    async with staged(moment_of(sitting, prompt.seat % 3 + 1)) as (table, _):
        labels = [entry.label for entry in table.choices.entries]
        assert labels == ["Play the Reagan card on …", "Offer … an alliance"]
        assert table.choices.is_narrow


async def test_a_key_for_a_prompt_that_ran_out_is_refused_once():
    spend = offer("Spend the card", kind="spend")
    async with staged(drawn(BARE, [offer("Pass"), spend], "answer")) as (table, pilot):
        table.seat.show(drawn(BARE, [spend]))
        await pilot.press("1")
        assert not await sent(table)
        await pilot.press("1")
        assert await sent(table) == ["Spend the card"]


def test_answers_come_before_what_was_legal_anyway():
    ally, offering = offer("Ally", kind="ally"), Offering()
    offering.menu(drawn(BARE, [ally]))
    menu = offering.menu(drawn(BARE, [ally, offer("Block")], "block"))
    assert [entry.label for entry in menu] == ["Block", "Ally"]


async def test_a_long_label_and_a_long_question_are_shown_whole():
    label = "Buy " + " ".join(f"word{n}" for n in range(45))
    asks = "answer the attack with a King, a Jack or a Ballista, or with none of them, or pass"
    async with staged(drawn(BARE, [offer(label)], asks)) as (table, _):
        await shown(table, "word44")
        words = " ".join(screen_of(table).split())
        assert label in words and asks in words and "You have no other move." in words


async def test_a_line_past_the_tenth_has_a_key_and_any_is_found_by_typing():
    units = [layout.token(f"unit {n}", f"#{n}") for n in range(40)]
    aims = [offer(f"Aim at #{n}, an ox", {"element": f"unit {n}"}) for n in range(39, 0, -1)]
    async with staged(drawn(layout.table(layout.row("all", *units)), aims, "aim")) as (
        table,
        pilot,
    ):
        await pilot.press("a")
        await sent(table)
        await pilot.press("#", "1", "enter")
        await sent(table)
        await pilot.press("/", *"ox 27", "backspace", "6", "enter")
        assert await sent(table) == [f"Aim at #{n}, an ox" for n in (29, 1, 26)]


def test_a_suit_is_found_by_its_letter_and_a_deeper_action_if_no_line_fits():
    queen, deeper = leaf(offer("Play Q♠")), leaf(offer("Buy a Tank"))
    assert found("qs", [queen], [deeper]) == [queen]
    assert found("TANK", [queen], [deeper]) == [deeper]


async def test_a_square_shows_its_key_which_is_its_place_and_can_be_clicked():
    taken = {0: "X", 4: "O"}
    squares = [
        layout.place(f"s{n}", layout.token(f"t{n}", taken[n]) if n in taken else None)
        for n in range(9)
    ]
    free = [offer(f"Mark square {n} now", {"element": f"s{n}"}) for n in range(9) if n not in taken]
    board = layout.table(layout.grid("board", *squares, columns=3))
    async with staged(drawn(board, free, "mark a square")) as (table, pilot):
        rows = re.findall(r"│ (.) │ (.) │ (.) │", screen_of(table))
        assert ["".join(row) for row in rows] == ["X23", "4O6", "789"]
        await pilot.press("6")
        await sent(table)
        for _ in range(2):
            await pilot.click("#drawing", offset=(10, 5))
        assert await sent(table) == ["Mark square 5 now", "Mark square 8 now"]


async def test_three_of_thirteen_cards_are_picked_by_keys_that_stay_put():
    cards = [PlayingCard(rank=rank, suit=rank % 4 + 1) for rank in range(1, 14)]
    names = [as_playing_card(card) for card in cards]
    hand = layout.fan("hand", *map(layout.playing_card, names, cards), title="Hand", role="hand")
    passes = [
        offer(f"Pass {' '.join(three)}", *({"element": each, "any_order": True} for each in three))
        for three in combinations(names, 3)
    ]
    async with staged(drawn(layout.table(layout.row("own", hand)), passes, "pass three cards")) as (
        table,
        pilot,
    ):
        await pilot.press("5", "f", "5", "2")
        await shown(table, f"▸ {names[12]}, {names[1]} …")
        faces, keys = (row.split() for row in screen_of(table).splitlines()[2:4])
        assert faces == [f"[{name}]" for name in names] and "".join(keys) == "1✓34567890ad✓"
        await pilot.press("3")
        assert await sent(table) == [f"Pass {names[1]} {names[2]} {names[12]}"]


async def test_a_race_is_run_with_the_space_bar_the_moment_it_opens(monkeypatch):
    monkeypatch.setattr(settling, "SETTLE_SECONDS", 3600)
    async with staged(drawn(BARE, [offer("Turn a card")], "turn a card")) as (table, pilot):
        table.seat.show(drawn(BARE, [offer("Snap!", kind="snap", contested=True)]))
        await pilot.press("1", "space")
        assert await sent(table) == ["Snap!"]
