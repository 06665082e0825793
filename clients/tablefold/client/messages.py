"""Turning an `Any` into its message, with generated classes or from a server's descriptors."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module

from google.protobuf import any_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.message import Message

from tablefold.api.v1 import log_pb2


def pack(message: Message) -> any_pb2.Any:
    if isinstance(message, any_pb2.Any):
        return message
    packed = any_pb2.Any()
    packed.Pack(message)
    return packed


@lru_cache(maxsize=256)
def _import_contract(package: str) -> None:
    if shipped := re.fullmatch(r"tablefold\.api\.(\w+)\.v\d+", package):
        with suppress(ImportError):
            import_module(f"{package}.{shipped[1]}_pb2")


class MessageTypes:
    """Generated classes come first, so that `isinstance` and `match` work with them."""

    def __init__(self) -> None:
        self.pool: descriptor_pool.DescriptorPool = descriptor_pool.Default()
        self._generated: dict[str, type[Message]] = {}

    def load(self, files: Iterable[FileDescriptorProto]) -> None:
        """Learn a server's types. Each file comes after its imports, and may come again."""
        pool, added = descriptor_pool.DescriptorPool(), set()

        def add(file: FileDescriptorProto) -> None:
            if file.name not in added:
                added.add(file.name)
                pool.AddSerializedFile(file.SerializeToString())

        def add_ours(file: FileDescriptor) -> None:
            for imported in file.dependencies:
                add_ours(imported)
            add(FileDescriptorProto.FromString(file.serialized_pb))

        for file in files:
            add(file)
        # With its imports, it has all of the referee's facts, even those that only Viewer.all gets.
        add_ours(log_pb2.DESCRIPTOR)
        self.pool = pool

    def find(self, full_name: str) -> type[Message]:
        if kind := self._generated.get(full_name):
            return kind
        _import_contract(full_name.rpartition(".")[0])
        with suppress(KeyError):
            descriptor = descriptor_pool.Default().FindMessageTypeByName(full_name)
            kind = self._generated[full_name] = message_factory.GetMessageClass(descriptor)
            return kind
        with suppress(KeyError):
            return message_factory.GetMessageClass(self.pool.FindMessageTypeByName(full_name))
        raise LookupError(
            f"The message type {full_name!r} is unknown here."
            " Import its generated module, or call the client's load_types()."
        )

    def unpack(self, packed: any_pb2.Any) -> Message:
        return self.find(packed.type_url.rpartition("/")[2]).FromString(packed.value)
