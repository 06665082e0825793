"""Which event each request id became, so that a retry applies once."""

from array import array
from typing import TypeAlias

from tablefold.api.v1.log_pb2 import Command
from tablefold.api.v1.move_pb2 import Move
from tablefold.engine.rules.errors import invalid

AnyCommand: TypeAlias = Move | Command
"""A move, or a command of another kind. Wrapping each move in a `Command` would copy it."""

RequestDigest: TypeAlias = tuple[int, int]
"""A request's key, or 0 if it has no id, and a hash of what it asks.

Both are 64-bit hashes that differ between processes, so they are never stored.
"""

NO_DIGEST: RequestDigest = 0, 0

RESERVED = "tablefold-server/"
"""A server gives commands in others' names, and the start of their request ids says why."""
ABANDONED, BY_OPERATOR = f"{RESERVED}abandoned/", f"{RESERVED}operator/"
DECLINED, SCENE_ENDS = f"{RESERVED}declined", f"{RESERVED}scene-ends"
BY_STAND_IN, ON_RETURN = f"{RESERVED}stand-in/", f"{RESERVED}return/"


def require_callers_id(request_id: str) -> None:
    if request_id.startswith(RESERVED):
        raise invalid(f"A request_id that starts with {RESERVED} is the server's. Use another.")


def key_of(sender: int, request_id: str) -> int:
    return hash((sender, request_id)) or 1


def unwrapped(command: Command) -> AnyCommand:
    return command.move if command.HasField("move") else command


def id_of(command: AnyCommand) -> str:
    return command.request_id if isinstance(command, Move) else command.order.request_id


def digest_of(sender: int, command: AnyCommand) -> RequestDigest:
    if isinstance(command, Move):
        request_id, action = command.request_id, command.action
        what = action.type_url or command.talk.text or command.HasField("come_back")
        content = hash((what, action.value))
    else:
        request_id, content = command.order.request_id, hash(command.order.SerializeToString())
    return (key_of(sender, request_id), content) if request_id else NO_DIGEST


class RequestIndex:
    """A hash table in arrays. docs/performance.md has the memory that it saves over a dict."""

    __slots__ = ("_indexed", "_slots", "contents", "keys")

    def __init__(self) -> None:
        self.keys, self.contents = array("q"), array("q")
        """The two parts of event `seq`'s digest are at `seq - 1`."""
        self._slots = array("I", [0]) * 256
        """An event's number is in the first free slot from its key on. Half are always free."""
        self._indexed = 0
        """Events go into the slots only when asked for, which a replay never does."""

    def append(self, digest: RequestDigest) -> None:
        self.keys.append(digest[0])
        self.contents.append(digest[1])

    def find(self, key: int) -> int:
        """The first event with this key, or 0."""
        keys, slots, indexed = self.keys, self._slots, self._indexed
        while len(keys) * 2 > len(slots):
            slots, indexed = array("I", [0]) * (len(slots) * 2), 0
        self._slots, self._indexed = slots, len(keys)
        for seq, new in enumerate(keys[indexed:], indexed + 1):
            if new and not slots[place := self._place(new)]:
                slots[place] = seq
        return slots[self._place(key)]

    def truncate(self, seq: int) -> None:
        """Forget every event after `seq`. Going last first leaves no gap in a run of slots."""
        while self._indexed > seq:
            place = self._place(self.keys[self._indexed - 1])
            if self._slots[place] == self._indexed:
                self._slots[place] = 0
            self._indexed -= 1
        del self.keys[seq:], self.contents[seq:]

    def _place(self, key: int) -> int:
        slots = self._slots
        place = key % len(slots)
        while (seq := slots[place]) and self.keys[seq - 1] != key:
            place = (place + 1) % len(slots)
        return place

    def __copy__(self) -> "RequestIndex":
        twin = RequestIndex()
        twin.keys, twin.contents = self.keys[:], self.contents[:]
        twin._slots, twin._indexed = self._slots[:], self._indexed
        return twin
