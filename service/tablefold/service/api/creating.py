"""Turning a request into a match, once, however often it is sent."""

import hashlib
import json
import secrets
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from typing import TypeVar

from google.protobuf.message import Message

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import (
    CreateMatchRequest,
    CreateMatchResponse,
    ForkMatchRequest,
    ForkMatchResponse,
)
from tablefold.api.v1.log_pb2 import MatchKeyed
from tablefold.api.v1.match_pb2 import BotSeat, MatchSettings
from tablefold.engine import AnyGame, MatchError, OptionError, find_game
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

Response = TypeVar("Response", CreateMatchResponse, ForkMatchResponse)


def new_keyed(settings: Settings, seed: int | None = None) -> MatchKeyed:
    """A new match's secret, and the limits of this server's that it keeps."""
    return MatchKeyed(
        secret=secrets.token_bytes(SECRET_BYTES),
        seed=seed,
        lobby_micros=to_micros(settings.lobby_seconds),
        max_events=settings.max_events,
        grace_micros=to_micros(settings.grace_seconds),
    )


class Creation:
    """What any request for a new match comes to: its id, its keys and its answer."""

    def __init__(self, request: CreateMatchRequest | ForkMatchRequest, settings: Settings) -> None:
        _check_sizes(request, settings)
        self._settings = settings
        self._seed = request.seed if request.HasField("seed") else None
        self._host_token = access.own_or_new_token(request.host_token, "host_token")
        self.match_id = access.derive_match_id(self._host_token, request.request_id)

    def keyed(self, asked: MatchSettings, game: AnyGame, request_hash: bytes) -> MatchKeyed:
        keyed = new_keyed(self._settings, self._seed)
        keyed.host_token_hash, keyed.request_hash = token_hash(self._host_token), request_hash
        if asked.spectators == match_pb2.SPECTATORS_TOKEN:
            keyed.spectator_token_hash = token_hash(self._derived("spectator"))
        if asked.invitation_only:
            for seat in range(min(asked.players or game.min_players, game.max_players)):
                code = invitations.first_code(self._host_token, self.match_id, seat + 1)
                keyed.invitation_hashes.append(token_hash(code))
        return keyed

    def seat_bots(self, match: Match, bots: Sequence[BotSeat], time_micros: int) -> None:
        players = match.charter.settings.players
        if len(bots) > players:
            raise OptionError(f"There are {len(bots)} bots for {players} seats.")
        for bot in sorted(bots, key=lambda bot: not bot.seat):
            decision = match.decide(0, match.bot_join(bot), time_micros)
            for fault in decision.faults:
                log_fault(fault, self.match_id)
            if isinstance(decision.verdict, MatchError):
                raise decision.verdict

    def answer(self, response: Response, match: Match, *request_hashes: bytes) -> Response:
        """Fills in the response, if the match is the one that this request made."""
        if not match.was_created_by(request_hashes):
            raise MatchError(
                errors_pb2.ERROR_REASON_REQUEST_ID_REUSED,
                "This host token and request id have created another match. Change either.",
            )
        response.match.CopyFrom(match.info())
        response.host_token = self._host_token
        if match.charter.settings.spectators == match_pb2.SPECTATORS_TOKEN:
            response.spectator_token = self._derived("spectator")
        bots = {player.seat for player in response.match.players if player.bot}
        response.invitations.extend(invitations.invitations(match, self._host_token, but_for=bots))
        return response

    def _derived(self, purpose: str) -> str:
        return access.derive_token(self._host_token, self.match_id, purpose)


class FreshDeal(Creation):
    def __init__(self, request: CreateMatchRequest, settings: Settings) -> None:
        check_packed("The config", request.config, settings.max_config_bytes)
        super().__init__(request, settings)
        self._request, self._game = request, find_game(request.game)

    def run(self, transaction: Transaction, now: int) -> CreateMatchResponse:
        request, game = self._request, self._game
        request_hash = hash_of_request(_with_canonical_config(request, game))
        if transaction.found is None:
            keyed = self.keyed(request.settings, game, request_hash)
            config = request.config if request.HasField("config") else None
            match = Match.create(game, self.match_id, request.settings, config, keyed, now)
            self.seat_bots(match, request.bots, now)
            transaction.found = match
        # The first release stored the hash of the request as it came.
        return self.answer(CreateMatchResponse(), transaction.match, request_hash, _hash(request))


def _with_canonical_config(request: CreateMatchRequest, game: AnyGame) -> CreateMatchRequest:
    request = copy(request)
    if request.HasField("config"):
        with suppress(MatchError):
            request.config.Pack(codec_of(game).config(request.config), deterministic=True)
    return request


def hash_of_request(request: CreateMatchRequest | ForkMatchRequest) -> bytes:
    """The same in whatever order a client or a protobuf runtime writes the labels."""
    if not (labels := sorted(request.settings.labels.items())):
        return _hash(request)
    request = copy(request)
    request.settings.ClearField("labels")
    return _hash(request, json.dumps(labels).encode())


def _hash(request: Message, labels: bytes = b"") -> bytes:
    return hashlib.sha256(request.SerializeToString(deterministic=True) + labels).digest()[:16]


def _check_sizes(request: CreateMatchRequest | ForkMatchRequest, settings: Settings) -> None:
    check_size("bots", len(request.bots), MOST_ITEMS, "items")
    labels = request.settings.labels
    check_size("The match", len(labels), settings.max_labels, "labels")
    for text in (*labels, *labels.values()):
        check_size("A label", len(text), settings.max_name_chars, "characters")
    for bot in request.bots:
        check_size("A bot's name", len(bot.name), settings.max_name_chars, "characters")
