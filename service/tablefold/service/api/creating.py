"""Turning a `CreateMatchRequest` into a match, once, however often it is sent."""

import hashlib
import json
import secrets
from contextlib import suppress
from functools import cached_property

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import CreateMatchRequest, CreateMatchResponse
from tablefold.api.v1.log_pb2 import MatchKeyed
from tablefold.engine import MatchError, OptionError, find_game
from tablefold.engine.log.codec import codec_of
from tablefold.engine.log.hashes import SECRET_BYTES, token_hash
from tablefold.engine.match import Match
from tablefold.engine.rules.prompts import to_micros
from tablefold.service import access
from tablefold.service.api import invitations
from tablefold.service.api.checks import MOST_ITEMS, check_packed, check_size
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.settings import Settings
from tablefold.service.statuses import log_fault


class Creation:
    def __init__(self, request: CreateMatchRequest, settings: Settings) -> None:
        _check_sizes(request, settings)
        self._request, self._settings = request, settings
        self._game = find_game(request.game)
        self._host_token = access.own_or_new_token(request.host_token, "host_token")
        self.match_id = access.derive_match_id(self._host_token, request.request_id)

    def run(self, transaction: Transaction, time_micros: int) -> CreateMatchResponse:
        if transaction.found is None:
            transaction.found = self._create(time_micros)
        match = transaction.match
        # The first release stored the hash of the request as it came.
        if not match.was_created_by([self._request_hash, _hash(self._request)]):
            raise MatchError(
                errors_pb2.ERROR_REASON_REQUEST_ID_REUSED,
                "This host token and request id have created another match. Change either.",
            )
        response = CreateMatchResponse(match=match.info(), host_token=self._host_token)
        if match.charter.settings.spectators == match_pb2.SPECTATORS_TOKEN:
            response.spectator_token = self._derived("spectator")
        bots = {player.seat for player in response.match.players if player.bot}
        response.invitations.extend(invitations.invitations(match, self._host_token, but_for=bots))
        return response

    def _create(self, time_micros: int) -> Match:
        request, game, settings = self._request, self._game, self._settings
        keyed = MatchKeyed(
            secret=secrets.token_bytes(SECRET_BYTES),
            seed=request.seed if request.HasField("seed") else None,
            host_token_hash=token_hash(self._host_token),
            lobby_micros=to_micros(settings.lobby_seconds),
            max_events=settings.max_events,
            grace_micros=to_micros(settings.grace_seconds),
            request_hash=self._request_hash,
        )
        if request.settings.spectators == match_pb2.SPECTATORS_TOKEN:
            keyed.spectator_token_hash = token_hash(self._derived("spectator"))
        if request.settings.invitation_only:
            for seat in range(min(request.settings.players or game.min_players, game.max_players)):
                code = invitations.first_code(self._host_token, self.match_id, seat + 1)
                keyed.invitation_hashes.append(token_hash(code))
        config = request.config if request.HasField("config") else None
        match = Match.create(game, self.match_id, request.settings, config, keyed, time_micros)
        players = match.charter.settings.players
        if len(request.bots) > players:
            raise OptionError(f"There are {len(request.bots)} bots for {players} seats.")
        for bot in sorted(request.bots, key=lambda bot: not bot.seat):
            decision = match.decide(0, match.bot_join(bot), time_micros)
            for fault in decision.faults:
                log_fault(fault, self.match_id)
            if isinstance(decision.verdict, MatchError):
                raise decision.verdict
        return match

    def _derived(self, purpose: str) -> str:
        return access.derive_token(self._host_token, self.match_id, purpose)

    @cached_property
    def _request_hash(self) -> bytes:
        """The same in whatever order a client or a protobuf runtime writes the maps."""
        request = CreateMatchRequest()
        request.CopyFrom(self._request)
        if request.HasField("config"):
            with suppress(MatchError):
                config = codec_of(self._game).config(request.config)
                request.config.Pack(config, deterministic=True)
        labels = sorted(request.settings.labels.items())
        if labels:
            request.settings.ClearField("labels")
        return _hash(request, json.dumps(labels).encode() if labels else b"")


def _hash(request: CreateMatchRequest, labels: bytes = b"") -> bytes:
    return hashlib.sha256(request.SerializeToString(deterministic=True) + labels).digest()[:16]


def _check_sizes(request: CreateMatchRequest, settings: Settings) -> None:
    check_size("bots", len(request.bots), MOST_ITEMS, "items")
    check_packed("The config", request.config, settings.max_config_bytes)
    labels = request.settings.labels
    check_size("The match", len(labels), settings.max_labels, "labels")
    for text in (*labels, *labels.values()):
        check_size("A label", len(text), settings.max_name_chars, "characters")
    for bot in request.bots:
        check_size("A bot's name", len(bot.name), settings.max_name_chars, "characters")
