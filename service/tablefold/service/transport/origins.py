"""Which pages may use the web port, told by the `Origin` that a browser sends."""

import re
from ipaddress import ip_address

from tablefold.service.settings import Settings, StartError

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
# An address, or a name that browsers never look up. Nobody else can point one at this machine.
_FIXED_HOST = re.compile(rb"([0-9.]+|\[[0-9a-f:.]+\]|(.+\.)?localhost)(:[0-9]+)?")


class Origins:
    def __init__(self, settings: Settings) -> None:
        self._listed = {_origin(each) for each in settings.cors_origins.split(",") if each.strip()}
        self._is_private = settings.web_app and _is_loopback(settings.host)

    def lists(self, origin: bytes) -> bool:
        return not self._listed.isdisjoint((origin, b"*"))

    def admit(self, origin: bytes | None, host: bytes, *, is_tls: bool) -> bool:
        """Whether the caller is no page at all, a listed one, or one of the port's own."""
        host = host.lower()
        # HTTPS counts on a plain port too, since a proxy may have taken TLS off.
        if origin is None or self.lists(origin) or origin == b"https://" + host:
            return True
        # By DNS rebinding, any site can have its name lead here, but only over plain HTTP.
        may_be_rebound = self._is_private and not _FIXED_HOST.fullmatch(host)
        return origin == b"http://" + host and not is_tls and not may_be_rebound


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _origin(typed: str) -> bytes:
    """As a browser would send it."""
    origin = _DEFAULT_PORT.sub(r"\1\2", typed.strip().lower().removesuffix("/"))
    if not _ORIGIN.fullmatch(origin):
        raise StartError(
            f"--cors-origins takes * or origins like http://localhost:8000, not {typed.strip()!r}."
        )
    return origin.encode()
