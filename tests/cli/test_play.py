"""The full-screen table, played by keys against a real server."""

import os
import pty
import re
from contextlib import suppress
from random import Random

import psutil
import pytest
from textual.events import Key

from tablefold.api.mad.v1 import mad_pb2 as mad
from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import event_pb2
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.api.v1.move_pb2 import Move
from tablefold.cli.commands.play import settling
from tablefold.cli.commands.play.joining import take_seat
from tablefold.cli.config.own_seats import Player
from tablefold.cli.failure import WrongCall
from tablefold.cli.runtime.own_server import own_server
from tablefold.client import AsyncClient, Client, MatchStateError
from tablefold.engine.log.codec import pack
from tests.cli.piloting import (
    against_bots,
    in_dialog,
    press_any,
    screen_of,
    settled,
    shown,
    sitting_at,
    until,
)
from tests.cli.shell import spawned
from tests.cli.table_picture import PICTURE
from tests.support.coups import CONFIG, way_to_a_coup
from tests.support.toy import install_toy

SHORT_MATCHES = {
    "takeover": (1, {"delay": 0.2}),
    "mad": (1, {"max_turns": 10}),
    "franchise": (2, {"rounds": 3, "invest_every": 2}),
    "soldier-spy": (1, {}),
    "domination": (1, {"max_turns": 10}),
}


@pytest.fixture
async def client(server):
    async with AsyncClient(server.address) as client:
        yield client


@pytest.fixture(autouse=True)
def _notices_stay(monkeypatch):
    """However slow the machine is."""
    monkeypatch.setattr("tablefold.cli.commands.play.table.BRIEF_NOTICE_SECONDS", 3600)


@pytest.fixture
def no_settling(monkeypatch):
    monkeypatch.setattr(settling, "SETTLE_SECONDS", 0)


def own_actions(table):
    mine = (event for event in table.seat.events if event.seat == table.seat.now.seat)
    return [event for event in mine if event.kind == event_pb2.EVENT_KIND_ACTION]


async def play_out(client, match_id):
    async with sitting_at(client, match_id, name="Ann") as (table, pilot):
        chance = Random(1)
        while not table.seat.now.is_over:
            await press_any(table, pilot, chance)
        match = (await client.get_match(match_id)).match
        assert own_actions(table)
        for standing, player in zip(match.outcome.standings, match.players, strict=True):
            await shown(table, f"{standing.score:,}")
            await shown(table, f"{standing.rank}. {player.name}")
        last_screen = screen_of(table)
        await pilot.press("x")
        await until(lambda: table.return_code == 0)
    return last_screen


@pytest.mark.parametrize("game", SHORT_MATCHES)
async def test_each_game_is_played_to_its_end(client, game, no_settling):
    bots, options = SHORT_MATCHES[game]
    await play_out(client, await against_bots(client, game, bots, **options))


async def test_so_is_a_game_that_only_the_server_has(start_server, tmp_path, no_settling):
    server = start_server(env={"PYTHONPATH": str(install_toy(tmp_path))})
    async with AsyncClient(server.address) as client:
        screen = await play_out(client, await against_bots(client, "toy", 1, max_moves=6))
    assert re.search(r"Played +6", screen)


async def two_seats(client, game="takeover", **how):
    """A match with seat 1 free, and a rival's token for seat 2."""
    created = await client.create_match(game, players=2, **how)
    return created, (await client.join_match(created.match.match_id, "Bob", seat=2)).token


async def test_a_slap_quotes_the_screen_and_a_lost_race_is_told(client, server):
    seed, _ = way_to_a_coup(2, decisive=False)
    created, rival = await two_seats(client, config=CONFIG, seed=seed)
    match_id = created.match.match_id
    async with sitting_at(client, match_id) as (table, pilot):
        await pilot.press("space")
        await shown(table, "You can't slap a Joker now.")
        await pilot.press("f")
        await settled(table)
        await shown(table, "space Slap the Joker")
        coup = table.on_screen.update.cursor
        # A blocking call, so that the table can't hear of it before the key.
        with Client(server.address) as other:
            other.submit(match_id, rival, Move(seen=coup, action=pack(takeover.Slap())))
        table.on_key(Key("space", " "))
        await shown(table, "Too late: Bob got there first")
        await until(lambda: table.seat.events[-1].kind == event_pb2.EVENT_KIND_RACE_LOST)
        move = table.seat.events[-1].move
        assert move.seen == coup
        assert move.reaction_micros > 0


