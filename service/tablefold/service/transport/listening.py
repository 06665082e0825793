"""Checks on ports, whose failures gRPC would report only as "failed to bind"."""

import errno
import socket

from tablefold.service.settings import StartError


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def bound_socket(host: str, port: int, flag: str) -> socket.socket:
    try:
        if ":" not in host:
            return socket.create_server((host, port))
        # On "::", gRPC takes IPv4 callers too, and so must the other ports.
        both = socket.has_dualstack_ipv6()
        return socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=both)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartError(
                f"Port {port} on {host} is in use. Stop what has it, or give another {flag}."
            ) from error
        raise StartError(f"Can't listen on {address_of(host, port)}: {error.strerror}.") from error


def require_free_port(host: str, port: int, flag: str) -> None:
    bound_socket(host, port, flag).close()
