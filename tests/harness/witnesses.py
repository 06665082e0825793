"""Clients that play or watch a match, and remember all that they were told."""

from dataclasses import dataclass, field
from functools import partial

from tablefold.api.v1 import errors_pb2, match_pb2, play_pb2
from tablefold.client import AsyncClient, TablefoldError
from tests.harness.socket_subscription import SocketSubscription
from tests.support.login import token_of

PATIENCE_SECONDS = 120


def patient_client(addresses, call_seconds=3, **keys):
    return AsyncClient(
        addresses,
        connect_seconds=PATIENCE_SECONDS,
        reconnect_seconds=PATIENCE_SECONDS,
        call_seconds=call_seconds,
        **keys,
    )


def as_bytes(event):
    return event.SerializeToString(deterministic=True)


@dataclass
class Testimony:
    """What one witness was told. With no seat, it was a spectator."""

    seat: int = 0
    token: str = ""
    player_token: str = ""
    player_id: str = ""
    identity: int = match_pb2.IDENTITY_UNSPECIFIED
    over_socket: bool = False
    resumes: int = 0
    """How often its socket broke after an event."""
    events: list = field(default_factory=list)
    banks: list = field(default_factory=list)
    """For each event, the microseconds that each seat had left."""
    accepted: list = field(default_factory=list)
    """For each acknowledged action: its event's number and mark, its request id, and itself."""
    turned_down: dict = field(default_factory=dict)
    """By request id, the other actions' verdicts."""
    resent: set = field(default_factory=set)
    """The request ids of the moves that were not settled on their stream."""


class Witness:
    """It plays at random. With `socket_ports` it does so over a WebSocket, and not over gRPC."""

    def __init__(self, addresses, socket_ports, rng, verified_id=""):
        self.told = Testimony(over_socket=bool(socket_ports))
        if verified_id:
            self.told.player_id, self.told.identity = verified_id, match_pb2.IDENTITY_VERIFIED
            self.told.player_token = token_of(verified_id, exp=2**32)
        self.client = patient_client(addresses, player_token=self.told.player_token)
        self._socket_ports, self._rng = socket_ports, rng
        transport = self.client._transport
        transport.call = partial(self._call, transport.call)

    def _call(self, call, method, request, *rest, **options):
        """The client doesn't tell of its retries, but it makes them by `Submit`."""
        if isinstance(request, play_pb2.SubmitRequest):
            self._note_resend(request.move)
        return call(method, request, *rest, **options)

    def _note_resend(self, move):
        self.told.resent.add(move.request_id)

    async def sign_in_as_guest(self):
        guest, told = await self.client.players.sign_in_as_guest(), self.told
        told.player_token, told.player_id = guest.player_token, guest.player_id
        told.identity = match_pb2.IDENTITY_GUEST

    async def follow(self, match_id, resign_after_seq):
        told = self.told
        async with await self._subscribe(match_id) as subscription:
            async for update in subscription:
                told.events.append(as_bytes(update.event))
                told.banks.append([bank.left_micros for bank in update.banks])
                if update.legal_actions.actions and not subscription.backlog:
                    await self._answer(subscription, update, resign_after_seq)
        if told.over_socket:
            told.resumes = subscription.resumes

    async def _subscribe(self, match_id):
        told = self.told
        # Views are much of a server's work, and no check reads them.
        asked = {"after": match_pb2.Cursor(), "with_view": self._rng.random() < 0.2}
        if not told.over_socket:
            return await self.client.subscribe(match_id, told.token, **asked)
        request = play_pb2.Subscription(
            id=1, match_id=match_id, token=told.token, with_legal_actions=True, **asked
        )
        submit = partial(self.client.submit, match_id, told.token)
        return SocketSubscription(
            self._socket_ports, request, told.player_token, submit, self._note_resend
        )

    async def _answer(self, subscription, update, resign_after_seq):
        is_asked = any(prompt.seat == self.told.seat for prompt in update.prompts)
        try:
            if update.cursor.seq > resign_after_seq:
                await subscription.resign()
            # Now and then it interrupts, where the game allows that.
            elif is_asked or self._rng.random() < 0.1:
                choice = self._rng.choice(update.legal_actions.actions)
                result = await subscription.act(choice)
                if result.HasField("accepted"):
                    at, action = result.accepted, as_bytes(choice.action)
                    self.told.accepted.append((at.seq, at.mark, result.request_id, action))
                else:
                    self.told.turned_down[result.request_id] = result.SerializeToString()
        except TablefoldError as error:
            if error.reason != errors_pb2.ERROR_REASON_MATCH_CLOSED:
                raise
