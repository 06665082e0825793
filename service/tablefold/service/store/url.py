"""Reading `--redis-url`. No message here quotes a part of it that could be a password."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from redis.asyncio.connection import parse_url

from tablefold.service.settings import StartError

_SCHEMES = ("redis", "rediss", "unix", "redis+sentinel", "rediss+sentinel")
_SENTINEL_PORT = 26379
_MAY_HOLD_AN_AT_SIGN = re.compile(r"(sentinel_)?(username|password)|client_name|ssl_\w+")


@dataclass(frozen=True)
class RedisUrl:
    shown: str
    """Without its credentials and options, for messages."""
    options: dict[str, Any] = field(repr=False)
    """For redis-py."""
    sentinels: list[tuple[str, int]] = field(default_factory=list)
    primary_name: str = ""
    """The name by which the Sentinels know it."""


def malformed() -> StartError:
    return StartError(
        "Can't read --redis-url: check its host, port and options. In a password, write / as %2F,"
        " # as %23, ? as %3F, & as %26, @ as %40, [ as %5B, ] as %5D and % as %25."
    )


def read_url(url: str) -> RedisUrl:
    if url.partition("://")[0].lower() not in _SCHEMES:
        raise StartError(f"--redis-url must start with one of {'://, '.join(_SCHEMES)}://.")
    try:
        return _read(url)
    except ValueError:
        raise malformed() from None


def _read(url: str) -> RedisUrl:
    parts = urlsplit(url)
    if _has_a_split_password(parts):
        raise ValueError
    credentials, at, hosts = parts.netloc.rpartition("@")
    place = parts.netloc + parts.path
    shown = f"{parts.scheme}://" + (f"***@{place.rpartition('@')[2]}" if at else place)
    scheme, has_sentinels, _ = parts.scheme.partition("+")
    if not has_sentinels:
        return RedisUrl(shown, dict(parse_url(url)))
    name, _, database = parts.path.removeprefix("/").partition("/")
    addresses = [urlsplit(f"//{host}") for host in hosts.split(",")]
    sentinels = [(each.hostname or "", each.port or _SENTINEL_PORT) for each in addresses]
    if not name or not all(host for host, _ in sentinels):
        raise StartError(
            "--redis-url needs the Sentinels' addresses and their name for the primary, as in"
            " redis+sentinel://host1:26379,host2:26379/name."
        )
    options = dict(parse_url(f"{scheme}://{credentials}{at}/{database}?{parts.query}"))
    if options.pop("connection_class", None):
        options["ssl"] = True
    return RedisUrl(shown, options, sentinels, unquote(name))


def _has_a_split_password(parts: SplitResult) -> bool:
    """An unescaped / ? or # ends the host early, and a part of the password is taken for it."""
    query = parse_qsl(parts.query, keep_blank_values=True)
    is_a_socket_path = parts.scheme == "unix" and not parts.netloc.rpartition("@")[2]
    return (
        ("@" in parts.path and not is_a_socket_path)
        or "@" in parts.fragment
        or bool(parts.fragment and "password=" in parts.query)
        or any("@" in k + v and not _MAY_HOLD_AN_AT_SIGN.fullmatch(k) for k, v in query)
    )
