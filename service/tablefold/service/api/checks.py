"""Checks on a request's own fields, made before any match is touched."""

import re
from collections.abc import Sized

from google.protobuf import any_pb2

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.move_pb2 import Move
from tablefold.api.v1.play_pb2 import Partition
from tablefold.engine import MatchError, find_game
from tablefold.engine.rules.errors import invalid
from tablefold.service.settings import Settings

RESPONSE_BYTES = 1 << 20
"""A page ends with the item that takes it past this. Clients refuse 4 MiB by default."""
MOST_ITEMS = 1000
"""In a request's list of bots, or of labels to filter by."""
MOST_PARTS = 20_000
"""In each list of a stream's request, unless a stream may have more subscriptions than that."""
_LONGEST_TYPE_URL = 256
_MOST_PARTITIONS = 1024
_MOST_ENTROPY_BYTES = 64
_LISTING = re.compile("[0-9a-f]{16}:[a-z2-7]{16}")
_AFTER_EVERY_LISTING = b"g"


def too_large(message: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_TOO_LARGE, message)


def check_size(what: str, size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise too_large(f"{what} has {size:,} {unit}, and may have {limit:,}.")


def check_parts(settings: Settings, **lists: Sized) -> None:
    for name, parts in lists.items():
        check_size(name, len(parts), max(MOST_PARTS, settings.max_subscriptions), "items")


def longest_list(settings: Settings) -> int:
    return max(MOST_PARTS, settings.max_subscriptions, settings.max_labels)


def check_filter(game: str, labels: Sized, settings: Settings) -> None:
    check_size("labels", len(labels), max(MOST_ITEMS, settings.max_labels), "items")
    if game:
        find_game(game)


def check_joiner(name: str, entropy: bytes, settings: Settings) -> None:
    check_size("name", len(name), settings.max_name_chars, "characters")
    check_size("entropy", len(entropy), _MOST_ENTROPY_BYTES, "bytes")


def listing_before(page_token: str) -> bytes:
    """For the calls whose page token is a listing."""
    if page_token and not _LISTING.fullmatch(page_token):
        raise bad_page_token()
    return page_token.encode() or _AFTER_EVERY_LISTING


def check_partition(partition: Partition) -> None:
    if partition.index > partition.count or partition.count > _MOST_PARTITIONS:
        raise invalid(
            f"There is no part {partition.index} of {partition.count}. A partition's count is at"
            f" most {_MOST_PARTITIONS:,}, and its index at most its count."
        )


def check_packed(what: str, packed: any_pb2.Any, limit: int) -> None:
    size, url_size = len(packed.value), len(packed.type_url)
    if size > limit or url_size > _LONGEST_TYPE_URL:
        check_size(what, size, limit, "bytes")
        check_size(f"{what}'s type_url", url_size, _LONGEST_TYPE_URL, "characters")


def admit(move: Move, settings: Settings) -> Move:
    """Check its size, and drop whatever else it carries, which would be stored."""
    if move.HasField("action"):
        check_packed("The action", move.action, settings.max_action_bytes)
    else:
        check_size("talk.text", len(move.talk.text), settings.max_talk_chars, "characters")
        move.ClearField("seen")
    move.DiscardUnknownFields()
    return move


def page_size(asked: int, usual: int, most: int) -> int:
    return min(asked or usual, most)


def bad_page_token() -> MatchError:
    return invalid("page_token is not one that this call gave. Send it unchanged, or leave it out.")


def page_number(token: str) -> int:
    """For the calls whose page token is a count."""
    if token and not (token.isascii() and token.isdigit() and len(token) < 11):
        raise bad_page_token()
    return int(token or 0)
