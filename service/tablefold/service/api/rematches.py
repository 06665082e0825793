"""A rematch: a lobby with a seat for each of a finished match's players, and for nobody else.

Its id follows from the first match, so every server finds it, and nothing else need be stored.
"""

from collections.abc import Callable

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import players_pb2 as pb
from tablefold.api.v1.match_pb2 import MATCH_STATUS_LOBBY
from tablefold.engine import MatchError
from tablefold.engine.match import Match, Rematch
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.access import SignedIn
from tablefold.service.api.checks import check_joiner
from tablefold.service.api.creating import new_keyed
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.transaction import Transaction


async def answer_rematch(
    request: pb.RematchRequest,
    player: SignedIn | None,
    hub: Hub,
    site_secret: str,
    on_creating: Callable[[Match], None],
) -> pb.RematchResponse:
    if request.answer not in pb.RematchAnswer.values():
        raise invalid(f"answer must be to agree or to decline, not {request.answer}.")
    check_joiner("", request.entropy, hub.settings)
    hashed = access.hash_of(request.token, player)

    def find_seat(match: Match) -> tuple[Rematch, int, str]:
        seat, rematch = access.require_seat(match, hashed), match.rematch()
        if rematch.is_identified(seat) and match.seat_of(access.hash_of("", player)) != seat:
            raise MatchError(
                errors_pb2.ERROR_REASON_SIGN_IN_REQUIRED,
                f"Seat {seat}'s player was signed in, and must be to answer for it.",
            )
        return rematch, seat, match.charter.commitment.hex()

    rematch, old_seat, commitment = await hub.read(request.match_id, hashed, find_seat)
    match_id = access.derive_match_id(site_secret, f"rematch {commitment}")

    def work(transaction: Transaction, now: int) -> pb.RematchResponse:
        if transaction.found is None:
            if not request.answer:
                return pb.RematchResponse()
            created = Match.create_rematch(rematch, match_id, new_keyed(hub.settings), now)
            on_creating(created)
            transaction.found = created
        match = transaction.match
        if request.answer == pb.REMATCH_ANSWER_AGREE and not match.has_outcome:
            if not match.seat_of(hashed):
                transaction.allowances.charge(transaction.allowances.rates.joins, "joins", now)
            transaction.decide(0, match.join_rematch(rematch, old_seat, request.entropy), now)
        elif request.answer == pb.REMATCH_ANSWER_DECLINE and match.status == MATCH_STATUS_LOBBY:
            transaction.decide(0, rematch.declined(), now)
        return pb.RematchResponse(match=match.info(), seat=match.seat_of(hashed))

    return await hub.command(match_id, work)
