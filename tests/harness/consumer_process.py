"""Running consumer.py, killing it, and reading what it has counted."""

import asyncio
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from tests.support.processes import Process
from tests.support.wire import ADMIN_KEY


class Consumer(Process):
    def __init__(self, folder, name, addresses):
        self.name, self.kills = name, 0
        self._books = Path(folder) / f"{name}.sqlite"
        command = [sys.executable, Path(__file__).with_name("consumer.py"), self._books]
        super().__init__([*command, ADMIN_KEY, *addresses], self._books.with_suffix(".log"))

    def execute(self, statement):
        with closing(sqlite3.connect(self._books, timeout=60)) as books, books:
            return books.execute(statement).fetchall()

    async def keep_killing(self, rng, is_over):
        """One that has failed by itself is left for the checks to find."""
        while not is_over.is_set():
            await asyncio.sleep(rng.uniform(0.1, 3))
            if self.is_running:
                await asyncio.to_thread(self.kill)
                self.kills += 1
                await asyncio.to_thread(self.start)

    def _is_ready(self, printed):
        return b"Counting" in printed
