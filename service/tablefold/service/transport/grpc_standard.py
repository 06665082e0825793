"""gRPC's standard services, health and reflection, with streams that end when the server stops.

Their callers, such as a load balancer, keep a stream open for ever, and gRPC would wait for it.
"""

import asyncio
from collections.abc import Coroutine, Sequence
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc


class StandardServices:
    def __init__(self, server: grpc.aio.Server, service_names: Sequence[str]) -> None:
        self._service_names = service_names
        self._stopping = asyncio.Event()
        self._health: Any = _Health(self._stopping)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        names = [*service_names, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(  # type: ignore[no-untyped-call]
            _Reflection(names, self._stopping), server
        )

    async def set_health(self, *, is_serving: bool) -> None:
        response = health_pb2.HealthCheckResponse
        for name in ("", *self._service_names):
            await self._health.set(name, response.SERVING if is_serving else response.NOT_SERVING)

    def end_streams(self) -> None:
        self._stopping.set()


class _Health(health.aio.HealthServicer):
    def __init__(self, stopping: asyncio.Event) -> None:
        super().__init__()
        self._stopping = stopping

    async def Watch(self, request: Any, context: Any) -> None:
        await _until(self._stopping, super().Watch(request, context), context)


class _Reflection:
    def __init__(self, names: Sequence[str], stopping: asyncio.Event) -> None:
        self._servicer: Any = reflection.aio.ReflectionServicer(names)
        self._stopping = stopping

    async def ServerReflectionInfo(self, requests: Any, context: Any) -> None:
        async def answer() -> None:
            async for response in self._servicer.ServerReflectionInfo(requests, context):
                await context.write(response)

        await _until(self._stopping, answer(), context)


async def _until(stopping: asyncio.Event, stream: Coroutine[Any, Any, None], context: Any) -> None:
    # After a first write that was cancelled, gRPC would send these again, and fail to end the call.
    await context.send_initial_metadata(())
    serving, waiting = asyncio.create_task(stream), asyncio.create_task(stopping.wait())
    try:
        await asyncio.wait([serving, waiting], return_when=asyncio.FIRST_COMPLETED)
        if serving.done():
            serving.result()
            return
    finally:
        serving.cancel()
        waiting.cancel()
    await context.abort(grpc.StatusCode.UNAVAILABLE, "This server is stopping.")
