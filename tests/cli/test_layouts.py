"""The terminal for a game that has no drawing of its own: its layout, and menus by picks."""

import json
from itertools import combinations
from pathlib import Path

import pytest
from google.protobuf.json_format import ParseDict
from rich.console import Console

from tablefold.api.v1 import layout_pb2 as pb
from tablefold.api.v1.match_pb2 import LegalAction
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.commands.play.menu import Offer
from tablefold.cli.commands.play.picking import menu_for
from tablefold.cli.commands.replay.browser import Browser
from tablefold.cli.commands.replay.from_file import FileReplay
from tablefold.cli.terminal.drawing import elements_of
from tablefold.cli.terminal.layouts import draw_layout
from tablefold.engine import ALL
from tests.cli.piloting import screen_of, shown
from tests.cli.shell import tablefold
from tests.support.layouts import applied
from tests.support.wire import ADMIN_KEY, Table, Wire

EXPORTS = sorted((Path(__file__).parents[1] / "release/format-1").glob("*.tfm"))
[TAKEOVER] = [path for path in EXPORTS if path.stem == "takeover"]


def text_of(elements):
    console = Console(width=78, color_system=None)
    with console.capture() as capture:
        console.print(draw_layout(elements))
    return capture.get()


def by_id(*elements):
    return {each["id"]: pb.Element(**each) for each in elements}


def offer(text, *picks):
    legal = LegalAction(text=text, action={"value": text.encode()}, picks=picks)
    return Offer(legal, legal)


def labels(entries):
    return [entry.label for entry in entries]


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.stem)
def test_a_released_export_has_a_layout_and_all_its_words_are_drawn(path):
    replay = FileReplay(path.read_bytes())
    elements = elements_of(replay.update_at(replay.last_seq // 2, ALL, with_layout=True))
    drawn = "".join(text_of(elements).split())
    words = [e.title for e in elements.values() if e.kind != pb.ELEMENT_KIND_ROUTE]
    missing = [word for each in words for word in each.split() if word not in drawn]
    assert len(words) > 5 and not missing


def test_the_command_prints_a_layout_only_if_asked():
    command = "replay", "show", TAKEOVER, "--at", 10
    assert "layout" not in json.loads(tablefold(*command, "--json").out)
    assert json.loads(tablefold(*command, "--json", "--layout").out)["layout"]["whole"]
    assert "Resource deck ×" in tablefold(*command, "--layout").out


async def test_an_export_has_the_same_layouts_as_a_file_and_imported(start_server):
    server = start_server("--admin-key", ADMIN_KEY, redis_url="")
    flags = "--json", "--layout", "--as", 2
    updates = tablefold("replay", "browse", TAKEOVER, *flags).objects
    whole = applied(ParseDict(each, Update(), ignore_unknown_fields=True) for each in updates)
    assert len(whole) > 20 and not any("view" in each for each in updates)

    there = "--server", server.address
    tablefold("admin", "import", TAKEOVER, "--admin-key", ADMIN_KEY, *there)
    match_id = updates[0]["match"]["match_id"]
    served = tablefold("replay", "browse", match_id, *flags, *there).objects
    assert [each.get("layout") for each in served] == [each.get("layout") for each in updates]
    async with Wire(server.address) as wire:
        table, asked = Table(match_id, "", {}, None), {"viewer": {"seat": 2}}
        pages = await wire.pages_of_views(table, layout=pb.LAYOUT_MODE_CHANGES, **asked)
    changes = [update for page in pages for update in page]
    assert sum(update.layout.whole for update in changes) == len(pages)
    assert applied(changes) == whole


async def test_the_browser_draws_the_layout_if_asked():
    for layout in (False, True):
        browser = Browser(FileReplay(TAKEOVER.read_bytes()), ALL, 10, layout=layout)
        async with browser.run_test(size=(100, 40)):
            await shown(browser, "Event 10 of")
            assert ("Resource deck ×" in screen_of(browser)) == layout


def test_a_hostile_layout_is_drawn_once_and_as_text():
    chain = [{"id": str(n), "kind": 2, "children": [str(n + 1), "table"]} for n in range(2000)]
    elements = by_id(
        {"id": "table", "kind": 2, "children": ["a", "a", "missing", "0", "grid"]},
        {"id": "a", "kind": 99, "title": "[red]\x1b[2J", "badges": ["\x07"], "children": ["a"]},
        {"id": "grid", "kind": 3, "children": ["bar", "card"]},
        {"id": "bar", "kind": 14, "value": 2**31 - 1},
        {"id": "card", "kind": 9, "card": {"rank": 99, "suit": 99}},
        *chain,
    )
    text = text_of(elements)
    assert text.count("[red]\\x1b[2J (\\x07)") == 1 and "\x1b" not in text


def test_a_menu_follows_picks_and_takes_a_set_in_any_order():
    elements = by_id(*({"id": name, "label": name.upper()} for name in "abcdefghijklm"))
    passes = [
        offer(
            f"Pass {''.join(cards)}",
            {"choice": "Pass"},
            *({"element": c, "any_order": True} for c in cards),
        )
        for cards in combinations("abcdefghijklm", 3)
    ]
    menu = menu_for([offer("Play a", {"element": "a"}), *passes], elements)
    assert labels(menu) == ["Play a", "Pass …"]
    first = menu[1].inner
    assert labels(first) == [f"{name} …" for name in "ABCDEFGHIJKLM"]
    second = first[12].inner
    assert len(second) == 12
    assert labels(second[1].inner)[:2] == ["Pass abm", "Pass bcm"]
