"""What the page sends to a server, at a small part of a browser's cost."""

import asyncio
import secrets

import msgspec
from msgspec import Raw, Struct, field

from tests.bench.lean_socket import TEXT_FRAME, LeanSocket
from tests.support.sockets import JSON

AS_THE_PAGE_FOLLOWS = {
    "id": 1,
    "after": {},
    "layout": "LAYOUT_MODE_CHANGES",
    "withLegalActions": True,
    "withPresence": True,
}


# Only these fields are decoded. The rest, such as the layout, is skipped.
class Cursor(Struct):
    seq: int = 0
    mark: str = ""


class Match(Struct):
    outcome: dict | None = None


class Update(Struct, rename="camel"):
    cursor: Cursor = field(default_factory=Cursor)
    match: Match | None = None
    legal_actions: Raw = Raw(b"{}")


class Delivery(Struct, rename="camel"):
    update: Update | None = None
    result: dict | None = None
    caught_up: bool = False
    error: dict | None = None


class Response(Struct):
    deliveries: list[Delivery] = []
    error: dict | None = None


class Offer(Struct):
    action: Raw
    contested: bool = False


class Offers(Struct):
    actions: list[Offer] = []


_decode_response = msgspec.json.Decoder(Response).decode
_decode_offers = msgspec.json.Decoder(Offers).decode


async def call(port, method, player_token="", **request):
    """A Connect call in JSON, on a connection of its own."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    body = msgspec.json.encode(request)
    head = (
        f"POST /tablefold.api.v1.{method} HTTP/1.0\r\ncontent-type: application/json\r\n"
        f"tablefold-player-token: {player_token}\r\ncontent-length: {len(body)}\r\n\r\n"
    )
    try:
        writer.write(head.encode() + body)
        answer = await reader.read()
    finally:
        writer.close()
    assert answer.startswith(b"HTTP/1.1 200"), answer
    return msgspec.json.decode(answer.partition(b"\r\n\r\n")[2])


class Seat(LeanSocket):
    """One player's socket, for one match. It sets `changed` at each message, and if it fails."""

    subprotocol = JSON

    def __init__(self, changed):
        super().__init__()
        self._changed = changed
        self.failure.add_done_callback(lambda _: changed.set())
        self.update, self.verdict = Update(), None
        self.is_caught_up = self.has_outcome = False

    def follow(self, match_id, token):
        self._request(subscribe=[AS_THE_PAGE_FOLLOWS | {"matchId": match_id, "token": token}])

    def move(self, **move):
        self.verdict, move["requestId"] = None, secrets.token_hex(16)
        self._request(moves=[{"subscriptionId": 1, "move": move}])

    def offers(self):
        return _decode_offers(self.update.legal_actions).actions

    def take(self, message):
        response = _decode_response(message)
        assert not response.error, response.error
        for delivery in response.deliveries:
            assert not (delivery.error or "error" in (delivery.result or ())), delivery
            if update := delivery.update:
                self.update = update
                self.has_outcome |= bool(update.match and update.match.outcome is not None)
            self.verdict = delivery.result or self.verdict
            self.is_caught_up |= delivery.caught_up
        self._changed.set()

    def _request(self, **request):
        self.send(TEXT_FRAME, msgspec.json.encode(request))
