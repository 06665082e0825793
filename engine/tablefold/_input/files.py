"""Reading TOML and JSON as people really save them."""

import json
import math
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

import charset_normalizer

from tablefold._input.complaints import Failure, Warn, warn
from tablefold._input.numbers import WrittenFloat

MAX_FILE_BYTES = 4 << 20

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "utf_16_le", "utf_16_be", "cp1252"]


def read_data(path: Path, warn: Warn = warn) -> dict[str, Any]:
    """The table in a TOML or JSON file. Raises `Failure`, naming the file and the place."""
    text = _read_text(path, warn)
    is_json = text.lstrip().startswith("{") or path.suffix.lower() == ".json"
    kind = "JSON" if is_json else "TOML"
    try:
        if is_json:
            data = json.loads(text, object_pairs_hook=_table, parse_float=WrittenFloat)
        else:
            data = tomllib.loads(text, parse_float=WrittenFloat)
    except ValueError as error:
        raise Failure(f"{path} is not valid {kind}: {error}.{_hint(text, str(error))}") from None
    except RecursionError:
        raise Failure(f"{path} is nested too deeply.") from None
    if not isinstance(data, dict):
        raise Failure(f"{path} must hold one JSON object, in braces.")
    return data


def _read_text(path: Path, warn: Warn) -> str:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise Failure(f"Can't read {path}: {error.strerror}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise Failure(f"{path} is over {MAX_FILE_BYTES >> 20} MB.")
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    best = max((each for each in readings if "\0" not in str(each)), key=_fit, default=None)
    if best is None:
        raise Failure(f"{path} is not a text file. Save it as TOML or JSON, in UTF-8.")
    if best.encoding == "cp1252":
        warn(f"{path} is not UTF-8, so it was read as Windows-1252.")
    text = re.sub(r"\r+\n?", "\n", str(best)).lstrip("\ufeff").rstrip("\x1a")
    # Text that is pasted from a web page is indented with no-break spaces.
    text = re.sub(r"(?m)^[ \t\xa0]+|[ \t\xa0]+$", lambda gap: gap[0].replace("\xa0", " "), text)
    return unicodedata.normalize("NFC", text)


def _fit(reading: charset_normalizer.CharsetMatch) -> tuple[int, bool]:
    """The most ASCII, then UTF-8. The library's own ranking is for prose: it misreads `a="🂡"`."""
    return len(str(reading).encode("ascii", "ignore")), reading.encoding == "utf_8"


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
    if "\xa0" in line:
        advice += " (it has a no-break space: type a plain one)"
    return f" The line is: {line}{advice}"
