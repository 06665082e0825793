"""Which event each request id became, so that a retry applies once."""

from array import array
from typing import TypeAlias

from tablefold.api.v1.log_pb2 import Command

Request: TypeAlias = tuple[int, int]
"""A request's key, or 0 if it has no id, and a hash of what it asks.

Both are 64-bit hashes that differ between processes, so they are never stored.
"""

NO_REQUEST: Request = 0, 0


def key_of(sender: int, request_id: str) -> int:
    return hash((sender, request_id)) or 1


def request_of(sender: int, command: Command) -> Request:
    move = command.move
    if request_id := move.request_id:
        action = move.action
        return key_of(sender, request_id), hash((action.type_url or move.talk.text, action.value))
    if request_id := command.order.request_id:
        return key_of(sender, request_id), hash(command.order.SerializeToString())
    return NO_REQUEST


class Requests:
    """A hash table in arrays. A dict would be most of a long match's memory, at six times this."""

    __slots__ = ("_keys", "_slots", "contents")

    def __init__(self) -> None:
        self._keys = array("q")
        self.contents = array("q")
        """The hash of what event `seq` asked is at `seq - 1`, like its key."""
        self._slots = array("I", [0]) * 64
        """An event's number is in the first free slot from its key on. Half are always free."""

    def find(self, key: int) -> int:
        """The first event with this key, or 0."""
        return self._slots[self._place(key)]

    def append(self, request: Request) -> None:
        """Note the next event's."""
        key, content = request
        self._keys.append(key)
        self.contents.append(content)
        seq = len(self._keys)
        if seq * 2 > len(self._slots):
            self._slots = array("I", [0]) * (len(self._slots) * 2)
            for earlier, key in enumerate(self._keys, 1):
                self._note(key, earlier)
        else:
            self._note(key, seq)

    def truncate(self, seq: int) -> None:
        """Forget every event after `seq`. Going last first leaves no gap in a run of slots."""
        while len(self._keys) > seq:
            place = self._place(self._keys[-1])
            if self._slots[place] == len(self._keys):
                self._slots[place] = 0
            del self._keys[-1], self.contents[-1]

    def _note(self, key: int, seq: int) -> None:
        if key and not self._slots[place := self._place(key)]:
            self._slots[place] = seq

    def _place(self, key: int) -> int:
        slots = self._slots
        place = key % len(slots)
        while (seq := slots[place]) and self._keys[seq - 1] != key:
            place = (place + 1) % len(slots)
        return place

    def __copy__(self) -> "Requests":
        twin = Requests()
        twin._keys, twin.contents, twin._slots = self._keys[:], self.contents[:], self._slots[:]
        return twin

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Requests):
            return NotImplemented
        return (self._keys, self.contents) == (other._keys, other.contents)
