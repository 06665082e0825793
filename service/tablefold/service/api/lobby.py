"""LobbyService."""

import re
import secrets

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1 import lobby_pb2 as pb
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.match_pb2 import MatchInfo, Player
from tablefold.engine import MatchError, find_game, installed_games
from tablefold.engine.log.hashes import token_hash
from tablefold.engine.present.position import match_info
from tablefold.engine.referee import lobby
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.table import LOBBY
from tablefold.service import access
from tablefold.service.api import checks, invitations
from tablefold.service.api.catalogue import game_info
from tablefold.service.api.creating import Creation
from tablefold.service.runtime import appends
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Sender
from tablefold.service.runtime.transaction import Turn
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

    async def list_games(self, request: pb.ListGamesRequest) -> pb.ListGamesResponse:
        games, start = installed_games(), checks.page_number(request.page_token)
        end = start + checks.page_size(request.page_size, 100, 100)
        response = pb.ListGamesResponse()
        for game in games[start:end]:
            if response.ByteSize() < checks.RESPONSE_BYTES:
                response.games.append(game_info(game, with_descriptors=request.with_descriptors))
        if (given := start + len(response.games)) < len(games):
            response.next_page_token = str(given)
        return response

    async def create_match(self, request: pb.CreateMatchRequest) -> pb.CreateMatchResponse:
        creation, now = Creation(request, self._hub.settings), self._hub.clock.now
        return await self._hub.call(
            creation.match_id, lambda turn: creation.run(turn, now()), writes=True
        )

    async def join_match(self, request: pb.JoinMatchRequest) -> pb.JoinMatchResponse:
        longest = self._hub.settings.max_name_chars
        checks.check_size("name", len(request.name), longest, "characters")
        checks.check_size("player_id", len(request.player_id), longest, "characters")
        checks.check_size("entropy", len(request.entropy), _MAX_ENTROPY_BYTES, "bytes")
        token = access.own_or_new_token(request.token, "token")
        join = Command.Join(
            player=Player(seat=request.seat, name=request.name, player_id=request.player_id),
            entropy=request.entropy,
        )
        command = Command(join=join, token_hash=token_hash(token))

        def work(turn: Turn) -> pb.JoinMatchResponse:
            match, now = turn.match, self._hub.clock.now()
            turn.run_timers(now)
            access.require_not_removed(match, command.token_hash)
            command.join.invitation_hash = invitations.stored_hash(match, request.invitation_code)
            before = match.seq
            seat = lobby.join(match, command, now)
            turn.publish_since(before, now)
            return pb.JoinMatchResponse(match=match_info(match), seat=seat, token=token)

        return await self._hub.call(request.match_id, work, writes=True)

    async def leave_match(self, request: pb.LeaveMatchRequest) -> pb.LeaveMatchResponse:
        hashed = access.hash_of(request.token)
        sender, now = Sender(Command(leave=Command.Leave()), hashed), self._hub.clock.now()

        def work(turn: Turn) -> pb.LeaveMatchResponse:
            table, before = turn.match.table, turn.match.seq
            has_left = hashed in table.departed and hashed not in table.tokens
            if not (has_left or access.was_removed_from_play(turn.match, hashed)):
                seat = access.require_seat(turn.match, hashed)
                if not table.seats[seat].resigned and table.outcome is None:
                    sender.execute(turn, seat, now)
                    turn.publish_since(before, now)
            return pb.LeaveMatchResponse()

        return await self._hub.call(request.match_id, work, writes=True)

    async def get_match(self, request: pb.GetMatchRequest) -> pb.GetMatchResponse:
        def work(turn: Turn) -> pb.GetMatchResponse:
            match = turn.match
            caller = access.identify(match, access.hash_of(request.token))
            response = pb.GetMatchResponse(match=match_info(match), seat=caller.seat)
            if caller.may_watch:
                response.cursor.CopyFrom(match.cursor)
            else:
                appends.hide_play(response.match)
            if caller.is_host and match.table.status == LOBBY:
                response.invitations.extend(
                    invitations.invitation(match, request.token, seat)
                    for seat in invitations.invited_seats(match)
                    if seat not in match.table.seats
                )
            return response

        return await self._hub.call(request.match_id, work)

    async def list_matches(self, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
        if request.game:
            find_game(request.game)
        if request.page_token and not _LISTING.fullmatch(request.page_token):
            raise checks.bad_page_token()
        if not self._hub.is_store_up:
            raise unavailable()
        size = checks.page_size(request.page_size, 100, 500)
        response, listing = pb.ListMatchesResponse(), request.page_token.encode()
        room = checks.RESPONSE_BYTES
        for _ in range(_SCANS_IN_A_PAGE):
            found = await self._listings.before(listing, max(size, 100) + 1)
            for older, info in found:
                if info is not None and _passes(info, request):
                    if len(response.matches) == size or room <= 0:
                        break
                    response.matches.append(info)
                    room -= info.ByteSize()
                listing = older
            else:
                if len(found) > max(size, 100):
                    continue
                return response
            break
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
            command.token_hash = token_hash(seat_token)
        sender, now = Sender(command, access.hash_of(request.token)), self._hub.clock.now()

        def work(turn: Turn) -> pb.ManageMatchResponse:
            match = turn.match
            access.require_host(match, sender.token_hash)
            before = match.seq
            sender.execute(turn, 0, now)
            turn.publish_since(before, now)
            return pb.ManageMatchResponse(match=match_info(match), seat_token=seat_token)

        return await self._hub.call(request.match_id, work, writes=True)

    async def delete_match(self, request: pb.DeleteMatchRequest) -> pb.DeleteMatchResponse:
        def work(turn: Turn) -> Deletion:
            access.require_host(turn.match, access.hash_of(request.token))
            access.require_closed(turn.match, "deleted")
            return appends.deletion_of(turn.match)

        try:
            deletion = await self._hub.call(request.match_id, work)
        except MatchError as error:
            if error.reason != errors_pb2.ERROR_REASON_LOG_DAMAGED:
                raise
            deletion = await self._deletion_of_damaged(request)
        if not await self._hub.delete(deletion):
            raise MatchError(
                errors_pb2.ERROR_REASON_WRONG_STATUS,
                "Nothing was deleted, as the match's log changed meanwhile. Look at it again.",
            )
        return pb.DeleteMatchResponse()

    async def _deletion_of_damaged(self, request: pb.DeleteMatchRequest) -> Deletion:
        """It can never close, but its first event still says who its host is."""
        [[first]] = [page async for page in self._hub.logs.read(request.match_id, 0, 1)]
        match = FoldedMatch.load([first])
        access.require_host(match, access.hash_of(request.token))
        return appends.deletion_of(match)


def _passes(info: MatchInfo, request: pb.ListMatchesRequest) -> bool:
    return (
        request.game in ("", info.game)
        and request.status in (0, info.status)
        and checks.has_labels(info, request.labels)
    )
