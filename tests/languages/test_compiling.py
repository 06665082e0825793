"""The frontend guide's steps for C++, Java and Go give code that compiles, gRPC stubs included."""

import subprocess
from pathlib import Path

import pytest

from tablefold import api
from tests.support.frontend_guide import example, run, run_script
from tests.support.tools import require

CONTRACTS = sorted(Path(api.__file__).parent.rglob("*.proto"))
SERVICES = [path for path in CONTRACTS if "\nservice " in path.read_text(encoding="utf-8")]
# Where Debian's packages put the libraries.
JAR_NAMES = "protobuf grpc-api grpc-stub grpc-protobuf guava geronimo-annotation-1.3-spec"
JARS = [f"/usr/share/java/{name}.jar" for name in JAR_NAMES.split()]
GO_LIBRARIES = "/usr/share/gocode"


def generate(language, folder, *tools):
    for tool in tools:
        require(tool)
    run_script(example(language, "sh"), folder)
    return folder / "gen"


@pytest.mark.timeout(600)
def test_cpp(tmp_path):
    gen = generate("C++", tmp_path, "g++", "protoc", "grpc_cpp_plugin")
    sources = [next(gen.rglob(f"{path.stem}.pb.cc")) for path in CONTRACTS]
    sources += [next(gen.rglob(f"{path.stem}.grpc.pb.cc")) for path in SERVICES]
    # Each file would spend most of its time on the libraries' headers, so they are compiled once.
    headers = "google/protobuf/any.pb.h", "google/protobuf/map_field_inl.h", "grpcpp/grpcpp.h"
    (tmp_path / "libraries.h").write_text("".join(f"#include <{each}>\n" for each in headers))
    run(["g++", "libraries.h"], tmp_path)
    run(["g++", "-fsyntax-only", "-include", "libraries.h", "-I", gen, *sources], tmp_path)


def test_cpp_fails_without_the_flag(tmp_path):
    compiler, protoc = require("g++"), require("protoc")
    run(["tablefold", "protos", "contracts"], tmp_path)
    contracts = tmp_path / "contracts"
    run([protoc, "-I", contracts, "--cpp_out=.", *contracts.rglob("*.proto")], tmp_path)
    command = [compiler, "-fsyntax-only", "-I.", "tablefold/api/takeover/v1/takeover.pb.cc"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "SeatView::hand_size()" in done.stderr


@pytest.mark.timeout(600)
def test_java(tmp_path):
    gen = generate("Java", tmp_path, "javac", "protoc", "grpc_java_plugin")
    # The JVM's optimizing compiler costs a short run more than it saves.
    flags = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Xms512m", "-proc:none"]
    flags += ["-d", "classes", "-cp", ":".join(JARS)]
    run(["javac", *flags, *gen.rglob("*.java")], tmp_path)
    assert (tmp_path / "classes/tablefold/api/takeover/v1/View.class").is_file()
    assert len(list(tmp_path.rglob("*Grpc.class"))) == len(SERVICES)


def test_go(tmp_path):
    module = tmp_path / "src/example.com/yours"
    module.mkdir(parents=True)
    (module / "buf.gen.yaml").write_text(example("Go", "yaml"))
    gen = generate("Go", module, "go", "protoc-gen-go", "protoc-gen-go-grpc")
    assert len(list(gen.rglob("*_grpc.pb.go"))) == len(SERVICES)
    assert len(list(gen.rglob("*.pb.go"))) == len(CONTRACTS) + len(SERVICES)
    # Without modules, Go takes its libraries from GOPATH and downloads nothing.
    search_path = f"{tmp_path}:{GO_LIBRARIES}"
    run(["go", "build", "./gen/..."], module, GO111MODULE="off", GOPATH=search_path)
