"""What there is to read at the table: the rules with the keys, the events, and the cards."""

from collections.abc import Sequence

from rich.text import Text

from tablefold.cli.commands.play import wording
from tablefold.cli.commands.play.extras import card_texts, fast_keys
from tablefold.cli.commands.play.seat import Seat
from tablefold.cli.terminal.widgets import Page, key_hints

_EVENTS_ON_A_PAGE = 500
_KEYS = {
    "1-9 0 a…": "pick that line",
    "↑ ↓ Enter": "pick any line",
    "/ #": "find a line by typing part of it, such as #12, or qs for Q♠",
    "Esc": "go back a step",
    "Shift-↑↓": "scroll a drawing that is too tall",
    "t": "talk to the table",
    "e": "read the events so far",
    "b": "come back, if a bot is playing for you",
    "Ctrl-R": "resign",
    "r": "offer or accept a rematch, once the match has ended",
    "x": "leave",
}


def rules_page(seat: Seat) -> Page:
    every = {**fast_keys(seat.game.game), **_KEYS}
    keys = (key_hints({f"{key:>9} ": does}) for key, does in every.items())
    title = f"{seat.game.title}, match {seat.match_id}"
    return Page(_titled(title, seat), [*wording.rules(seat.game), "", *keys])


def events_page(seat: Seat, lines: Sequence[Text]) -> Page:
    return Page(_titled("Events", seat), lines[-_EVENTS_ON_A_PAGE:], at_end=True)


def cards_page(seat: Seat) -> Page:
    cards = card_texts(seat.now.view)
    lines = (Text.assemble((name, "bold cyan"), text and f"\n{text}") for name, text in cards)
    return Page(_titled("The Supply", seat), lines)


def _titled(title: str, seat: Seat) -> str:
    return f"{title} (paused)" if seat.pause.is_ours and not seat.now.is_over else title
