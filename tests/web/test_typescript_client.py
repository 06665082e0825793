"""The packed TypeScript client, installed in another project and run against real servers."""

import re

from tests.support.frontend_guide import aimed, run
from tests.support.typescript import CLIENT


def test_the_readmes_example_compiles_strictly_and_plays_a_match(project, site):
    (code,) = re.findall(r"(?ms)^```ts\n(.*?)^```$", (CLIENT / "README.md").read_text())
    (project / "readme.ts").write_text(aimed(code, "http://127.0.0.1:8080", site.url))
    tsc = CLIENT / "node_modules/.bin/tsc"
    run([tsc, "--strict", "--module", "nodenext", "--target", "es2022", "readme.ts"], project)
    printed = run(["node", "--experimental-websocket", "--no-warnings", "readme.js"], project)
    assert re.search("Ann (plays|offers|slaps)", printed)
    assert "closed" in printed.splitlines()[-1]


def test_it_installs_nothing_else_and_knows_no_game(project):
    assert [each.name for each in project.glob("node_modules/[!.]*")] == ["tablefold"]
    built = [each.read_text() for each in project.glob("node_modules/tablefold/dist/**/*.[jt]s")]
    assert set(re.findall(r"tablefold\.api\.(\w+)", "".join(built))) == {"v1"}
