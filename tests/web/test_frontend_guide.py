"""Runs the examples of docs/writing-a-frontend.md, as the page gives them."""

import json
import re
import shlex

from tablefold.api.v1.move_pb2 import MoveResult
from tests.support.frontend_guide import DOCS, PAGE, aimed, example, run, run_script
from tests.support.tools import require


def test_grpcurl_plays_by_reflection_alone(web, tmp_path):
    require("grpcurl")
    require("jq")
    script = aimed(example("A match with grpcurl", "sh"), "127.0.0.1:50051", web.address)
    printed = run_script(script, tmp_path)

    assert "tablefold.api.v1.PlayService\n" in printed
    assert "message View {" in printed
    assert "\ntakeover\n" in printed
    assert '"text": "Declare war"' in printed
    assert printed.count('"accepted": {') == 3
    assert printed.count('"duplicate": true') == 1
    assert len(re.findall("Ann turns .* as the Trigger", printed)) == 1
    assert [card.keys() for card in json.loads(printed.splitlines()[-1])] == [{"rank", "suit"}] * 5
    watched = (tmp_path / "ann.json").read_text()
    assert re.search(r'takeover\.v1\.BattleOpened",[^}]*"trigger": \{', watched)
    assert '"jokers_per_deck": 0' in watched


async def test_the_frontend_with_no_libraries_plays_a_match(start_web, tmp_path):
    node = require("node")
    _, _, *flags = shlex.split(example("Writing a frontend", "sh"))
    assert flags[:2] == ["--web-port", "8080"]
    server = start_web(*flags[2:])
    code = example("A whole frontend, with no libraries", "js")
    (tmp_path / "play.mjs").write_text(aimed(code, "http://127.0.0.1:8080", server.url))
    printed = run([node, "play.mjs"], tmp_path)
    assert re.search("Ann (plays|offers|slaps)", printed)
    assert "closed" in printed.splitlines()[-1]


def test_the_contracts_are_written_out(tmp_path):
    run(shlex.split(example("Generating code", "sh")), tmp_path)
    assert (tmp_path / "contracts/tablefold/api/takeover/v1/takeover.proto").is_file()


def test_the_table_of_results_has_every_verdict():
    table = PAGE.split("| `MoveResult` |")[1].split("\n\n")[0]
    verdicts = MoveResult.DESCRIPTOR.oneofs_by_name["verdict"].fields
    assert re.findall(r"(?m)^\| `(\w+)`", table) == [verdict.name for verdict in verdicts]


def test_links_lead_somewhere():
    links = re.findall(r"\]\((\.\./[^)]+)\)", PAGE)
    assert links
    assert [link for link in links if not (DOCS / link).exists()] == []
