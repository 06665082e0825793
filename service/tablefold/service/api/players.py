"""PlayerService."""

from collections.abc import AsyncGenerator

from tablefold.api.v1 import players_pb2 as pb
from tablefold.engine import find_game
from tablefold.engine.match import Match
from tablefold.service.access import SignedIn, require_player
from tablefold.service.api import checks, my_matches, queueing
from tablefold.service.api.gate import no_api_key
from tablefold.service.api.open_streams import OpenStreams
from tablefold.service.api.rematches import answer_rematch
from tablefold.service.players.identities import LONGEST_PLAYER_ID, Identities
from tablefold.service.players.queue import Queue
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.interests import Interests
from tablefold.service.store.listings import Listings
from tablefold.service.store.site_secret import SiteSecret

_MOST_RATINGS = 1 << 31


class PlayerService:
    def __init__(
        self,
        hub: Hub,
        streams: OpenStreams,
        *,
        identities: Identities,
        queue: Queue,
        listings: Listings,
        interests: Interests,
        secret: SiteSecret,
    ) -> None:
        self._hub, self._streams, self._identities, self._queue = hub, streams, identities, queue
        self._listings, self._interests, self._secret = listings, interests, secret
        self._rates, self._charge = hub.allowances.rates, hub.allowances.charge_now

    async def sign_in_as_guest(
        self, request: pb.SignInAsGuestRequest, player: SignedIn | None
    ) -> pb.SignInAsGuestResponse:
        self._charge(self._rates.guests)
        token, player_id = await self._identities.sign_guest(player)
        return pb.SignInAsGuestResponse(player_token=token, player_id=player_id)

    async def who_am_i(
        self, request: pb.WhoAmIRequest, player: SignedIn | None
    ) -> pb.WhoAmIResponse:
        identity, player_id, name, _ = require_player(player)
        return pb.WhoAmIResponse(player_id=player_id, identity=identity, name=name)

    async def list_my_matches(
        self, request: pb.ListMyMatchesRequest, player: SignedIn | None
    ) -> pb.ListMyMatchesResponse:
        player = require_player(player)
        self._charge(self._rates.lists, player.hashed)
        async with self._hub.history.turn_of(player.hashed):
            return await my_matches.page_of(request, player, self._hub, self._listings)

    def watch_my_matches(
        self, request: pb.WatchMyMatchesRequest, player: SignedIn | None
    ) -> AsyncGenerator[bytes]:
        player = require_player(player)
        self._charge(self._rates.lists, player.hashed)
        reader = my_matches.MyMatchesReader(player, self._hub, self._listings, self._interests)
        return self._streams.frames_of(reader)

    def queue(
        self, request: pb.QueueRequest, player: SignedIn | None, *, has_key: bool
    ) -> AsyncGenerator[bytes]:
        player = require_player(player)
        reader = queueing.TicketReader(request, player, self._hub, self._queue, has_key=has_key)
        self._charge(self._rates.tickets, player.hashed)
        return self._streams.frames_of(reader)

    async def leave_queue(
        self, request: pb.LeaveQueueRequest, player: SignedIn | None
    ) -> pb.LeaveQueueResponse:
        player = require_player(player)
        self._charge(self._rates.tickets, player.hashed)
        ticket_id = request.request_id and queueing.ticket_id(request.request_id)
        answer = await self._queue.withdraw(player.hashed, ticket_id)
        word = await queueing.last_word(self._hub, answer, player)
        match = word.match if word.HasField("match") else None
        return pb.LeaveQueueResponse(match=match, seat=word.seat)

    async def rematch(
        self, request: pb.RematchRequest, player: SignedIn | None, *, has_key: bool
    ) -> pb.RematchResponse:
        def on_creating(match: Match) -> None:
            if has_key:
                return
            # A site's ladders and leagues go by them.
            if match.charter.settings.labels:
                raise no_api_key("Offering a rematch of a match that has labels")
            self._charge(self._rates.creates, require_player(player).hashed)

        secret = await self._secret.get()
        return await answer_rematch(request, player, self._hub, secret, on_creating)

    async def list_ratings(self, request: pb.ListRatingsRequest) -> pb.ListRatingsResponse:
        checks.check_size("player_id", len(request.player_id), LONGEST_PLAYER_ID, "characters")
        game, start = find_game(request.game), checks.page_number(request.page_token)
        if start >= _MOST_RATINGS:
            raise checks.bad_page_token()
        size = checks.page_size(request.page_size, 100, 500)
        archive = self._hub.around.require_archive()
        self._charge(self._rates.reads, "ratings")
        async with self._hub.history.turn_of("matches"):
            found = await archive.leaderboard(game.id, request.player_id, start, size + 1)
        token = str(start + size) if len(found) > size else ""
        return pb.ListRatingsResponse(ratings=found[:size], next_page_token=token)