async def test_a_refusal_and_a_pause_are_told(client, server):
    created, _ = await two_seats(client, settings=MatchSettings(turn_seconds=600))
    async with sitting_at(client, created.match.match_id) as (table, _):
        assert re.search(r"Your move: declare war \((9|10):\d\d\)", str(table.status.content))
        with Client(server.address) as host:
            host.pause_match(created.match.match_id, created.host_token)
        table.on_key(Key("f", "f"))
        await shown(table, "Refused: The host has paused the match.")
        await until(lambda: str(table.status.content) == "The host has paused the match.")


async def test_a_cut_is_asked_for_and_checked(client):
    created, _ = await two_seats(client, config=takeover.Config(jokers_per_deck=0), seed=1)
    async with sitting_at(client, created.match.match_id) as (table, pilot):
        await pilot.press("f")
        await settled(table)
        await pilot.press("1")
        labels = [entry.label for entry in table.choices.entries]
        await in_dialog(pilot, table.choices.keys[labels.index("Offer a treaty…")])
        await shown(table, "Offer a treaty. Cut, 0 to 41:")
        await pilot.press(*"42", "enter")
        await shown(table, "Give a whole number, 0 to 41.")
        await pilot.press(*"17", "enter")
        await until(lambda: table.seat.now.view.treaty.cut == 17)


async def test_a_line_that_changed_under_the_fingers_is_not_sent(client, monkeypatch):
    monkeypatch.setattr(settling, "SETTLE_SECONDS", 3600)
    created, rival = await two_seats(
        client, "mad", seed=1, config=mad.Config(players_for_alliances=2)
    )
    match_id = created.match.match_id
    async with sitting_at(client, match_id) as (table, pilot):
        bob = await client.subscribe(match_id, rival)
        update = await bob.receive()
        before = [entry.label for entry in table.choices.entries]
        # His offer adds a line for accepting it, which moves others.
        [offer] = [each for each in update.legal_actions.actions if each.text.startswith("Offer")]
        await bob.act(offer)
        await shown(table, "Accept an alliance")
        pairs = zip(table.choices.keys, table.choices.entries, before, strict=False)
        moved = [key for key, entry, label in pairs if entry.offer and entry.label != label]
        await pilot.press(moved[0])
        await shown(table, "The choices have just changed")
        assert not (table.moves_in_flight or table.seat.is_behind or own_actions(table))


async def test_every_page_of_actions_is_offered(monkeypatch):
    monkeypatch.setattr("tablefold.engine.present.position.LEGAL_ACTIONS_IN_AN_UPDATE", 2)
    async with own_server() as client:
        match_id = await against_bots(client, "franchise", 2, delay=60)
        async with sitting_at(client, match_id) as (table, _):
            page = table.seat.now.update.legal_actions
            assert len(page.actions) == 2 < page.total
            assert sum(len(entry.inner) for entry in table.choices.entries) == page.total


async def test_the_lobby_talk_and_resigning_keep_text_as_text(client):
    name, talk = "[b]Zoë[/] <i>李", "[red]ça\x1b[2J <b>да</b> :smile:"
    match_id = (await client.create_match("takeover", players=2)).match.match_id
    async with sitting_at(client, match_id, (100, 40), name=name) as (table, pilot):
        await shown(table, f"Others join with: tablefold play {match_id}")
        await shown(table, f"Seat 1: {name} (you)")
        await shown(table, "Waiting for 1 more player.")
        rival = (await client.join_match(match_id, "[/x]Bob")).token
        await client.submit(match_id, rival, Move(talk={"text": talk}))
        await shown(table, talk.replace("\x1b", r"\x1b"))
        await shown(table, f"1 {name}")
        await in_dialog(pilot, "t", *"[/]dé", "enter")
        await shown(table, 'says: "[/]dé"')
        await pilot.press("question_mark")
        await shown(table, "Nobody has a turn.")
        await pilot.press("escape")
        await in_dialog(pilot, "ctrl+r", "n")
        assert not (await client.get_match(match_id)).match.HasField("outcome")
        await in_dialog(pilot, "ctrl+r", "y")
        await shown(table, "[/x]Bob wins.")
        await shown(table, f"2. {name}")
        assert "\x1b" not in screen_of(table)
        assert not own_actions(table)


