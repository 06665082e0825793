"""How things stand, in words that the full screen and the line mode share."""

from collections.abc import Callable, Iterable
from math import ceil, inf

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.lobby_pb2 import GameInfo
from tablefold.api.v1.match_pb2 import MatchInfo, Prompt
from tablefold.cli.commands.play.seat import Moment
from tablefold.cli.terminal.drawing import names_of
from tablefold.engine import counted, listed
from tablefold.engine.rules.wording import plain

# A timer of the whole table is noise until it is near.
_NEAR_SECONDS = 60
_LONGEST_NAME = 12


def own_prompts(now: Moment) -> list[Prompt]:
    """Those that play is waiting for come first, and of those the one with least time."""
    mine = (prompt for prompt in now.update.prompts if prompt.seat == now.seat)
    return sorted(mine, key=lambda prompt: (prompt.optional, prompt.deadline_micros or inf))


def status(now: Moment, seconds_until: Callable[[int], float]) -> str:
    """Whose move it is, and how long they have."""
    if now.is_over:
        return f"{_placing(now)}{plain(now.match.outcome.text)}"
    if now.is_lobby:
        free = now.match.settings.players - len(now.match.players)
        return f"Waiting for {counted(free, 'more player') if free else 'the host to start'}."
    if now.is_paused:
        return "The host has paused the match."

    def clock(prompts: Iterable[Prompt]) -> str:
        deadline = min(
            (each.deadline_micros for each in prompts if each.deadline_micros), default=0
        )
        return f" ({_duration(seconds_until(deadline))})" if deadline else ""

    prompts, names, parts = now.update.prompts, names_of(now.match), []
    if any(player.resigned and player.seat == now.seat for player in now.match.players):
        may_have_forfeited = now.match.settings.out_of_time == match_pb2.OUT_OF_TIME_FORFEIT
        parts.append("You are out of play." if may_have_forfeited else "You have resigned.")
    if now.is_stood_in:
        parts.append("A bot is playing for you.")
    mine = own_prompts(now)[:1]
    for prompt in mine:
        lead = "You may" if prompt.optional else "Your move:"
        parts.append(f"{lead} {_kind(prompt)}{clock(mine)}.")
    others = [each for each in prompts if each.seat not in (0, now.seat) and not each.optional]
    if others and all(prompt.optional for prompt in mine):
        who = list(dict.fromkeys(names[prompt.seat] for prompt in others))
        subject = listed(who) if len(who) <= 3 else counted(len(who), "player")
        parts.append(f"Waiting for {subject}{clock(others)}.")
    for timer in prompts:
        left = seconds_until(timer.deadline_micros)
        if not timer.seat and timer.deadline_micros and left <= _NEAR_SECONDS:
            parts.append(f"{_kind(timer)[:1].upper()}{_kind(timer)[1:]}{clock([timer])}.")
    return " ".join(parts)


def clocks(now: Moment, seconds_until: Callable[[int], float]) -> str:
    """Each seat's bank, your own first, and who has a stand-in. ▸ marks a bank that runs."""
    banks, names, parts = {bank.seat: bank for bank in now.update.banks}, names_of(now.match), []
    for player in sorted(now.match.players, key=lambda player: player.seat != now.seat):
        name = "You" if player.seat == now.seat else names[player.seat][:_LONGEST_NAME]
        if player.stood_in:
            parts.append(f"{name}: bot stands in")
        elif (bank := banks.get(player.seat)) and not (player.resigned or player.bot):
            runs = bank.deadline_micros
            left = seconds_until(runs) if runs else bank.left_micros / 1e6
            parts.append(f"{'▸' if runs else ''}{name} {_duration(left)}")
    return "   ".join(parts)


def presence(now: Moment, present_seats: frozenset[int] | None) -> str:
    """Which of the other people are connected. The server's bots have no connection."""
    names = names_of(now.match)
    others = [
        each.seat
        for each in now.match.players
        if each.seat != now.seat and not (each.bot or each.resigned)
    ]
    if present_seats is None or now.is_over:
        return ""
    groups = {
        "Away": [names[seat] for seat in others if seat not in present_seats],
        "Connected": [names[seat] for seat in others if seat in present_seats],
    }
    return "   ".join(f"{state}: {', '.join(who)}" for state, who in groups.items() if who)


def _kind(prompt: Prompt) -> str:
    return plain(prompt.text) or plain(prompt.kind).replace("_", " ").lower()


def _duration(seconds: float) -> str:
    minutes, rest = divmod(ceil(seconds), 60)
    if minutes >= 48 * 60:
        return f"{minutes // (24 * 60)} d {minutes // 60 % 24} h"
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes}:{rest:02}" if minutes else f"{rest} s"


def _placing(now: Moment) -> str:
    standings, names = now.match.outcome.standings, names_of(now.match)
    first = [each.seat for each in standings if each.rank == 1]
    if now.seat in first:
        return "You win! " if len(first) == 1 else "You share first place. "
    verb = "wins" if len(first) == 1 else "share first place"
    return f"{listed(names[seat] for seat in first)} {verb}. " if first else ""


def seating(match: MatchInfo, own_seat: int) -> list[str]:
    names = names_of(match)
    return [
        f"Seat {seat}: {names.get(seat, '(free)')}{' (you)' if seat == own_seat else ''}"
        for seat in range(1, match.settings.players + 1)
    ]


def rules(game: GameInfo) -> list[str]:
    text = "\n\n".join(filter(None, dict.fromkeys([game.summary, game.rules, game.credit])))
    return [plain(line) for line in text.splitlines()]
