"""The full-screen table."""

import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.text import Text
from textual import events
from textual.widget import Widget
from textual.widgets import Static

from tablefold.cli.commands.play import wording
from tablefold.cli.commands.play.choices import Choices
from tablefold.cli.commands.play.extras import card_texts, fast_keys, fast_plays
from tablefold.cli.commands.play.menu import MORE, Entry, Offer, number_in, question_for
from tablefold.cli.commands.play.picking import menu_for
from tablefold.cli.commands.play.rematch_offer import RematchOffer
from tablefold.cli.commands.play.seat import Moment, Seat
from tablefold.cli.terminal.drawing import draw, names_of
from tablefold.cli.terminal.widgets import Ask, Confirm, Frame, Line, Page, event_line, key_hints
from tablefold.engine.rules.wording import plain

NOTICE_SECONDS = 5
# For what may stop being true at the next event.
BRIEF_NOTICE_SECONDS = 1.5
_TICK_SECONDS = 0.25
_EVENTS_ON_A_PAGE = 500
_KEYS = {
    "1-9 0": "pick that line",
    "↑ ↓ Enter": "pick any line",
    "Esc": "go back a step",
    "t": "talk to the table",
    "e": "read the events so far",
    "b": "come back, if a bot is playing for you",
    "Ctrl-R": "resign",
    "r": "offer or accept a rematch, once the match has ended",
    "x": "leave",
}


