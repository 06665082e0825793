"""Everything that an operator can set. Each field is a flag of `tablefold serve`."""

import os
import re
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

_SHORTEST_JWT_SECRET = 32
_WEB_APP_PORT = 8080


class StartError(Exception):
    """The server can't start. The message says why, and what to do."""


def _setting(
    default: Any, about: str, least: float | None = None, most: float | None = None
) -> Any:
    return field(default=default, metadata={"about": about, "least": least, "most": most})


def _secret(about: str) -> Any:
    return field(default="", repr=False, metadata={"about": about, "least": None, "most": None})


@dataclass(frozen=True, kw_only=True)
class Settings:
    host: str = _setting("127.0.0.1", "The address to listen on.")
    port: int = _setting(50051, "The port for gRPC. 0 picks a free one.", 0, 65535)
    web_port: int | None = _setting(None, "Also serve gRPC-Web and Connect here.", 0, 65535)
    web_app: bool = _setting(False, f"Serve the page on the web port, by default {_WEB_APP_PORT}.")
    cors_origins: str = _setting("", "Origins that may call the web port, comma-separated, or *.")
    metrics_port: int | None = _setting(None, "Serve Prometheus metrics here.", 0, 65535)
    tls_cert: Path | None = _setting(None, "A PEM certificate chain, to serve over TLS.")
    tls_key: Path | None = _setting(None, "Its PEM private key.")
    api_key: str = _secret("Require this key to create, list or follow all matches.")
    admin_key: str = _secret("The operator's key, for `tablefold admin` and for every result.")

    jwks: str = _setting("", "The address or file of the keys that sign your login's JWTs.")
    jwt_secret: str = _secret("In place of --jwks, the secret that signs them: 32 bytes or more.")
    jwt_issuer: str = _setting("", "The issuer that your login's JWTs must name.")
    jwt_audience: str = _setting("", "The audience that your login's JWTs must name.")
    guests: bool | None = _setting(None, "Take guests. By default, only with no API key or login.")
    open_to_verified: bool = _setting(False, "Verified players create, list and queue with no key.")
    queue_turn_seconds: float = _setting(60.0, "The turn clock of a quick match.", 0.05, 2_592_000)

    redis_url: str = _secret("A Redis, Cluster or Sentinels. With none, a private one is started.")
    redis_replicas: int = _setting(0, "Show nothing until this many replicas have it.", 0, 100)
    data_dir: Path | None = _setting(
        None, "The folder of the private Redis and archive. By default, ~/.local/share/tablefold."
    )
    redis_timeout_seconds: float = _setting(2.0, "How long to wait for Redis.", 0.05)
    database_url: str = _secret("The archive's postgresql:// or sqlite:// URL.")
    archive_after_seconds: float = _setting(600.0, "Closed matches leave Redis after this.", 0, 1e9)

    max_message_bytes: int = _setting(1 << 20, "The largest request.", 1024, 1 << 30)
    max_config_bytes: int = _setting(256 << 10, "The largest config.", 1)
    max_action_bytes: int = _setting(4096, "The largest action.", 1)
    max_name_chars: int = _setting(64, "The longest name, player id, label or label value.", 1)
    max_talk_chars: int = _setting(500, "The longest thing that a player can say.", 1)
    max_labels: int = _setting(16, "The most labels on a match.", 0)
    max_actions_per_second: int = _setting(200, "The most moves a second from one seat.", 1)
    max_joins_per_minute: int = _setting(120, "The most joins a minute to one match.", 1)
    max_reads_per_second: int = _setting(2000, "The most reads a second by one caller.", 1)
    max_creates_per_hour: int = _setting(120, "Matches an hour by a player with no API key.", 1)
    max_events: int = _setting(100_000, "A match is ended at this many events.", 16, 1 << 31)
    max_streams: int = _setting(10_000, "The most open streams on this server.", 1)
    max_subscriptions: int = _setting(10_000, "The most subscriptions on one stream.", 1)
    max_live_matches: int = _setting(50_000, "The most matches in this server's memory.", 1)
    max_queue_bytes: int = _setting(4 << 20, "A stream this far behind is cut off.", 1024)

    lobby_seconds: float = _setting(86_400.0, "An idle lobby expires after this. 0: never.", 0, 1e9)
    abandon_seconds: float = _setting(0.0, "Abort a match idle this long. 0: never.", 0, 1e9)
    retention_seconds: float = _setting(0.0, "Delete closed matches after this. 0: never.", 0, 1e9)
    grace_seconds: float = _setting(1.0, "How long lost races are logged after the end.", 0, 60)
    idle_seconds: float = _setting(60.0, "A match that nobody uses leaves memory after this.", 0.01)
    feed_length: int = _setting(50_000, "Batches of appends that each shard's feed keeps.", 1)
    worker_processes: int = _setting(1, "Processes for bots, and as many for search bots.", 1, 256)
    drain_seconds: float = _setting(5.0, "How long a stopping server waits for calls to end.", 0)

    def __post_init__(self) -> None:
        for setting in fields(self):
            value, flag = getattr(self, setting.name), "--" + setting.name.replace("_", "-")
            least, most = setting.metadata["least"], setting.metadata["most"]
            if value is None or least is None:
                continue
            if not least <= value <= (1e18 if most is None else most):
                allowed = f"at least {least:g}" if most is None else f"from {least:g} to {most:.0f}"
                raise StartError(f"{flag} must be {allowed}, not {value}.")
        if self.redis_replicas and not self.redis_url:
            raise StartError("--redis-replicas needs --redis-url: a private Redis has no replicas.")
        if self.admin_key and self.admin_key == self.api_key:
            raise StartError("--admin-key must differ from --api-key, which your backends hold.")
        if not re.fullmatch("[!-~]*", self.admin_key):
            raise StartError("--admin-key travels in a header, so it must be ASCII with no spaces.")
        if (self.tls_cert is None) != (self.tls_key is None):
            raise StartError("TLS needs both --tls-cert and --tls-key.")
        _check_login(self)
        if self.web_app and self.web_port is None:
            object.__setattr__(self, "web_port", _WEB_APP_PORT)


def has_login(settings: Settings) -> bool:
    return bool(settings.jwks or settings.jwt_secret)


def _check_login(settings: Settings) -> None:
    if settings.jwks and settings.jwt_secret:
        raise StartError("Give --jwks or --jwt-secret, not both.")
    if 0 < len(settings.jwt_secret.encode()) < _SHORTEST_JWT_SECRET:
        raise StartError(f"--jwt-secret must have {_SHORTEST_JWT_SECRET} bytes or more.")
    if has_login(settings):
        if not (settings.jwt_issuer and settings.jwt_audience):
            raise StartError("A login needs both --jwt-issuer and --jwt-audience.")
    elif settings.jwt_issuer or settings.jwt_audience or settings.open_to_verified:
        raise StartError(
            "--jwt-issuer, --jwt-audience and --open-to-verified need --jwks or --jwt-secret."
        )


def data_folder(settings: Settings) -> Path:
    if settings.data_dir is not None:
        return Path(settings.data_dir)
    # platformdirs would lose sight of stored matches: it ignores a relative XDG_DATA_HOME, and
    # prefers ~/Library on macOS.
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "tablefold"
