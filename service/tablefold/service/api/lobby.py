"""LobbyService."""

import secrets

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1 import lobby_pb2 as pb
from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.match_pb2 import MatchSettings, Player
from tablefold.engine import MatchError, installed_games
from tablefold.engine.match import Match, hosts_order
from tablefold.engine.rules.errors import invalid
from tablefold.service import access
from tablefold.service.access import SignedIn
from tablefold.service.api import checks, forking
from tablefold.service.api.catalogue import game_info
from tablefold.service.api.creating import FreshDeal
from tablefold.service.api.finding import Search
from tablefold.service.api.gate import no_api_key
from tablefold.service.api.invitations import invitations
from tablefold.service.runtime import appends, deleting
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.jobs import Submission
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.scheduler import Steps
from tablefold.service.store.listings import Listings
from tablefold.service.summaries import hide_play


class LobbyService:
    def __init__(self, hub: Hub, listings: Listings) -> None:
        self._hub, self._listings = hub, listings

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

    async def create_match(
        self, request: pb.CreateMatchRequest, *, has_key: bool
    ) -> pb.CreateMatchResponse:
        _check_right_to(request.settings, has_key=has_key)
        creation = FreshDeal(request, self._hub.settings)
        return await self._hub.command(creation.match_id, creation.run)

    async def fork_match(
        self, request: pb.ForkMatchRequest, player: SignedIn | None, *, has_key: bool
    ) -> pb.ForkMatchResponse:
        _check_right_to(request.settings, has_key=has_key)
        if request.file and not has_key:
            raise no_api_key("A fork of a file")
        return await forking.fork_match(self._hub, request, player)

    async def join_match(
        self, request: pb.JoinMatchRequest, player: SignedIn | None
    ) -> pb.JoinMatchResponse:
        longest = self._hub.settings.max_name_chars
        checks.check_joiner(request.name, request.entropy, self._hub.settings)
        joiner = Player(seat=request.seat, name=request.name, player_id=request.player_id)
        if player is None:
            checks.check_size("player_id", len(request.player_id), longest, "characters")
        elif request.player_id not in ("", player.player_id):
            raise invalid("player_id is not that of the player who is signed in. Leave it out.")
        else:
            joiner.player_id, joiner.identity = player.player_id, player.identity
            joiner.name = player.name or request.name
        token = access.own_or_new_token(request.token, "token")
        join = Command.Join(
            player=joiner,
            entropy=request.entropy,
            invitation_hash=access.hash_of(request.invitation_code),
        )
        command, is_charged = Command(join=join, token_hash=access.hash_of(token)), False
        hashes = access.hash_of("", player), command.token_hash

        def work(transaction: Transaction, now: int) -> pb.JoinMatchResponse:
            nonlocal is_charged
            match, allowances = transaction.match, transaction.allowances
            # Only a join that takes a seat counts, so a stranger's failures keep nobody out.
            if not any(map(match.seat_of, hashes)):
                if not is_charged:
                    allowances.charge(allowances.rates.joins, "joins", now)
                    is_charged = True
                try:
                    transaction.decide(0, command, now)
                except MatchError:
                    allowances.refund(allowances.rates.joins, "joins")
                    is_charged = False
                    raise
            seat = match.seat_of(hashes[0]) or match.seat_of(hashes[1])
            # A player who comes back by their identity is given no second key to the seat.
            is_its_token = match.seat_of(command.token_hash) == seat
            return pb.JoinMatchResponse(
                match=match.info(), seat=seat, token=token if is_its_token else ""
            )

        return await self._hub.command(request.match_id, work)

    async def leave_match(
        self, request: pb.LeaveMatchRequest, player: SignedIn | None
    ) -> pb.LeaveMatchResponse:
        hashed = access.hash_of(request.token, player)
        leave = Submission(Command(leave=Command.Leave()))

        def work(transaction: Transaction, now: int) -> pb.LeaveMatchResponse:
            match = transaction.match
            if not match.role_of(hashed).is_out:
                seat = access.require_seat(match, hashed)
                if not match.has_outcome:
                    leave.decide(transaction, seat, now)
            return pb.LeaveMatchResponse()

        return await self._hub.command(request.match_id, work)

    async def get_match(
        self, request: pb.GetMatchRequest, player: SignedIn | None
    ) -> pb.GetMatchResponse:
        hashed = access.hash_of(request.token, player)

        def work(match: Match) -> pb.GetMatchResponse:
            caller = access.identify(match, hashed)
            response = pb.GetMatchResponse(match=match.info(), seat=caller.seat)
            if caller.may_watch:
                response.cursor.CopyFrom(match.cursor)
            else:
                hide_play(response.match)
            if caller.is_host and match.status == match_pb2.MATCH_STATUS_LOBBY:
                response.invitations.extend(invitations(match, request.token, but_for=match.seats))
            return response

        return await self._hub.read(request.match_id, hashed, work)

    async def list_matches(self, request: pb.ListMatchesRequest) -> pb.ListMatchesResponse:
        search = Search(request, self._hub, with_unlisted=False)
        self._charge("matches")
        return await search.page(self._listings)

    async def manage_match(self, request: pb.ManageMatchRequest) -> pb.ManageMatchResponse:
        command, seat_token = hosts_order(request.order), ""
        command.DiscardUnknownFields()
        order = command.order
        longest = self._hub.settings.max_name_chars
        checks.check_size("A bot's name", len(order.add_bot.name), longest, "characters")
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

        def work(match: Match) -> Match:
            access.require_host(match, hashed)
            access.require_closed(match, "deleted")
            return match

        try:
            match = await self._hub.read(request.match_id, hashed, work)
            await deleting.delete_closed(self._hub, match)
        except MatchError as error:
            if error.reason != errors_pb2.ERROR_REASON_LOG_DAMAGED:
                raise
            # It can never close, but its first event still says who its host is.
            match = Match.load(await self._hub.around.read_log(request.match_id, 0, 1))
            access.require_host(match, hashed)
            await deleting.delete(self._hub, appends.deletion_of(match))
        return pb.DeleteMatchResponse()

    def _charge(self, listed: str) -> None:
        """These calls have no token, so all their callers count as one."""
        self._hub.allowances.charge_now(self._hub.allowances.rates.reads, listed)


def _check_right_to(settings: MatchSettings, *, has_key: bool) -> None:
    # A site's ladders and leagues go by these.
    if not has_key and (settings.rated or settings.labels):
        raise no_api_key("A match that is rated, or has labels,")