class Table(Frame):
    def __init__(self, seat: Seat) -> None:
        super().__init__()
        self.seat = seat
        self.choices = Choices()
        self.on_screen = Moment()
        """What was last painted, which can be a little older than `seat.now`."""
        self.moves_in_flight = 0
        self._result = Static(id="result")
        self._clocks = Line(id="clocks")
        self._lines: list[Text] = []
        self._fast_keys = fast_keys(seat.game.game)
        self._presence = Line(id="presence")
        self._rematch = RematchOffer(seat)
        self._notice, self._notice_until = "", 0.0

    def panel(self) -> Iterable[Widget]:
        return self.choices, self._result

    def on_mount(self) -> None:
        self.title = f"tablefold play {plain(self.seat.game.game)}"
        self.choices.focus()
        self.mount(self._clocks, after=self.status)
        self.mount(self._presence, after=self._clocks)
        self.start(partial(self.seat.follow, self._show))
        self.set_interval(_TICK_SECONDS, self._show_bars)

    # What is shown

    def _show(self) -> None:
        now, news = self.seat.now, self.seat.events[len(self._lines) :]
        self._lines += (event_line(event, now.seat) for event in news)
        self.show_feed(self._lines)
        keys = {"c": "cards"} if any(card_texts(now.view)) else {}
        keys |= {"?": "rules", "t": "talk", "e": "events", "^R": "resign", "x": "leave"}
        self.show_title(self.seat.game.title, keys)
        if now.view is None:
            self.show_drawing(Group(*self._lobby(now)))
        else:
            self.show_drawing(
                draw(now.match.game, now.view, now.seat, names_of(now.match), now.layout)
            )
        is_own_doing = all(event.HasField("move") for event in news)
        self.choices.offer(self._menu(now), is_surprise=not is_own_doing)
        if now.is_over:
            if not self._result.display:
                self.start(self._rematch.watch)
            self._result.update(Text("\n").join(_standings(now)))
            self.choices.display, self._result.display = False, True
        self._show_bars()
        self.call_after_refresh(setattr, self, "on_screen", now)

    def _menu(self, now: Moment) -> Sequence[Entry]:
        menu, fast = menu_for(now.offers, now.layout), fast_plays(now.offers)
        if not fast:
            return menu
        if len(fast) == len(now.offers) and not any(each.legal.ranges for each in now.offers):
            return fast
        return [*fast, Entry(f"All moves {MORE}", "all", inner=menu)]

    def _lobby(self, now: Moment) -> Iterator[RenderableType]:
        yield Text.assemble("\nMatch ", (plain(self.seat.match_id), "bold cyan"))
        if now.is_lobby and self.seat.rematch_of:
            command = f"tablefold rematch {self.seat.rematch_of}{self.seat.server_flag}"
            yield Text.assemble("Others press r, or run: ", (plain(command), "bold"))
        elif now.is_lobby:
            code = " --invitation CODE" if now.match.settings.invitation_only else ""
            command = f"{plain(self.seat.command)} --name NAME{code}"
            yield Text.assemble("Others join with: ", (command, "bold"))
        yield Text("\n" + "\n".join(wording.seating(now.match, now.seat)) + "\n")

    def _show_bars(self) -> None:
        now, path = self.seat.now, self.choices.path
        status = wording.status(now, self.seat.seconds_until) if now.seat else "Sitting down…"
        is_lost = not self.seat.is_connected and not now.is_over
        if is_lost:
            status = "Reconnecting… The server does not answer, and your seat is kept."
        elif path:
            status += f"  ▸ {path[-1].label}"
        if not is_lost and len(self.choices.entries) > self.choices.size.height > 0:
            status += f"  ↓ {len(self.choices.entries)} choices"
        is_asked = bool(now.offers) and any(not each.optional for each in wording.own_prompts(now))
        presence = wording.presence(now, self.seat.present_seats)
        self._presence.display = bool(presence)
        self._presence.show(Text(presence))
        self.status.set_classes(
            "lost" if is_lost else "over" if now.is_over else "yours" if is_asked else ""
        )
        self.status.show(Text(status))
        clocks = wording.clocks(now, self.seat.seconds_until)
        self._clocks.display = bool(clocks)
        self._clocks.show(Text(clocks))
        self.hint.show(self._hint())

    def _hint(self) -> Text:
        choices, current = self.choices, self.choices.current
        if time.monotonic() < self._notice_until:
            return Text(plain(self._notice), "bold bright_red")
        if self.seat.now.is_over:
            return self._rematch.hint({"e": "read the events", "x": "leave"})
        if self.seat.now.is_stood_in:
            return key_hints({"b": "come back, and take over from the bot"})
        if current and Text(current.label).cell_len > choices.size.width - 5:
            return Text(current.label)
        if self._fast_keys and self.seat.now.view is not None and not choices.path:
            return key_hints(
                {"space": "slap", "d": "deploy", "j q k o": "capture", "f": "turn", "p": "treaty"}
            )
        hints = {"0-9": "pick", "↑↓": "move", "Enter": "pick this line"}
        return key_hints((hints if current else {}) | ({"Esc": "back"} if choices.path else {}))

    def _tell(self, notice: str, seconds: float = NOTICE_SECONDS) -> None:
        self._notice = notice
        self._notice_until = time.monotonic() + seconds if notice else 0
        self._show_bars()

    # What is pressed

    def on_key(self, event: events.Key) -> None:
        key = event.key.lower()
        if len(self.screen_stack) > 1:
            return
        if key in self._fast_keys and not self.seat.now.is_over:
            self._play_fast(key)
        elif key in self.choices.keys:
            self._pick(self.choices.keys.index(key), by_key=True)
        elif key in ("escape", "backspace", "left"):
            self.choices.back()
            self._tell("")
        elif key == "x" or (key == "q" and key not in self._fast_keys):
            self.start(self._leave)
        elif (key == "r" and self._rematch.is_open) or (key == "n" and self._rematch.is_offered):
            self.start(partial(self._answer_rematch, agrees=key == "r"))
        elif key == "question_mark":
            self._open_rules()
        elif key == "e":
            self.push_screen(Page("Events", self._lines[-_EVENTS_ON_A_PAGE:], at_end=True))
        elif key == "c" and (cards := list(card_texts(self.seat.now.view))):
            lines = (
                Text.assemble((name, "bold cyan"), text and f"\n{text}") for name, text in cards
            )
            self.push_screen(Page("The Supply", lines))
        elif key == "b" and self.seat.now.is_stood_in:
            self._send(self.seat.come_back)
        elif key == "t" and self.seat.now.seat:
            self.start(self._talk)
        elif key == "ctrl+r" and self.seat.now.seat and not self.seat.now.is_over:
            self.start(self._resign)

    def on_option_list_option_selected(self, event: Choices.OptionSelected) -> None:
        # The list may have changed since the message was posted.
        if self.choices.highlighted is not None:
            self._pick(self.choices.highlighted, by_key=False)

    def on_option_list_option_highlighted(self) -> None:
        self._show_bars()

    def _open_rules(self) -> None:
        keys = (
            key_hints({f"{key:>9} ": does}) for key, does in {**self._fast_keys, **_KEYS}.items()
        )
        title = f"{self.seat.game.title}, match {self.seat.match_id}"
        self.push_screen(Page(title, [*wording.rules(self.seat.game), "", *keys]))

    def _play_fast(self, key: str) -> None:
        seen = self.on_screen
        offer = next((each.offer for each in fast_plays(seen.offers) if each.key == key), None)
        if offer is None:
            self._tell(f"You can't {self._fast_keys[key]} now.", BRIEF_NOTICE_SECONDS)
        else:
            self._send(partial(self.seat.act, offer.action, seen))

    def _pick(self, index: int, *, by_key: bool) -> None:
        entry = self.choices.entries[index]
        if self.moves_in_flight or self.seat.is_behind:
            self._tell("Your last move is still on its way.", BRIEF_NOTICE_SECONDS)
        elif not self.choices.is_settled(index, by_key=by_key):
            self._tell("The choices have just changed, so nothing was sent. Look again.")
        elif entry.key:
            self._play_fast(entry.key)
        elif entry.offer is None:
            self.choices.enter(entry)
            self._tell("")
        else:
            # An action that was not on the screen yet can't be sent as an answer to it.
            is_shown = any(each.meaning == entry.meaning for each in self.on_screen.offers)
            seen = self.on_screen if is_shown and entry.offer.legal.contested else self.seat.now
            self._send(partial(self._complete, entry.offer, seen))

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
            self._tell(problem)

        self.moves_in_flight += 1
        self._tell("")
        self.start(send)

    async def _talk(self) -> None:
        if text := await self.push_screen_wait(Ask("Say to the table:")):
            self._tell(await self.seat.talk(text))

    async def _resign(self) -> None:
        was_lobby = self.seat.now.is_lobby
        question = "Give up your seat?" if was_lobby else "Resign, and rank last?"
        if not await self.push_screen_wait(Confirm(question)):
            return
        if not was_lobby:
            self._tell(await self.seat.resign())
        elif self.seat.now.is_lobby:
            await self.seat.give_up_seat()
            self.exit()
        else:
            self._tell("The match has started meanwhile, so you keep your seat.")

    async def _answer_rematch(self, *, agrees: bool) -> None:
        self._tell(await self._rematch.answer(agrees=agrees))
        if self.seat.rematch is not None:
            self.exit()

    async def _leave(self) -> None:
        after = "The match ends here." if self.seat.is_temporary else "Your seat is kept."
        if self.seat.now.is_over or await self.push_screen_wait(Confirm(f"Leave? {after}")):
            self.exit()


def _standings(now: Moment) -> Iterator[Text]:
    names = names_of(now.match)
    for each in sorted(now.match.outcome.standings, key=lambda each: (each.rank, each.seat)):
        name = Text(names[each.seat])
        name.truncate(19, overflow="ellipsis", pad=True)
        style = "bold cyan" if each.seat == now.seat else ""
        yield Text.assemble(f"{each.rank:>2}. ", name, f"{each.score:>14,}", style=style)
