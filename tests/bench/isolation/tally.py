"""What became of the things that a load asked for."""

from collections import Counter
from contextlib import contextmanager

import grpc

from tablefold.api.v1.errors_pb2 import ErrorReason
from tests.support.wire import reason_of


def reason_in(error):
    return ErrorReason.Name(error.reason).removeprefix("ERROR_REASON_")


class Tally:
    def __init__(self):
        self.asked = self.done = 0
        self.refused = Counter()

    @contextmanager
    def attempt(self):
        """One thing, which is done unless a call in the block fails."""
        self.asked += 1
        try:
            yield
        except grpc.aio.AioRpcError as error:
            self.refused[reason_of(error)] += 1
        else:
            self.done += 1

    def note(self, result):
        """A move's verdict. A race that it lost was decided too, and so counts as done."""
        if result.HasField("error"):
            self.refused[reason_in(result.error)] += 1
        elif result.HasField("refused"):
            self.refused[result.refused.reason] += 1
        else:
            self.done += 1

    def figures(self):
        return {
            "asked": self.asked,
            "done": self.done,
            "refused": dict(+self.refused),
            "unanswered": self.asked - self.done - self.refused.total(),
        }
