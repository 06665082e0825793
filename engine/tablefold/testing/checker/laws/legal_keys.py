"""While a seat's `legal_key` stays the same, so must its legal actions, labels and picks."""

from tablefold.api.v1.match_pb2 import LegalActions
from tablefold.engine.present.position import LEGAL_ACTIONS_IN_AN_UPDATE, legal_key_of, legal_page
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.testing.checker.report import CheckFailed, Law, difference


class LegalKeys:
    """Keeps each seat's last key and page, as a server does."""

    def __init__(self) -> None:
        self._last: dict[int, tuple[object, LegalActions]] = {}

    def note(self, match: FoldedMatch) -> None:
        for seat in match.table.seats:
            if (key := legal_key_of(match, seat)) is None:
                continue
            page = legal_page(match, seat, 0, LEGAL_ACTIONS_IN_AN_UPDATE, picks=True)
            page.ClearField("next_page_token")
            last_key, last_page = self._last.get(seat, (None, page))
            if key == last_key and page != last_page:
                raise CheckFailed(
                    Law.LEGAL_KEY,
                    f"Seat {seat}'s legal actions have changed, but its legal_key is still"
                    f" {key!r:.200}. Is it a part of the state, and not a copy?\n"
                    f"{difference(last_page, page)}",
                )
            self._last[seat] = key, page
