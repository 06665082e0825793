"""Who plays whom: the nearest in strength, within a gap that widens as they wait."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter

from tablefold.service.scheduler import Steps
from tablefold.service.store.tickets import Ticket

# In the unit of a rating's mean. Of two players 6 apart, the stronger wins about three in four.
FIRST_GAP, WIDER_EACH_SECOND = 3.0, 1.0

_BY_STRENGTH = attrgetter("strength", "since_micros", "player_hash")


def groups_of(tickets: Iterable[Ticket], now: int) -> Steps[list[list[Ticket]]]:
    """The tables that can be made now. One that is short of players is for bots to fill."""
    pools: dict[tuple[str, int], list[Ticket]] = defaultdict(list)
    for ticket in tickets:
        pools[ticket.game, ticket.seats].append(ticket)
    groups = []
    for pool in pools.values():
        free = sorted(pool, key=_BY_STRENGTH)
        for ticket in sorted(pool, key=attrgetter("since_micros", "player_hash")):
            yield None
            if group := _nearest(free, ticket):
                gap = FIRST_GAP + WIDER_EACH_SECOND * max(0, now - ticket.since_micros) / 1e6
                is_close = group[-1].strength - group[0].strength <= gap
                # Anyone is better than a bot.
                if len(group) == ticket.seats and (is_close or _is_due_bots(ticket, now)):
                    groups.append(group)
                    start = _place_of(free, group[0])
                    del free[start : start + len(group)]
        # Only fewer than a table can be left with one who is due bots.
        if any(_is_due_bots(ticket, now) for ticket in free):
            groups.append([ticket for ticket in free if ticket.bots_micros is not None])
    return groups


def _is_due_bots(ticket: Ticket, now: int) -> bool:
    return ticket.bots_micros is not None and ticket.bots_micros <= now


def _place_of(free: list[Ticket], ticket: Ticket) -> int:
    return bisect_left(free, _BY_STRENGTH(ticket), key=_BY_STRENGTH)


def _nearest(free: list[Ticket], ticket: Ticket) -> list[Ticket]:
    """The closest run of neighbours that has this ticket, or none if it has a table already."""
    place = _place_of(free, ticket)
    if place == len(free) or free[place] is not ticket:
        return []
    size = min(ticket.seats, len(free))
    starts = range(max(0, place - size + 1), min(place, len(free) - size) + 1)
    runs = (free[start : start + size] for start in starts)
    return min(runs, key=lambda run: run[-1].strength - run[0].strength)
