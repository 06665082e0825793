"""Playing without a full screen: numbered choices on stdout, and answers on stdin."""

import asyncio
import io
import sys
from collections.abc import Hashable, Sequence
from contextlib import suppress
from threading import Thread

from tablefold.cli.commands.play import wording
from tablefold.cli.commands.play.extras import card_texts
from tablefold.cli.commands.play.menu import Entry, Offer, descend, number_in, question_for
from tablefold.cli.commands.play.picking import menu_for
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.terminal.drawing import draw, names_of
from tablefold.cli.terminal.output import console, note, say
from tablefold.cli.terminal.room import Room

HELP = "Answer with a number, or with: back, table, rules, cards, say TEXT, resign, quit."
_LONGEST_LINE_BYTES = 1 << 16


class _Left(Exception):
    """The input ended, or said to quit."""


async def play_in_lines(seat: Seat) -> None:
    say(f"{seat.game.title}, match {seat.match_id}. {HELP}")
    await seat.pause.lift()
    dialogue = _Dialogue(seat)
    tasks = [
        asyncio.create_task(seat.follow(dialogue.on_change)),
        asyncio.create_task(dialogue.run()),
        asyncio.create_task(_tell_of_outages(seat)),
    ]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        with suppress(_Left):
            done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _tell_of_outages(seat: Seat) -> None:
    was_connected = True
    while True:
        await asyncio.sleep(0.25)
        if seat.is_connected != was_connected:
            was_connected = seat.is_connected
            note("Connected again." if was_connected else "Reconnecting…")


class _Dialogue:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._told = 0
        self._changed = asyncio.Event()
        self._path: list[Entry] = []
        self._asked = seat.now.asked
        self._listed: dict[int, Entry] = {}
        # Until it is answered, a list keeps its numbers, so a late answer can't hit another action.
        self._numbers: dict[Hashable, int] = {}
        self._is_waiting = False
        self._is_typed = bool(sys.stdin and sys.stdin.isatty())

    def on_change(self) -> None:
        seat = self._seat
        for event in seat.events[self._told :]:
            say(f"{event.seq:>4}  {event.text}")
        self._told = len(seat.events)
        if seat.now.is_lobby:
            say(wording.status(seat.now, seat.seconds_until))
        if seat.now.asked != self._asked:
            self._asked, self._path = seat.now.asked, []
        if self._is_waiting:
            self._list(even_if_unasked=bool(self._listed and self._is_typed))
        self._changed.set()

    async def run(self) -> None:
        seat, was_asked_for = self._seat, False
        while True:
            # A script's answers wait for their questions. A person may speak at any time.
            while not seat.now.is_over and (
                seat.is_behind or not seat.now.seat or not (self._is_typed or self._is_asked)
            ):
                self._changed.clear()
                await self._changed.wait()
            if seat.now.is_over:
                self._draw()
                return
            self._numbers, self._listed = {}, {}
            self._list(even_if_unasked=was_asked_for or bool(self._path))
            self._is_waiting = True
            line = await _read_line()
            self._is_waiting, was_asked_for = False, not line or line == "back"
            if problem := await self._obey(line):
                say(problem)

    @property
    def _is_asked(self) -> bool:
        return bool(self._seat.now.offers and wording.own_prompts(self._seat.now))

    def _list(self, *, even_if_unasked: bool) -> None:
        seat = self._seat
        offers = seat.now.offers if self._is_asked or even_if_unasked else ()
        self._path, entries = descend(menu_for(offers, seat.now.layout), self._path)
        numbers, before = self._numbers, self._listed
        self._listed = {numbers.setdefault(e.meaning, len(numbers) + 1): e for e in entries}
        if not entries or self._listed.keys() == before.keys():
            return
        if not self._path:
            self._draw()
        say(self._path[-1].label if self._path else wording.status(seat.now, seat.seconds_until))
        for number, entry in self._listed.items():
            say(f"  {number}) {entry.label}")
        say("Choose:")

    def _draw(self) -> None:
        now = self._seat.now
        if now.view is not None:
            table = draw(now.match.game, now.view, now.seat, names_of(now.match), now.layout)
            console.print(Room(table))
        if clocks := wording.clocks(now, self._seat.seconds_until):
            say(clocks)
        if now.is_stood_in and not now.is_over:
            say("To take over from the bot, make a move or answer: return")

    async def _obey(self, line: str) -> str:
        seat = self._seat
        word, _, rest = line.partition(" ")
        match word.lower():
            case "quit":
                raise _Left
            case "say" if rest:
                return await seat.talk(rest)
            case "resign":
                return await self._resign()
            case "return":
                return await seat.come_back()
            case "back":
                del self._path[-1:]
            case "table":
                if not self._is_asked:
                    self._draw()
                self._path = []
            case "rules":
                _say_all(wording.rules(seat.game))
            case "cards":
                cards = [f"{heading}. {text}" for heading, text in card_texts(seat.now.view)]
                _say_all(cards or ["This game has no cards with text."])
            case _ if line:
                return await self._choose(line)
        return ""

    async def _choose(self, line: str) -> str:
        entry = next((each for number, each in self._listed.items() if str(number) == line), None)
        if entry is None:
            if line in map(str, self._numbers.values()):
                return f"Choice {line} is gone, so nothing was sent."
            return f"'{line[:40]}' is not a choice. {HELP}"
        if entry.offer is None:
            self._path.append(entry)
            return ""
        self._path = []
        return await self._send(entry.offer)

    async def _send(self, offer: Offer) -> str:
        seen, numbers = self._seat.now, []
        for span in offer.legal.ranges:
            say(question_for(offer, span))
            try:
                numbers.append(number_in(await _read_line(), span))
            except ValueError as wanted:
                return f"{wanted} Nothing was sent."
        return await self._seat.act(offer.with_numbers(numbers), seen)

    async def _resign(self) -> str:
        say("Resign? Answer yes or no:")
        if (await _read_line()).lower() not in ("y", "yes"):
            return ""
        return await self._seat.resign()


def _say_all(lines: Sequence[str]) -> None:
    for line in lines:
        say(line)


async def _read_line() -> str:
    """From a thread that nothing waits for, as the match may end while it is reading."""
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def read() -> None:
        line = b""
        # Unbuffered, since Python can't exit while a thread holds the lock of stdin's buffer.
        with suppress(AttributeError, OSError, ValueError):
            stdin = io.FileIO(sys.stdin.fileno(), closefd=False)
            line = rest = stdin.readline(_LONGEST_LINE_BYTES)
            # The rest of a longer line is dropped, or it would be taken for the next answer.
            while len(rest) == _LONGEST_LINE_BYTES and not rest.endswith(b"\n"):
                rest = stdin.readline(_LONGEST_LINE_BYTES)
        with suppress(RuntimeError):
            loop.call_soon_threadsafe(lines.put_nowait, line)

    Thread(target=read, daemon=True).start()
    if not (line := await lines.get()):
        raise _Left
    return line.decode("utf-8-sig", "replace").strip()
