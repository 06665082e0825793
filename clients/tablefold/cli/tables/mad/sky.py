"""The nukes in flight: tracks that end at their targets, each beside a timetable of its hits."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from rich.text import Text

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.cli.tables.mad.countries import COUNTRY_WIDTH, country, ink_of
from tablefold.cli.tables.parts import fitted

_SPEED_CARDS = {pb.CARD_SPEED_1, pb.CARD_SPEED_2}
# The timetable has a column for each number of moves left.
_COLUMNS = (" now", "  1", "  2", "  3", "  4", "  5", " later")
_BESIDE_A_TRACK = 2 * COUNTRY_WIDTH + 1 + len("".join(_COLUMNS))
_NARROWEST_BLIP, _NUMBERED_BLIP, _WIDEST_BLIP = 3, 5, 8

Nukes = Sequence[pb.NukeView]


class Sky:
    def __init__(self, view: pb.View, viewer: int, width: int, rows: int) -> None:
        self._view, self._viewer, self._rows = view, viewer, rows
        # The scale and the rows go by the table's size, so that little shifts during a match.
        longest = max((blips for _, blips in view.config.routes.ListFields()), default=1)
        room, players = width - _BESIDE_A_TRACK, len(view.seats)
        self._blip_width = min(_WIDEST_BLIP, max(_NARROWEST_BLIP, room // longest))
        self._blips = min(longest, room // self._blip_width)
        routes = players * (players - 1)
        self._has_totals = players > 2 and rows >= routes + players
        plain_rows = routes + players * self._has_totals
        self._has_numbers = self._blip_width >= _NUMBERED_BLIP and rows >= plain_rows + routes
        self._height = min(rows, plain_rows + routes * self._has_numbers)

    def heading(self) -> Text:
        key = f"Nukes: {len(self._view.nukes)}  2► damage » fast ϟ EMP ★ Reagan "
        width = 2 * COUNTRY_WIDTH + 1 + self._blips * self._blip_width - len(" hits in")
        return Text(f"{key.ljust(width, '─')} hits in{''.join(_COLUMNS)}", "dim")

    def lines(self) -> list[Text]:
        """Those that are aimed at the viewer come first."""
        nukes = self._view.nukes
        targets = sorted({nuke.target for nuke in nukes}, key=lambda t: (t != self._viewer, t))
        tracks = {t: self._by_sender([n for n in nukes if n.target == t]) for t in targets}
        # Until they fit, the routes to one more country share a track.
        for target in reversed(targets):
            if sum(map(len, tracks.values())) > self._rows:
                tracks[target] = [[nuke for track in tracks[target] for nuke in track]]
        lines = [line for target in targets for line in self._towards(target, tracks[target])]
        return lines + [Text()] * (self._height - len(lines))

    def _by_sender(self, nukes: Nukes) -> list[Nukes]:
        senders = sorted({nuke.sender for nuke in nukes})
        return [[nuke for nuke in nukes if nuke.sender == sender] for sender in senders]

    def _towards(self, target: int, tracks: Sequence[Nukes]) -> Iterator[Text]:
        view, health = self._view, self._view.seats[target - 1].health
        totals = _damage_by_column([nuke for track in tracks for nuke in track])
        fatal = [so_far >= health for so_far in accumulate(totals)]
        for nukes in tracks:
            senders = {nuke.sender for nuke in nukes}
            origin = country(view, *senders) if len(senders) == 1 else Text("many  ", "dim")
            timetable = _timetable(_damage_by_column(nukes), fatal)
            yield Text.assemble(origin, " ", *self._track(nukes), country(view, target), timetable)
            if self._has_numbers:
                yield Text.assemble(" " * (COUNTRY_WIDTH + 1), *self._numbers(nukes))
        if self._has_totals:
            words = f"in all, {sum(totals)} against a health of {health}"
            width = 2 * COUNTRY_WIDTH + 1 + self._blips * self._blip_width
            total = Text.assemble((words.rjust(width), "dim"), _timetable(totals, fatal))
            total.stylize("underline")
            yield total

    def _on_blips(self, nukes: Nukes) -> Iterator[tuple[int, Nukes]]:
        """A route that is too long to draw has its far end gathered on the first blip."""
        farthest = self._blips - 1
        for blip in range(farthest, -1, -1):
            yield blip, [nuke for nuke in nukes if min(max(nuke.distance, 0), farthest) == blip]

    def _track(self, nukes: Nukes) -> Iterator[Text]:
        length = max(nuke.route for nuke in nukes)
        for blip, here in self._on_blips(nukes):
            empty = "…" if blip + 1 == self._blips < length else "·" if blip < length else ""
            yield fitted(self._salvo(here) if here else Text(empty, "dim"), self._blip_width)

    def _numbers(self, nukes: Nukes) -> Iterator[Text]:
        for _, here in self._on_blips(nukes):
            number = f"×{len(here)}" if len(here) > 1 else f"#{here[0].nuke}" if here else ""
            yield fitted(Text(number, "dim"), self._blip_width)

    def _salvo(self, nukes: Nukes) -> Text:
        """The nukes on one blip, with their damage added up."""
        senders = {nuke.sender for nuke in nukes}
        ink = ink_of(self._view, *senders) if len(senders) == 1 else "default"
        if any(nuke.aimed_at for nuke in nukes):
            tip = "×"
        elif all(nuke.jam for nuke in nukes):
            tip = "ϟ"
        else:
            tip = "»" if any(_SPEED_CARDS.intersection(nuke.cards) for nuke in nukes) else "►"
        style = f"bold {ink} reverse" if nukes[0].in_range else f"bold {ink}"
        return Text(f"{sum(nuke.damage for nuke in nukes)}{tip}", style)


def _damage_by_column(nukes: Nukes) -> list[int]:
    damages = [0] * len(_COLUMNS)
    for nuke in nukes:
        damages[min(nuke.moves_left, len(_COLUMNS) - 1)] += nuke.damage
    return damages


def _timetable(damages: Sequence[int], fatal: Sequence[bool]) -> Text:
    """It is red from the column by which the target will have fallen, if nothing is stopped."""
    timetable = Text()
    for column, damage, is_fatal in zip(_COLUMNS, damages, fatal, strict=True):
        style = "dim" if not damage else "bold red" if is_fatal else ""
        timetable.append(str(damage or "·").rjust(len(column)), style)
    return timetable
