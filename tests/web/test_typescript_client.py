"""The packed TypeScript client, installed in another project and run against real servers."""

import asyncio
import re
import shutil
from pathlib import Path
from tempfile import mkdtemp

import pytest

from tests.support.frontend_guide import PAGE, aimed, run, run_script
from tests.support.login import token_of
from tests.support.processes import free_port
from tests.support.typescript import CLIENT
from tests.support.wire import ADMIN_KEY


@pytest.fixture
def passes(project):
    """Runs one file of Node tests from the folder `typescript`, inside the project."""

    def passes(name, **variables):
        folder = mkdtemp(dir=project)
        shutil.copytree(Path(__file__).with_name("typescript"), folder, dirs_exist_ok=True)
        printed = run(["node", "--test-reporter=tap", name], folder, **variables)
        assert re.search(r"(?m)^# pass [1-9]", printed), printed

    return passes


def test_every_game_is_played_to_its_end_by_picks(passes, site):
    passes("every-game.mjs", SITE=site.url)


def test_calls(passes, site):
    passes("calls.mjs", SITE=site.url, ADMIN_KEY=ADMIN_KEY)


def test_tables(passes, site, start_web):
    passes("tables.mjs", SITE=site.url, LIMITED=start_web("--max-actions-per-second", "10").url)


async def test_pages_of_legal_actions(passes, start_clocked, monkeypatch):
    monkeypatch.setattr("tablefold.engine.present.position.LEGAL_ACTIONS_IN_AN_UPDATE", 2)
    await start_clocked(web_port=(port := free_port()))
    await asyncio.to_thread(passes, "pages.mjs", SITE=f"http://127.0.0.1:{port}")


def test_signing_in(passes, site):
    passes("sign-in.mjs", SITE=site.url, ANN=token_of("ann"), EXPIRED=token_of("ann", exp=1))


def test_the_picker(passes):
    passes("picker.mjs")


def test_failing_over(passes, start_web):
    first, other = start_web(), start_web()
    passes("failover.mjs", SITE=first.url, SITE_PID=str(first.pid), OTHER=other.url)


def test_connects_own_client_agrees_with_the_web_port(passes, site, tmp_path):
    contracts = tmp_path / "contracts.binpb"
    run([CLIENT / "node_modules/.bin/buf", "build", "-o", contracts], CLIENT.parents[1] / "proto")
    passes("connect-web.mjs", SITE=site.url, CONTRACTS=str(contracts))


def test_the_readmes_example_compiles_strictly_and_plays_a_match(project, site):
    (code,) = re.findall(r"(?ms)^```ts\n(.*?)^```$", (CLIENT / "README.md").read_text())
    (project / "readme.ts").write_text(aimed(code, "http://127.0.0.1:8080", site.url))
    tsc = CLIENT / "node_modules/.bin/tsc"
    run([tsc, "--strict", "--module", "nodenext", "--target", "es2022", "readme.ts"], project)
    printed = run(["node", "--experimental-websocket", "--no-warnings", "readme.js"], project)
    assert re.search("Ann (plays|offers|slaps)", printed)
    assert "closed" in printed.splitlines()[-1]


def test_the_docs_scripts_pass_the_linter(project, tmp_path):
    docs = PAGE + (CLIENT / "README.md").read_text()
    scripts = re.findall(r"(?ms)^(?:```([jt]s)|<script .*?>)\n(.*?)^(?:```|</script>)$", docs)
    for number, (language, script) in enumerate(scripts):
        (tmp_path / f"{number}.m{language or 'js'}").write_text(script)
    assert len(scripts) == 4
    lint = '"$BIOME" lint --error-on-warnings --skip=style/noNonNullAssertion 2>&1'
    run_script(lint, tmp_path, BIOME=str(CLIENT / "node_modules/.bin/biome"))


def test_it_installs_nothing_else_and_knows_no_game(project):
    assert [each.name for each in project.glob("node_modules/[!.]*")] == ["tablefold"]
    built = [each.read_text() for each in project.glob("node_modules/tablefold/dist/**/*.[jt]s")]
    assert set(re.findall(r"tablefold\.api\.(\w+)", "".join(built))) == {"v1"}
