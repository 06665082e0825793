"""Checks on ports and certificates, whose failures gRPC would report only as "failed to bind"."""

import errno
import socket
import ssl

from tablefold.service.settings import Settings, StartError


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def bound_socket(host: str, port: int, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise StartError(
                f"Port {port} on {host} is in use. Stop what has it, or give another {flag}."
            ) from error
        raise StartError(f"Can't listen on {address_of(host, port)}: {error.strerror}.") from error


def require_free_port(host: str, port: int, flag: str) -> None:
    bound_socket(host, port, flag).close()


def check_certificate(settings: Settings) -> None:
    if settings.tls_cert is None:
        return
    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        why = (
            "they are not a matching PEM pair"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise StartError(
            f"Can't use the certificate {settings.tls_cert} and key {settings.tls_key}: {why}."
        ) from error
