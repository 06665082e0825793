"""Counting a large request's items before it is parsed, since a parse can't be sliced."""

from google.protobuf.descriptor import Descriptor

from tablefold.service.api.checks import too_large
from tablefold.service.scheduler import Steps

_LISTS_IN_A_REQUEST, _OTHER_FIELDS = 3, 100
_FIELDS_IN_A_STEP = 200
_VARINT, _SIZED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}


def refuse_if_crowded(kind: Descriptor, data: bytes, longest_list: int) -> Steps[None]:
    """It leaves malformed bytes to the parser, and each list's own limit to its call."""
    most, count = _LISTS_IN_A_REQUEST * longest_list + _OTHER_FIELDS, 0
    messages = [(kind, 0, len(data))]
    while messages:
        kind, at, end = messages.pop()
        while at < end:
            if (count := count + 1) > most:
                raise too_large(
                    f"The request has over {most:,} items. No list may have over {longest_list:,}."
                )
            if count % _FIELDS_IN_A_STEP == 0:
                yield None
            tag, at = _varint(data, at)
            if tag & 7 not in (_VARINT, _SIZED):
                at += _FIXED_BYTES.get(tag & 7, 0)
                continue
            size, at = _varint(data, at)
            if tag & 7 == _SIZED:
                field = kind.fields_by_number.get(min(tag >> 3, 1 << 29))
                if field and field.message_type and not field.is_repeated:
                    messages.append((field.message_type, at, min(at + size, end)))
                at += size


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = 0
    for place, byte in enumerate(data[at : at + 10]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, at + place + 1
    return 0, len(data)
