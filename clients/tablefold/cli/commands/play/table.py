"""The full-screen table: what its keys do."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from textual import events
from textual.screen import Screen

from tablefold.cli.commands.play import pages
from tablefold.cli.commands.play.choices import Choices
from tablefold.cli.commands.play.display import Display
from tablefold.cli.commands.play.extras import card_texts, fast_plays
from tablefold.cli.commands.play.menu import Offer, number_in, question_for
from tablefold.cli.commands.play.seat import Moment, Seat
from tablefold.cli.terminal.widgets import Ask, Confirm

T = TypeVar("T")

# For what may stop being true at the next event.
BRIEF_NOTICE_SECONDS = 1.5


async def play_at_table(seat: Seat) -> None:
    await seat.pause.take_charge()
    try:
        await Table(seat).run_to_the_end()
    finally:
        if not seat.now.is_over:
            await seat.pause.leave()


class Table(Display):
    def __init__(self, seat: Seat) -> None:
        super().__init__(seat)
        self.moves_in_flight = 0

    def on_key(self, event: events.Key) -> None:
        if len(self.screen_stack) > 1:
            return
        key, now = event.key.lower(), self.seat.now
        if key == "enter" and self.awaits_enter:
            self.start(partial(self._set_pause, paused=False))
        elif self.choices.display and self._choose_by(key, event):
            pass
        elif key == "x" or (key == "q" and key not in self.fast_keys):
            self.start(self._leave)
        elif (key == "r" and self.rematch.is_open) or (key == "n" and self.rematch.is_offered):
            self.start(partial(self._answer_rematch, agrees=key == "r"))
        elif key == "question_mark":
            self.start(partial(self._away_at, pages.rules_page(self.seat)))
        elif key == "e":
            self.start(partial(self._away_at, pages.events_page(self.seat, self.lines)))
        elif key == "c" and any(card_texts(now.view)):
            self.start(partial(self._away_at, pages.cards_page(self.seat)))
        elif key == "b" and now.is_stood_in:
            self._send(self.seat.come_back)
        elif key == "t" and now.seat:
            self.start(self._talk)
        elif key == "ctrl+r" and now.seat and not now.is_over:
            self.start(self._resign)

    def _choose_by(self, key: str, event: events.Key) -> bool:
        """Whether the key was one for the choices."""
        choices, sought = self.choices, self.choices.sought
        if key in self.fast_keys and sought is None:
            self._play_fast(key)
            return True
        if key in choices.keys:
            self._pick(choices.keys.index(key), by_key=True)
            return True
        if sought is not None and event.is_printable:
            choices.find(f"{sought}{event.character}")
        elif sought and key == "backspace":
            choices.find(sought[:-1])
        elif event.character in ("/", "#") and choices.entries:
            choices.settling.clear()
            choices.find(event.character.strip("/"))
        elif key in ("escape", "backspace", "left"):
            choices.back()
        elif not choices.take_back(key):
            return False
        self.tell("")
        return True

    def on_option_list_option_selected(self, event: Choices.OptionSelected) -> None:
        # The list may have changed since the message was posted.
        if self.choices.highlighted is not None and self.choices.display:
            self._pick(self.choices.highlighted, by_key=False)

    def on_click(self, event: events.Click) -> None:
        """A click on a piece of a layout is one on its line."""
        elements = [entry.element for entry in self.choices.entries]
        if (element := event.style.meta.get("element")) in elements:
            self.choices.point_at(elements.index(element))

    def _play_fast(self, key: str) -> None:
        seen = self.on_screen
        offer = next((each.offer for each in fast_plays(seen.offers) if each.key == key), None)
        if offer is None:
            self.tell(f"You can't {self.fast_keys[key]} now.", BRIEF_NOTICE_SECONDS)
        else:
            self._send(partial(self.seat.act, offer.action, seen))

    def _pick(self, index: int, *, by_key: bool) -> None:
        entry = self.choices.entries[index]
        if self.moves_in_flight or self.seat.is_behind:
            self.tell("Your last move is still on its way.", BRIEF_NOTICE_SECONDS)
        elif not self.choices.is_settled(index, by_key=by_key):
            self.tell("The choices have just changed, so nothing was sent. Look again.")
        elif entry.key in self.fast_keys:
            self._play_fast(entry.key)
        elif entry.offer is None:
            self.choices.enter(entry)
            self.tell("")
        else:
            # An action that was not on the screen yet can't be sent as an answer to it.
            is_shown = any(each.meaning == entry.offer.meaning for each in self.on_screen.offers)
            seen = self.on_screen if is_shown and entry.offer.legal.contested else self.seat.now
            self._send(partial(self._complete, entry.offer, seen))

    async def _away_at(self, dialog: Screen[T]) -> T:
        """Bots wait while the player reads or writes."""
        pauses = self.is_ready and not self.seat.now.is_over
        if pauses:
            self.start(partial(self._set_pause, paused=True))
        answer = await self.push_screen_wait(dialog)
        # A yes is to leaving or to resigning, and the bots must not move in between.
        if pauses and answer is not True:
            self.start(partial(self._set_pause, paused=False))
        return answer

    async def _set_pause(self, *, paused: bool) -> None:
        if problem := await self.seat.pause.set(paused=paused):
            self.tell(problem)

    async def _complete(self, offer: Offer, seen: Moment) -> str:
        numbers = []
        for span in offer.legal.ranges:
            ask = Ask(question_for(offer, span), partial(number_in, span=span))
            if not (answer := await self.push_screen_wait(ask)):
                return ""
            numbers.append(number_in(answer, span))
        return await self.seat.act(offer.with_numbers(numbers), seen)

    def _send(self, move: Callable[[], Awaitable[str]]) -> None:
        async def send() -> None:
            try:
                problem = await move()
            finally:
                self.moves_in_flight -= 1
            self.choices.back(to_top=True)
            self.tell(problem)

        self.moves_in_flight += 1
        self.tell("")
        self.start(send)

    async def _talk(self) -> None:
        if text := await self._away_at(Ask("Say to the table:")):
            self.tell(await self.seat.talk(text))

    async def _resign(self) -> None:
        was_lobby = self.seat.now.is_lobby
        question = "Give up your seat?" if was_lobby else "Resign, and rank last?"
        if not await self._away_at(Confirm(question)):
            return
        if not was_lobby:
            self.tell(await self.seat.resign())
            await self._set_pause(paused=False)
        elif self.seat.now.is_lobby:
            await self.seat.give_up_seat()
            self.exit()
        else:
            self.tell("The match has started meanwhile, so you keep your seat.")

    async def _answer_rematch(self, *, agrees: bool) -> None:
        self.tell(await self.rematch.answer(agrees=agrees))
        if self.seat.rematch is not None:
            self.exit()

    async def _leave(self) -> None:
        kept = "The match waits for you." if self.seat.pause.is_ours else "Your seat is kept."
        after = "The match ends here." if self.seat.is_temporary else kept
        if self.seat.now.is_over or await self._away_at(Confirm(f"Leave? {after}")):
            self.exit()
