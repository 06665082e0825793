"""An enum's values, as people read and type them."""

import re

from google.protobuf.descriptor import EnumDescriptor

from tablefold._input.complaints import WrongCall
from tablefold._input.names import loose, nearest


def short_names(enum: EnumDescriptor) -> dict[str, int]:
    """An enum's values as a person types them: "reaction" for ARBITRATION_REACTION."""
    prefix = re.sub(r"(?<!^)(?=[A-Z])", "_", enum.name).upper() + "_"
    names = {value.name.removeprefix(prefix).lower(): value.number for value in enum.values}
    names.pop("unspecified", None)
    return names


def short_name(enum: EnumDescriptor, number: int) -> str:
    """Nothing for the unspecified value, and the number for one that only a newer server knows."""
    by_number = {each: name for name, each in short_names(enum).items()}
    return by_number.get(number, str(number or ""))


def enum_value(enum: EnumDescriptor, text: str, name: str) -> int:
    """An enum's value from its short or full name in any case, its last words, or its number."""
    short = short_names(enum)
    full = {value.name: value.number for value in enum.values if value.number in short.values()}
    for candidate, number in (short | full).items():
        if loose(candidate) == loose(text):
            return number
    ending = f"_{text.upper()}"
    fitting = [n for each, n in full.items() if each.endswith(ending) or text == str(n)]
    if len(fitting) == 1:
        return fitting[0]
    raise WrongCall(
        f"{name} must be one of {', '.join(short)}, not '{text}'.{nearest(text, short)}"
    )
