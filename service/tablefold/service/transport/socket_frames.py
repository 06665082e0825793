"""The usual WebSocket frames, read and written by hand. docs/performance.md has the gain.

Nothing is refused here. Every other frame is left to the `websockets` library, with its limits.
"""

from websockets.frames import apply_mask  # type: ignore[attr-defined]

TEXT, BINARY = 0x81, 0x82
"""The first byte of a frame that is a whole message."""
LARGEST_PAYLOAD = 0xFFFF
_MASKED, _TWO_BYTE_SIZE = 0x80, 126


def payload_of(data: bytes, kind: int) -> bytes | None:
    """If the data is exactly one frame of that kind, from a client."""
    if len(data) < 6 or data[0] != kind:
        return None
    size, start = data[1] - _MASKED, 6
    if size == _TWO_BYTE_SIZE:
        size, start = int.from_bytes(data[2:4]), 8
    elif size > _TWO_BYTE_SIZE:
        return None
    if start + size != len(data):
        return None
    return apply_mask(data[start:], data[start - 4 : start])


def frame_of(payload: bytes, kind: int) -> bytes:
    if (size := len(payload)) < _TWO_BYTE_SIZE:
        return b"%c%c%b" % (kind, size, payload)
    return b"%c%c%b%b" % (kind, _TWO_BYTE_SIZE, size.to_bytes(2), payload)
