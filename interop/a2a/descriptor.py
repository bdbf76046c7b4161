"""Compares proto/a2a.proto with the descriptor in the Python SDK, and prints what differs."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from a2a.types import a2a_pb2
from google.api import field_behavior_pb2  # type: ignore[import-untyped]
from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

PROTO = Path(__file__).resolve().parents[2] / "proto"


def enum_facts(enum: EnumDescriptorProto, scope: str) -> Iterator[str]:
    for value in enum.value:
        yield f"{scope}.{enum.name}.{value.name} = {value.number}"


def message_facts(message: DescriptorProto, scope: str) -> Iterator[str]:
    name = f"{scope}.{message.name}"
    yield f"message {name}, map entry {message.options.map_entry}"
    for field in message.field:
        in_oneof = field.HasField("oneof_index")
        oneof = message.oneof_decl[field.oneof_index].name if in_oneof else None
        marks = field.options.Extensions[field_behavior_pb2.field_behavior]
        yield (
            f"{name}.{field.name} = {field.number}, label {field.label},"
            f" type {field.type_name or field.type}, oneof {oneof},"
            f" optional {field.proto3_optional}, required {field_behavior_pb2.REQUIRED in marks}"
        )
    for inner in message.nested_type:
        yield from message_facts(inner, name)
    for enum in message.enum_type:
        yield from enum_facts(enum, name)


def facts(file: FileDescriptorProto) -> Iterator[str]:
    for message in file.message_type:
        yield from message_facts(message, file.package)
    for enum in file.enum_type:
        yield from enum_facts(enum, file.package)
    for service in file.service:
        for method in service.method:
            yield (
                f"rpc {file.package}.{service.name}.{method.name}"
                f"({method.input_type}, stream {method.client_streaming})"
                f" returns ({method.output_type}, stream {method.server_streaming})"
            )


def our_file() -> FileDescriptorProto:
    with tempfile.NamedTemporaryFile() as out:
        protoc = [
            sys.executable,
            "-m",
            "grpc_tools.protoc",
            f"-I{PROTO}",
            f"-o{out.name}",
        ]
        subprocess.run([*protoc, "a2a.proto"], check=True)
        return FileDescriptorSet.FromString(out.read()).file[0]


def main() -> int:
    ours = set(facts(our_file()))
    theirs = set(
        facts(FileDescriptorProto.FromString(a2a_pb2.DESCRIPTOR.serialized_pb))
    )
    for fact in sorted(ours ^ theirs):
        print("only in", "proto/:" if fact in ours else "the SDK:", fact)
    print(len(ours & theirs), "methods, messages, fields and enum values are equal")
    return int(ours != theirs)


if __name__ == "__main__":
    sys.exit(main())
