"""`replay diff`: what differs between two views of any game."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from google.protobuf import json_format
from google.protobuf.message import Message

from tablefold.api.v1.cards_pb2 import PlayingCard, Rank, Suit
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.terminal.output import note, say_columns, say_json
from tablefold.engine.kit import card_name


class Change(NamedTuple):
    """The values are protobuf JSON, or `None` for a field that is not set."""

    path: str
    before: Any
    after: Any


def print_changes(replay: Replay, viewer: int, first: int, second: int, *, as_json: bool) -> None:
    before, after = (replay.view_in(replay.update_at(seq, viewer)) for seq in (first, second))
    changes = changes_between(before, after)
    if as_json:
        for change in changes:
            say_json(change._asdict())
    elif changes:
        say_columns((change.path, _in_words(change)) for change in changes)
    else:
        note(f"The table is the same at events {first} and {second}.")


def changes_between(before: Message | None, after: Message | None) -> list[Change]:
    """A match has no view before it starts, which counts as an empty one."""
    either = before or after
    if either is None:
        return []
    empty = type(either)()
    return list(_compare("", _fields(before or empty), _fields(after or empty)))


def _fields(view: Message) -> dict[str, Any]:
    return json_format.MessageToDict(
        view, preserving_proto_field_name=True, always_print_fields_with_no_presence=True
    )


def _compare(path: str, before: Any, after: Any) -> Iterator[Change]:
    if before == after:
        return
    if _has_parts(before) and _has_parts(after):
        for name in before | after:
            yield from _compare(f"{path}.{name}".lstrip("."), before.get(name), after.get(name))
    elif _are_rows(before) and _are_rows(after) and len(before) == len(after):
        by_seat = _is_by_seat(before) and _is_by_seat(after)
        for index, (old, new) in enumerate(zip(before, after, strict=True)):
            label = f"seat={old['seat']}" if by_seat else index
            yield from _compare(f"{path}[{label}]", old, new)
    else:
        yield Change(path, before, after)


def _is_card(value: dict[str, Any]) -> bool:
    return (
        value.keys() == {"rank", "suit"}
        and value["rank"] in Rank.DESCRIPTOR.values_by_name
        and value["suit"] in Suit.DESCRIPTOR.values_by_name
    )


def _has_parts(value: Any) -> bool:
    return isinstance(value, dict) and not _is_card(value)


def _are_rows(value: Any) -> bool:
    """Rows, such as seats or squares, are compared in place. A pile is compared as a whole."""
    return isinstance(value, list) and all(map(_has_parts, value))


def _is_by_seat(rows: list[dict[str, Any]]) -> bool:
    return [row.get("seat") for row in rows] == list(range(1, len(rows) + 1))


def _in_words(change: Change) -> str:
    before, after = change.before, change.after
    if isinstance(before, list) and isinstance(after, list) and not _are_numbers(before, after):
        old, new = Counter(map(_words, before)), Counter(map(_words, after))
        parts = (("lost", old - new), ("gained", new - old))
        said = [f"{verb} {' '.join(items.elements())}" for verb, items in parts if items]
        return "; ".join(said) or "changed order"
    return f"{_words(before)} → {_words(after)}"


def _are_numbers(before: list[Any], after: list[Any]) -> bool:
    """In a row of counts or flags, the place of each is what it means."""
    return len(before) == len(after) and all(isinstance(item, int | float) for item in before)


def _words(value: Any) -> str:
    if isinstance(value, dict):
        if _is_card(value):
            return card_name(PlayingCard(**value)) or "-"
        parts = (f"{name} {_words(part)}" for name, part in value.items() if part)
        return f"({', '.join(parts)})"
    if isinstance(value, list):
        return " ".join(map(_words, value)) or "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "-" if value in (None, "") else str(value)
