"""Reading TOML and JSON as people really save them, and writing files whole."""

import codecs
import json
import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

from tablefold.cli.failure import Failure
from tablefold.cli.output import note

MAX_FILE_BYTES = 4 << 20

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_ENCODINGS_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def read_data(path: Path) -> dict[str, Any]:
    """The table in a TOML or JSON file. Raises `Failure`, naming the file and the place."""
    text = _read_text(path)
    is_json = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
    kind = "JSON" if is_json else "TOML"
    try:
        data = json.loads(text, object_pairs_hook=_table) if is_json else tomllib.loads(text)
    except ValueError as error:
        raise Failure(f"{path} is not valid {kind}: {error}.{_hint(text, str(error))}") from None
    except RecursionError:
        raise Failure(f"{path} is nested too deeply.") from None
    if not isinstance(data, dict):
        raise Failure(f"{path} must hold one JSON object, in braces.")
    return data


def check_destination(path: Path) -> None:
    """For before a long run, whose result would then have nowhere to go."""
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise Failure(f"Can't write {path}: {why}.")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves the old one or the new one, never a part."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe must be written to, not replaced.
            path.write_bytes(content)
            return
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Failure(f"Can't write {path}: {error.strerror}.") from None


def _read_text(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Failure(f"Can't read {path}: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise Failure(f"{path} is over {MAX_FILE_BYTES >> 20} MB.")
    try:
        text = _decode(content, path)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise Failure(f"{path} is not a text file. Save it as TOML or JSON, in UTF-8.")
    text = re.sub(r"\r+\n?", "\n", text).lstrip("\ufeff").rstrip("\x1a")
    # Text that is pasted from a web page is indented with no-break spaces.
    text = re.sub(r"(?m)^[ \t\xa0]+|[ \t\xa0]+$", lambda gap: gap[0].replace("\xa0", " "), text)
    return unicodedata.normalize("NFC", text)


def _decode(content: bytes, path: Path) -> str:
    for mark, encoding in _ENCODINGS_BY_MARK.items():
        if content.startswith(mark):
            return content.decode(encoding)
    if b"\0" in content[:2]:
        return content.decode("utf-16-le" if content[0] else "utf-16-be")
    try:
        return content.decode()
    except UnicodeDecodeError:
        text = content.decode("cp1252")
        if "\0" not in text:
            note(f"warning: {path} is not UTF-8, so it was read as Windows-1252.")
        return text


def _table(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"'{key}' is given twice")
        table[key] = value
    return table


def _hint(text: str, complaint: str) -> str:
    if not text.strip():
        return " The file is empty."
    place = re.search(r"line (\d+)", complaint)
    line = text.split("\n")[int(place[1]) - 1].strip() if place else ""
    if not line or len(line) > 100:
        return ""
    advice = " (use straight quotes)" if re.search("[“”‘’]", line) else ""
    return f" The line is: {line}{advice}"
