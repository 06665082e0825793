"""The stored formats. A match keeps the one that it was created in, to its close."""

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1 import errors_pb2, event_pb2, log_pb2, move_pb2
from tablefold.engine.rules.errors import MatchError

FORMAT_VERSION = 2
"""That of new matches, and the highest that this release reads."""


class Format(Struct, frozen=True):
    """What differs between formats in reading and extending a log. Each also has an auditor."""

    version: int
    referee_facts: frozenset[type[Message]]
    """The facts that a log may hold besides its game's."""
    later_fields: frozenset[str] = frozenset()
    """The full names of the fields that later formats added, which its logs may not hold."""

    def later_field_in(self, message: Message) -> str | None:
        for field, value in message.ListFields():
            if field.full_name in self.later_fields:
                return field.name
            if field.message_type and not field.message_type.GetOptions().map_entry:
                for part in value if field.is_repeated else [value]:
                    if found := self.later_field_in(part):
                        return found
        return None


_FIRST_FACTS: frozenset[type[Message]] = frozenset(
    {
        event_pb2.ClaimDropped,
        event_pb2.MatchClosed,
        event_pb2.MatchCreated,
        event_pb2.MatchEnded,
        event_pb2.MatchPaused,
        event_pb2.MatchResumed,
        event_pb2.MatchStarted,
        event_pb2.PlayerJoined,
        event_pb2.PlayerLeft,
        event_pb2.PlayerResigned,
        event_pb2.PlayerTalked,
        event_pb2.PromptExpired,
        event_pb2.TokenReplaced,
        log_pb2.MatchKeyed,
        log_pb2.SeatKeyed,
        move_pb2.RaceLost,
    }
)

_SECOND_FACTS = _FIRST_FACTS | {
    event_pb2.OutageEnded,
    event_pb2.PlayerMuted,
    event_pb2.PlayerReturned,
    event_pb2.StandInSeated,
    log_pb2.PositionGiven,
}
_SECOND_FIELDS = frozenset(
    f"tablefold.api.v1.{name}"
    for name in (
        "HostOrder.add_bot",
        "HostOrder.mute",
        "HostOrder.unmute",
        "MatchInfo.imported",
        "MatchInfo.origin",
        "MatchInfo.warnings",
        "MatchSettings.bank_seconds",
        "MatchSettings.count_outages",
        "MatchSettings.end_when_abandoned",
        "MatchSettings.increment_seconds",
        "MatchSettings.last_word_seconds",
        "MatchSettings.max_timeouts",
        "MatchSettings.no_talk",
        "MatchSettings.out_of_time",
        "MatchSettings.rated",
        "MatchSettings.verified_only",
        "Move.come_back",
        "Player.identity",
        "Player.muted",
        "Player.stood_in",
        "PlayerResigned.out_of_time",
        "PromptExpired.bank_empty",
        "Record.clocks",
    )
)

FORMATS = {1: Format(1, _FIRST_FACTS, _SECOND_FIELDS), 2: Format(2, _SECOND_FACTS)}


def newest_format() -> Format:
    return FORMATS[FORMAT_VERSION]


def format_numbered(version: int) -> Format | None:
    """Raises `MatchError` for the format of a later release."""
    if version > FORMAT_VERSION:
        raise newer_than_us(f"format {version}", FORMAT_VERSION)
    return FORMATS.get(version)


def newer_than_us(what: str, ours: int) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_NEWER_FORMAT,
        f"This match is in {what}, and this release reads up to {ours}. Upgrade to open it.",
    )
