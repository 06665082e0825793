"""The code in docs/search.md runs."""

import re
from pathlib import Path

from tablefold.bots import RandomBot
from tablefold.games.takeover import Takeover
from tablefold.search.headless import play
from tablefold.testing import check_bot

GUIDE = Path(__file__).parents[2] / "docs" / "search.md"


def test_the_guides_code_runs(capsys):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL):
        exec(code, names)
    assert capsys.readouterr().out.strip() == names["game"].outcome.text
    assert play(Takeover(), [names["OneLook"](), RandomBot()], 1).table.outcome.standings
    check_bot(Takeover(), names["OneLook"](), decisions=3)
