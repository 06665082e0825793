"""What was released keeps working. If one of these fails, mend the code, never the fixture."""

import json
import shutil
from pathlib import Path

import pytest

from tablefold.api.v1 import lobby_pb2, match_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import ALL, audit, installed_games, read_archive
from tablefold.engine.log.formats import FORMAT_VERSION
from tablefold.engine.present.position import whole_update
from tablefold.engine.referee.folded import FoldedMatch
from tests.release.formats import as_json, as_recorded, table_at
from tests.release.promised import SURFACE, TYPESCRIPT, broken, promised
from tests.release.surface import (
    NOT_CONSTRUCTED,
    newly_required,
    public_packages,
    surface,
    typescript_surface,
)
from tests.support.playing import play_out
from tests.support.processes import RedisProcess
from tests.support.wire import Table, Wire, talk

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
EXPORTS = [path for folder in FORMATS for path in sorted(folder.glob("*.tfm"))]


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_every_released_name_argument_command_flag_variable_and_migration_is_still_there():
    assert broken(SURFACE, surface()) == []


def test_no_released_call_needs_a_new_argument():
    assert newly_required(promised(SURFACE), set(surface())) == []


def test_a_new_argument_is_a_break_only_if_a_released_call_needs_it():
    released = {"f", "f(a) at 0"}
    now = released | {"f(b) at 1", "f(c) by name", "f(c) is optional", "g", "g(a) at 0"}
    assert newly_required(released, now) == ["f(b)"]


def test_every_released_typescript_name_and_member_is_still_there(project):
    now = set(typescript_surface(project))
    assert broken(TYPESCRIPT, now) == []
    assert now >= {
        "Client is a value",
        "Client.follow",
        'Code may be "UNAVAILABLE"',
        "FollowOptions.withPresence",
        "Offer.picks",
        "Table.@asyncIterator",
        "api.LobbyService.createMatch",
    }
    assert not now & {"Table is a value", "TablefoldError.stack"}


def test_the_surface_has_what_is_easily_missed_and_no_private_constructor():
    lines = set(surface())
    assert lines >= {
        "tablefold.engine.find_game(game_id) at 0",
        "tablefold.engine.Chance.from_seed(seed) at 0",
        "tablefold.client.TablefoldError.code",
        "tablefold.testing.CheckFailed.law",
        "tablefold.tabletop.Dice.roll(keep) by name",
        "tablefold watch --no-follow",
        "tablefold host replace-token",
        "tablefold serve --redis-url is $TABLEFOLD_REDIS_URL",
        "tablefold.client.Client.join_match(name) is optional",
    }
    assert not [line for line in lines if line.partition("(")[0] in NOT_CONSTRUCTED and "(" in line]
    assert lines >= NOT_CONSTRUCTED
    assert "tablefold.tabletop.Zone.lay_out" not in lines
    assert any(line.startswith("migration first_schema.py ") for line in lines)


def test_each_public_package_lists_its_names():
    for package in public_packages():
        assert package.__all__ and all(hasattr(package, name) for name in package.__all__)


def test_there_are_fixtures_of_every_format():
    assert [folder.name for folder in FORMATS] == [f"format-{n + 1}" for n in range(FORMAT_VERSION)]
    assert {path.stem for path in EXPORTS} == {game.id for game in installed_games()}


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_an_exported_match_opens_verifies_and_folds_to_its_recorded_views(path):
    log = read_archive(path.read_bytes())
    assert audit(log).passed
    for recorded in lines_of(path.with_suffix(".jsonl")):
        viewer = recorded.pop("viewer").get("seat", ALL)
        match = FoldedMatch.load(log[: recorded["cursor"]["seq"]])
        update = whole_update(match, viewer)
        now = as_json(update) | {"facts": as_json(update.event).get("facts", [])}
        assert as_recorded(now, recorded) == recorded


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
async def test_a_stored_data_set_opens_and_plays_on(folder, tmp_path, start_server):
    shutil.copy(folder / "redis.rdb", tmp_path / "dump.rdb")
    stored = lines_of(folder / "redis.jsonl")
    with RedisProcess(tmp_path, "--appendonly", "no") as redis:
        async with Wire(start_server(redis_url=redis.url).address) as wire:
            listed = await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest())
            assert [info.match_id for info in listed.matches] == [m["id"] for m in stored[::-1]]
            for each in stored:
                tokens = {int(seat): token for seat, token in each["tokens"].items()}
                table = Table(each["id"], each["host"], tokens, None)
                for seat, recorded in each["seats"].items():
                    now = await table_at(wire, table, tokens[int(seat)])
                    assert as_recorded(now, recorded) == recorded
                await play_on(wire, table)


async def play_on(wire, table):
    kept, status = await wire.head(table), (await wire.get(table)).match.status
    if status == match_pb2.MATCH_STATUS_LOBBY:
        await wire.join(table)
        await wire.order(table, remove=HostOrder.Remove(seat=1))
        await wire.order(table, remove=HostOrder.Remove(seat=2))
    elif status == match_pb2.MATCH_STATUS_PAUSED:
        assert (await wire.submit(table, 1, talk("À bientôt", request_id="talk"))).duplicate
        await wire.order(table, resume=HostOrder.Resume())
    assert (await play_out(wire, table)).outcome.standings
    assert audit(read_archive(await wire.export(table)), [kept]).passed
