"""The names that protoc's generators make for C++, Java, C# and Go, and where two are the same.

A compiler isn't enough to find these. For Java, C# and Go the generator often hides a collision by
renaming an accessor, which may be a released one. Debian also has no protobuf library for C#.
"""

from collections import defaultdict
from pathlib import PurePosixPath

from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

# In the patterns below, {x} is a name as the .proto file has it, and {X} is its PascalCase.
EVERY_MESSAGE_HAS = {
    "C++": "descriptor default_instance unknown_fields mutable_unknown_fields swap Swap New Clear"
    " CopyFrom MergeFrom IsInitialized"
    # Macros of the C library and of g++.
    " assert errno linux stderr stdin stdout unix",
    "Java": "getClass getCachedSize getSerializedSize getDescriptor getDescriptorForType"
    " getDefaultInstance getDefaultInstanceForType getParserForType getAllFields getUnknownFields"
    " getInitializationErrorString Builder",
    "C#": "Types Descriptor Parser Equals ToString GetHashCode GetType Clone WriteTo CalculateSize"
    " MergeFrom OnConstruction",
    "Go": "Reset String ProtoMessage ProtoReflect Descriptor Marshal Unmarshal ExtensionMap"
    " ExtensionRangeArray",
}
EVERY_PACKAGE_HAS = {"Java": "Builder Object Override String"}

FIELD = {
    "C++": "{x} set_{x} clear_{x} k{X}FieldNumber",
    "Java": "get{X} set{X} clear{X}",
    "C#": "{X} {X}FieldNumber",
    "Go": "{X} Get{X}",
}
WITH_PRESENCE = {"C++": "has_{x}", "Java": "has{X}", "C#": "Has{X} Clear{X}"}
REPEATED = {"C++": "{x}_size add_{x} mutable_{x}", "Java": "get{X}Count get{X}List addAll{X}"}
MAP = {"Java": "get{X}Map get{X}OrDefault get{X}OrThrow getMutable{X}"}
ON_THE_HEAP = {"C++": "mutable_{x} release_{x} set_allocated_{x}"}
OF_TYPE = {
    Field.TYPE_STRING: [ON_THE_HEAP, {"Java": "get{X}Bytes"}],
    Field.TYPE_BYTES: [ON_THE_HEAP],
    Field.TYPE_ENUM: [{"Java": "get{X}Value get{X}ValueList"}],
    Field.TYPE_MESSAGE: [
        ON_THE_HEAP,
        WITH_PRESENCE,
        {"Java": "get{X}Builder get{X}OrBuilder get{X}BuilderList get{X}OrBuilderList"},
    ],
}
ONEOF = {
    "C++": "{x}_case clear_{x} has_{x} {X}Case",
    "Java": "get{X}Case clear{X} {X}Case",
    "C#": "{X}Case {X}OneofCase Clear{X}",
    "Go": "{X} Get{X}",
}
NESTED_TYPE = {"C++": "{X}", "Java": "{X} {X}OrBuilder"}
# No member of a class may have the name of the class.
OWN_NAME = {"C++": "{X}", "Java": "{X}", "C#": "{X}"}
TOP_TYPE = {"Java": "{X} {X}OrBuilder", "C#": "{X}", "Go": "{X}"}
SERVICE = {
    "Java": "{X}Grpc",
    "Go": "{X}Client {X}Server New{X}Client Register{X}Server Unimplemented{X}Server"
    " Unsafe{X}Server",
}
METHOD = {"C++": "{X} Async{X} PrepareAsync{X}", "C#": "{X} {X}Async"}


class Scope:
    """A class or a package, in which each generated name may have only one owner."""

    def __init__(self, name, built_in):
        self._name = name
        self._owners = defaultdict(set)
        self.claim("(built in)", built_in)

    def claim(self, owner, *patterns, name=None):
        name = name or owner
        for by_language in patterns:
            for language, names in by_language.items():
                for generated in names.format(x=name, X=pascal(name)).split():
                    self._owners[language, generated].add(owner)

    def collisions(self):
        return {
            (language, self._name, *sorted(owners))
            for (language, _), owners in self._owners.items()
            if len(owners) > 1
        }


def pascal(name):
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def collisions(files):
    """For each: the language, the message, service or package, and the names that collide."""
    packages = {file.package: Scope(file.package, EVERY_PACKAGE_HAS) for file in files}
    scopes = list(packages.values())
    for file in files:
        _claim_top_names(packages[file.package], file)
        for message in file.message_type:
            scopes += _message_scopes(message, f"{file.package}.{message.name}")
        for service in file.service:
            scopes.append(Scope(f"{file.package}.{service.name}", {}))
            for method in service.method:
                scopes[-1].claim(method.name, METHOD)
    return set().union(*(scope.collisions() for scope in scopes))


def _claim_top_names(package, file):
    types = [each.name for each in (*file.message_type, *file.enum_type)]
    for name in types:
        package.claim(name, TOP_TYPE)
    for service in file.service:
        package.claim(service.name, SERVICE)
    path = PurePosixPath(file.name)
    java_class = "{X}OuterClass" if pascal(path.stem) in types else "{X}"
    package.claim(path.name, {"Java": java_class, "C#": "{X}Reflection"}, name=path.stem)


def _message_scopes(message, full_name):
    scope = Scope(full_name, EVERY_MESSAGE_HAS)
    scope.claim("(its own name)", OWN_NAME, name=message.name)
    maps = {each.name for each in message.nested_type if each.options.map_entry}
    nested = [each for each in message.nested_type if each.name not in maps]
    # Go names both a nested type and the case of a oneof Message_Name.
    go_type = {"Go": message.name + "_{X}"}
    for each in (*nested, *message.enum_type):
        scope.claim(each.name, NESTED_TYPE, go_type)
    for field in message.field:
        scope.claim(field.name, FIELD, *OF_TYPE.get(field.type, []))
        if field.label == Field.LABEL_REPEATED:
            scope.claim(field.name, REPEATED)
        if field.type_name.rpartition(".")[2] in maps:
            scope.claim(field.name, MAP)
        if field.proto3_optional:
            scope.claim(field.name, WITH_PRESENCE)
        elif field.HasField("oneof_index"):
            scope.claim(field.name, WITH_PRESENCE, go_type)
            scope.claim(message.oneof_decl[field.oneof_index].name, ONEOF)
    yield scope
    for each in nested:
        yield from _message_scopes(each, f"{full_name}.{each.name}")