async def test_every_card_of_the_supply_can_be_read(client):
    match_id = await against_bots(client, "domination", 1, delay=60)
    async with sitting_at(client, match_id, (80, 60)) as (table, pilot):
        await pilot.press("c")
        await shown(table, "The Supply")
        words = " ".join(screen_of(table).split())
        for pile in table.seat.now.view.supply:
            assert f"{pile.card.name}: ${pile.card.cost}" in words
            assert pile.text in words


async def test_a_seat_is_found_again_or_given_up(client):
    settings = MatchSettings(players=3, invitation_only=True)
    created = await client.create_match("takeover", settings=settings)
    match_id, codes = created.match.match_id, [each.code for each in created.invitations]

    async def players_after(**player):
        await take_seat(client, match_id, Player(**player))
        return [each.name for each in (await client.get_match(match_id)).match.players]

    assert await players_after(name="Ann", invitation=codes[0]) == ["Ann"]
    assert await players_after(name="Ann", invitation=codes[0]) == ["Ann"]
    assert await players_after() == ["Ann"]
    assert await players_after(invitation=codes[1]) == ["Ann", "Seat 2"]
    with pytest.raises(WrongCall, match="You have seats 1 and 2"):
        await players_after()
    assert await players_after(name="Ann") == ["Ann", "Seat 2"]
    with pytest.raises(MatchStateError):
        await players_after(name="Eve", invitation=codes[0])
    async with sitting_at(client, match_id, seat=1) as (table, pilot):
        await shown(table, "Seat 1: Ann (you)")
        await in_dialog(pilot, "ctrl+r", "y")
        await until(lambda: table.seat.is_given_up)
    assert await players_after() == ["Seat 2"]


async def test_an_outage_is_shown_and_play_goes_on_after_it(start_server):
    server = start_server()
    async with AsyncClient(server.address) as client:
        created, _ = await two_seats(client)
        async with sitting_at(client, created.match.match_id) as (table, pilot):
            server.kill()
            await shown(table, "Reconnecting…")
            server.start()
            await shown(table, "Your move: declare war.")
            await pilot.press("f")
            await until(lambda: own_actions(table))


def test_a_signal_gives_the_terminal_back_and_leaves_nothing(tmp_path):
    ours, theirs = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24", "TMPDIR": str(tmp_path)}
    with spawned("play", "franchise", stdin=theirs, stdout=theirs, stderr=theirs, env=env) as run:
        os.close(theirs)
        sent = b""
        while b"Press Enter" not in sent:
            sent += os.read(ours, 1 << 16)
        os.write(ours, b"\r")
        while b"Your move" not in sent:
            sent += os.read(ours, 1 << 16)
        children = psutil.Process(run.pid).children(recursive=True)
        run.terminate()
        with suppress(OSError):
            while chunk := os.read(ours, 1 << 16):
                sent += chunk
        os.close(ours)
        assert run.wait() == 143
    assert sent.rindex(b"Your move") < sent.rindex(b"\x1b[?1049l")
    assert children
    assert not psutil.wait_procs(children, timeout=30)[1]
    assert not list(tmp_path.iterdir())


def test_the_picture_fetches_nothing():
    picture = PICTURE.read_text("utf-8")
    assert "Franchise" in picture
    assert re.findall(r"\w+://[^\s\"')]+", picture) == ["http://www.w3.org/2000/svg"]


@pytest.mark.parametrize(("opener", "key"), [("x", "n"), ("e", "escape"), ("t", "enter")])
async def test_a_burst_of_keys_closes_a_dialog_once(server, opener, key):
    async with AsyncClient(server.address) as client:
        match_id = (await client.create_match("takeover")).match.match_id
        async with sitting_at(client, match_id) as (table, pilot):
            await pilot.press(opener)
            await until(lambda: len(table.screen_stack) == 2)
            await pilot.pause()
            for _ in range(3):
                table.post_message(Key(key, None))
            await until(lambda: len(table.screen_stack) == 1)
            await pilot.pause()
            assert table.is_running
