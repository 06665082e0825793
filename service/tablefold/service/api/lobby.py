"""LobbyService."""

import re
import secrets

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1 import lobby_pb2 as pb
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.match_pb2 import MatchInfo, Player
from tablefold.engine import MatchError, find_game, installed_games
from tablefold.engine.match import Match
from tablefold.service import access
from tablefold.service.api import checks
from tablefold.service.api.catalogue import game_info
from tablefold.service.api.creating import Creation
from tablefold.service.api.invitations import invitations
from tablefold.service.rates import Allowances
from tablefold.service.runtime import appends
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Submission
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.scheduler import Steps
from tablefold.service.store.failures import unavailable
from tablefold.service.store.listings import Listings
from tablefold.service.store.logs import Deletion

_MAX_ENTROPY_BYTES = 64
_LISTING = re.compile("[0-9a-f]{16}:[a-z2-7]{16}")
# A filter that few matches pass ends its page early, so that no call scans the whole index.
_SCANS_IN_A_PAGE = 10


class LobbyService:
    def __init__(self, hub: Hub, listings: Listings) -> None:
        self._hub, self._listings = hub, listings
        self._allowances = Allowances(hub.around.rates)

    async def list_games(self, request: pb.ListGamesRequest) -> pb.ListGamesResponse:
        self._charge("games")
        games, start = installed_games(), checks.page_number(request.page_token)
        end = start + checks.page_size(request.page_size, 100, 100)
        response = pb.ListGamesResponse()

        def describe() -> Steps[None]:
            for game in games[start:end]:
                response.games.append(game_info(game, with_descriptors=request.with_descriptors))
                if response.ByteSize() >= checks.RESPONSE_BYTES:
                    return
                yield None

        async with self._hub.history.turn_of("games"):
            await self._hub.scheduler.run("games", describe())
        if (given := start + len(response.games)) < len(games):
            response.next_page_token = str(given)
        return response

    async def create_match(self, request: pb.CreateMatchRequest) -> pb.CreateMatchResponse:
        creation = Creation(request, self._hub.settings)
        return await self._hub.command(creation.match_id, creation.run)

    async def join_match(self, request: pb.JoinMatchRequest) -> pb.JoinMatchResponse:
        longest = self._hub.settings.max_name_chars
        checks.check_size("name", len(request.name), longest, "characters")
        checks.check_size("player_id", len(request.player_id), longest, "characters")
        checks.check_size("entropy", len(request.entropy), _MAX_ENTROPY_BYTES, "bytes")
        token = access.own_or_new_token(request.token, "token")
        join = Command.Join(
            player=Player(seat=request.seat, name=request.name, player_id=request.player_id),
            entropy=request.entropy,
            invitation_hash=access.hash_of(request.invitation_code),
        )
        command, is_charged = Command(join=join, token_hash=access.hash_of(token)), False

        def work(transaction: Transaction, now: int) -> pb.JoinMatchResponse:
            nonlocal is_charged
            match, allowances = transaction.match, transaction.allowances
            # Only a join that takes a seat counts, so a stranger's failures keep nobody out.
            if not match.seat_of(command.token_hash):
                if not is_charged:
                    allowances.charge(allowances.rates.joins, "joins", now)
                    is_charged = True
                try:
                    transaction.decide(0, command, now)
                except MatchError:
                    allowances.refund(allowances.rates.joins, "joins")
                    is_charged = False
                    raise
            seat = match.seat_of(command.token_hash)
            return pb.JoinMatchResponse(match=match.info(), seat=seat, token=token)

        return await self._hub.command(request.match_id, work)

    async def leave_match(self, request: pb.LeaveMatchRequest) -> pb.LeaveMatchResponse:
        hashed, leave = access.hash_of(request.token), Submission(Command(leave=Command.Leave()))

        def work(transaction: Transaction, now: int) -> pb.LeaveMatchResponse:
            match = transaction.match
            if not match.role_of(hashed).is_out:
                seat = access.require_seat(match, hashed)
                if not match.has_outcome:
                    leave.decide(transaction, seat, now)
            return pb.LeaveMatchResponse()

        return await self._hub.command(request.match_id, work)

    async def get_match(self, request: pb.GetMatchRequest) -> pb.GetMatchResponse:
        hashed = access.hash_of(request.token)

        def work(match: Match) -> pb.GetMatchResponse:
            caller = access.identify(match, hashed)
            response = pb.GetMatchResponse(match=match.info(), seat=caller.seat)
            if caller.may_watch:
                response.cursor.CopyFrom(match.cursor)
            else:
                appends.hide_play(response.match)
            if caller.is_host and match.status == match_pb2.MATCH_STATUS_LOBBY:
                response.invitations.extend(invitations(match, request.token, but_for=match.seats))
            return response

        return await self._hub.read(request.match_id, hashed, work)

    async def list_matches(self, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
        checks.check_filter(request.labels, self._hub.settings)
        if request.game:
            find_game(request.game)
        if request.page_token and not _LISTING.fullmatch(request.page_token):
            raise checks.bad_page_token()
        if not self._hub.is_store_up:
            raise unavailable()
        self._charge("matches")
        async with self._hub.history.turn_of("matches"):
            return await self._page_of_matches(request)

    async def _page_of_matches(self, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
        size = checks.page_size(request.page_size, 100, 500)
        response, listing = pb.ListMatchesResponse(), request.page_token.encode()
        room = checks.RESPONSE_BYTES

        def sift(found: list[tuple[bytes, bytes | None]]) -> Steps[bool]:
            """Gives whether the page is full."""
            nonlocal listing, room
            for older, summary in found:
                if summary and _passes(info := MatchInfo.FromString(summary), request):
                    if len(response.matches) == size or room <= 0:
                        return True
                    response.matches.append(info)
                    room -= len(summary)
                listing = older
                yield None
            return False

        for _ in range(_SCANS_IN_A_PAGE):
            found = await self._listings.before(listing, max(size, 100) + 1)
            if await self._hub.scheduler.run("matches", sift(found)):
                break
            if len(found) <= max(size, 100):
                return response
        response.next_page_token = listing.decode()
        return response

    async def manage_match(self, request: pb.ManageMatchRequest) -> pb.ManageMatchResponse:
        command, seat_token = Command(order=request.order), ""
        command.DiscardUnknownFields()
        order = command.order
        order.request_id = order.request_id or secrets.token_hex(16)
        if order.HasField("replace_token"):
            seat_token = access.derive_token(
                request.token, request.match_id, "seat", order.request_id
            )
            command.token_hash = access.hash_of(seat_token)
        hashed, submission = access.hash_of(request.token), Submission(command)

        def work(transaction: Transaction, now: int) -> pb.ManageMatchResponse:
            access.require_host(transaction.match, hashed)
            submission.decide(transaction, 0, now)
            return pb.ManageMatchResponse(match=transaction.match.info(), seat_token=seat_token)

        return await self._hub.command(request.match_id, work, is_urgent=True)

    async def delete_match(self, request: pb.DeleteMatchRequest) -> pb.DeleteMatchResponse:
        hashed = access.hash_of(request.token)

        def work(match: Match) -> Deletion:
            access.require_host(match, hashed)
            access.require_closed(match, "deleted")
            return appends.deletion_of(match)

        try:
            deletion = await self._hub.read(request.match_id, hashed, work)
        except MatchError as error:
            if error.reason != errors_pb2.ERROR_REASON_LOG_DAMAGED:
                raise
            # It can never close, but its first event still says who its host is.
            match = Match.load(await self._hub.around.logs.read(request.match_id, 0, 1))
            access.require_host(match, hashed)
            deletion = appends.deletion_of(match)
        if not await self._hub.delete(deletion):
            raise MatchError(
                errors_pb2.ERROR_REASON_WRONG_STATUS,
                "Nothing was deleted, as the match's log changed meanwhile. Look at it again.",
            )
        return pb.DeleteMatchResponse()

    def _charge(self, listed: str) -> None:
        """These calls have no token, so all their callers count as one."""
        self._allowances.charge(self._allowances.rates.reads, listed, self._hub.clock.now())


def _passes(info: MatchInfo, request: pb.ListMatchesRequest) -> bool:
    return (
        request.game in ("", info.game)
        and request.status in (0, info.status)
        and checks.has_labels(info, request.labels)
    )
