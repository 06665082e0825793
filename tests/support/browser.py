"""Headless Chromium, driven through browser.mjs."""

import json
import subprocess
from itertools import count
from pathlib import Path

from tests.support.tools import require


def chromium(folder):
    """`folder` is one from which Node finds Playwright."""
    program = require("chromium", "chromium-browser", "google-chrome")
    script = Path(__file__).with_suffix(".mjs").read_text()
    command, pipe = ["node", "--input-type=module", "-e", script, program], subprocess.PIPE
    return subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8")


class Tab:
    """Has the methods that browser.mjs offers."""

    _numbers = count()

    def __init__(self, browser):
        self._browser, self._number = browser, next(self._numbers)

    def __getattr__(self, method):
        def call(*arguments):
            print(json.dumps([self._number, method, *arguments]), file=self._browser.stdin)
            self._browser.stdin.flush()
            answer = json.loads(self._browser.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["value"]

        return call
