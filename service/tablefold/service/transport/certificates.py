"""Checks the TLS certificate at start, since gRPC would fail without saying why."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NoReturn

import grpc

from tablefold.service.settings import Settings, StartError

_HANDSHAKE_SECONDS = 30
_GOOD_KEYS = "Use RSA of 2048 bits or more, or ECDSA on the named curve P-256 or P-384"


def check_certificate(settings: Settings) -> None:
    certificate, key = settings.tls_cert, settings.tls_key
    if certificate is None or key is None:
        return

    def refuse(why: str) -> NoReturn:
        raise StartError(f"Can't use the certificate {certificate} and key {key}: {why}.")

    try:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key, lambda: refuse("the key needs a passphrase"))
    except ssl.SSLError as error:
        if error.reason in ("EE_KEY_TOO_SMALL", "CA_KEY_TOO_SMALL"):
            refuse(f"a key is too short. {_GOOD_KEYS}")
        refuse("they are not a matching PEM pair")
    except OSError as error:
        refuse(str(error.strerror))
    if not _grpc_shakes_hands(certificate, key):
        refuse(f"gRPC can't serve this kind of key. {_GOOD_KEYS}")


def credentials_of(certificate: Path, key: Path) -> grpc.ServerCredentials:
    return grpc.ssl_server_credentials([(key.read_bytes(), certificate.read_bytes())])


def _grpc_shakes_hands(certificate: Path, key: Path) -> bool:
    """gRPC accepts some keys that it can't sign with, so only a handshake tells."""
    client = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Whether to trust the certificate is for the real clients to say.
    client.check_hostname, client.verify_mode = False, ssl.CERT_NONE
    client.set_alpn_protocols(["h2"])
    trial = grpc.server(ThreadPoolExecutor(1), options=[("grpc.so_reuseport", 0)])
    try:
        port = trial.add_secure_port("127.0.0.1:0", credentials_of(certificate, key))
        trial.start()
        with socket.create_connection(("127.0.0.1", port), _HANDSHAKE_SECONDS) as plain:
            client.wrap_socket(plain).close()
    except (RuntimeError, OSError):
        return False
    finally:
        trial.stop(None)
    return True
