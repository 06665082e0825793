"""Every call of the contract, with what handles it. An adapter needs nothing more."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from inspect import signature
from typing import Any, NamedTuple

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from tablefold.api.v1 import admin_pb2, errors_pb2, lobby_pb2, play_pb2, players_pb2, replay_pb2
from tablefold.engine import MatchError
from tablefold.service.api.checks import longest_list
from tablefold.service.api.counting import refuse_if_crowded
from tablefold.service.api.gate import CREDENTIALS, Gate
from tablefold.service.scheduler import Scheduler
from tablefold.service.settings import Settings

SERVICES = {
    name: service
    for module in (admin_pb2, lobby_pb2, play_pb2, players_pb2, replay_pb2)
    for name, service in module.DESCRIPTOR.services_by_name.items()
}
LARGE_BYTES = 16 << 10


class Route(NamedTuple):
    method: MethodDescriptor
    request_type: type[Message]
    handler: Callable[..., Any]
    """Takes the request, or an async iterator of them. Gives an awaitable of the response, or for
    a server stream an async generator of serialized responses, which the adapter must close."""
    credentials: tuple[str, ...]
    gate: Gate
    settings: Settings
    scheduler: Scheduler

    async def authorize(self, headers: Mapping[str, str]) -> Callable[..., Any]:
        """Gives the handler for a caller with these headers."""
        return partial(
            self.handler, **await self.gate.admit(self.method, self.credentials, headers)
        )

    async def parse(self, data: bytes) -> Message:
        """A parse can't be sliced, so large requests take turns with others of about their size."""
        if len(data) <= LARGE_BYTES:
            return self._parse(data)
        owner = "large requests", len(data).bit_length()
        kind, longest = self.method.input_type, longest_list(self.settings)
        await self.scheduler.run(owner, refuse_if_crowded(kind, data, longest))
        return await self.scheduler.call(owner, lambda: self._parse(data))

    def _parse(self, data: bytes) -> Message:
        try:
            return self.request_type.FromString(data)
        except DecodeError:
            raise MatchError(
                errors_pb2.ERROR_REASON_MALFORMED_MESSAGE,
                f"Those bytes are not a {self.method.input_type.full_name}. Check your contracts.",
            ) from None


def routes(
    gate: Gate, settings: Settings, scheduler: Scheduler, *services: object
) -> Iterator[Route]:
    """Each service's class is named as in the contract, and its methods likewise, in snake case."""
    for service in services:
        for method in SERVICES[type(service).__name__].methods:
            handler = getattr(service, re.sub("(?<!^)(?=[A-Z])", "_", method.name).lower())
            wanted = tuple(each for each in CREDENTIALS if each in signature(handler).parameters)
            request_type = GetMessageClass(method.input_type)
            yield Route(method, request_type, handler, wanted, gate, settings, scheduler)
