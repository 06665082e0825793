"""The full screen's first list, with what is urgent at its top."""

from collections.abc import Sequence
from dataclasses import replace

from tablefold.api.v1.layout_pb2 import ELEMENT_STATE_ACTIVE
from tablefold.cli.commands.play.extras import fast_plays
from tablefold.cli.commands.play.menu import MORE, Entry, Offer, leaf, menu_by_type, menu_of
from tablefold.cli.commands.play.picking import menu_for
from tablefold.cli.commands.play.seat import Moment

RACE_KEY = "space"


class Offering:
    def __init__(self) -> None:
        # No action names its prompt, but a type that is legal when nobody asks is an optional move.
        self._optional_types: set[str] = set()

    def menu(self, now: Moment) -> Sequence[Entry]:
        if not now.asked:
            self._optional_types |= {each.legal.action.type_url for each in now.offers}
        offers = sorted(now.offers, key=lambda o: o.legal.action.type_url in self._optional_types)
        if fast := fast_plays(offers):
            if len(fast) == len(offers) and not any(each.legal.ranges for each in offers):
                return fast
            return [*fast, Entry(f"All moves {MORE}", "all", inner=menu_of(offers))]
        if now.layout:
            return _by_picks(offers, now)
        # Races stay open between turns, when a line for each would crowd out the events.
        has_races = sum(each.legal.contested for each in offers) > 1
        menu = menu_by_type(offers) if has_races else menu_of(offers)
        listed = {entry.meaning for entry in menu}
        # Only the first, as the game's order says which matters most to this seat.
        race = [leaf(each) for each in _live_races(now)[:1] if each.meaning not in listed]
        # A game's first answer is its most passive, and keeps its key.
        return [*menu[:1], *race, *menu[1:]]


def _by_picks(offers: Sequence[Offer], now: Moment) -> Sequence[Entry]:
    """A race has a key to itself, since a digit's meaning changes too fast to be trusted."""
    races = [each for each in offers if each.legal.contested]
    race = races[0] if len(races) == 1 else None
    menu = menu_for([each for each in offers if each is not race], now.layout)
    if race is not None:
        return [replace(leaf(race), meaning=race.legal.action.type_url, key=RACE_KEY), *menu]
    return menu[0].inner if len(menu) == 1 and menu[0].inner else menu


def _live_races(now: Moment) -> list[Offer]:
    """Contested actions that aim at where play is, such as a nuke that is about to hit."""
    active = {
        each.pick_as or each.id
        for each in now.elements.values()
        if ELEMENT_STATE_ACTIVE in each.states
    }
    return [
        each
        for each in now.offers
        if each.legal.contested and any(pick.element in active for pick in each.legal.picks)
    ]
