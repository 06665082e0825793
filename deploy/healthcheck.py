"""Exits 0 while the server on this machine says that it is serving."""

import os
import sys
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc


def main() -> int:
    address = f"127.0.0.1:{os.environ.get('TABLEFOLD_PORT', '50051')}"
    if certificate := os.environ.get("TABLEFOLD_TLS_CERT"):
        # The certificate is for the server's public name, which the check must then ask for.
        name = os.environ.get("TABLEFOLD_TLS_NAME", "localhost")
        trusted = grpc.ssl_channel_credentials(Path(certificate).read_bytes())
        channel = grpc.secure_channel(address, trusted, [("grpc.ssl_target_name_override", name)])
    else:
        channel = grpc.insecure_channel(address)
    health: Any = health_pb2_grpc.HealthStub(channel)
    try:
        answer = health.Check(health_pb2.HealthCheckRequest(), 3)
    except grpc.RpcError as error:
        print(error, file=sys.stderr)
        return 1
    return int(answer.status != health_pb2.HealthCheckResponse.SERVING)


if __name__ == "__main__":
    sys.exit(main())
