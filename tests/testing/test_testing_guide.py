import re
from pathlib import Path

from tablefold.testing.checker.report import Law

GUIDE = (Path(__file__).parents[2] / "docs" / "testing-a-game.md").read_text(encoding="utf-8")


def test_the_examples_pass():
    names = {}
    for example in re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL):
        exec(example, names)
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert len(tests) == 2
    for test in tests:
        test()


def test_every_law_is_explained():
    assert [law for law in Law if f"`{law}`" not in GUIDE] == []
