"""Parses a folder of .proto files with protoc."""

import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet


def parsed(folder, *flags):
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch) / "image.binpb"
        protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{folder}", f"-o{image}", *flags]
        subprocess.run([*protoc, *sorted(folder.rglob("*.proto"))], check=True)
        return FileDescriptorSet.FromString(image.read_bytes()).file
