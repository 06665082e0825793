// A plug-in for buf that writes the contracts' JSON forms as types, and a table of their methods.
// protoc-gen-es has such types too, but they import its runtime, which every user would then need.

import { ScalarType } from "@bufbuild/protobuf";
import { nestedTypes } from "@bufbuild/protobuf/reflect";
import { createEcmaScriptPlugin, runNodeJs } from "@bufbuild/protoplugin";

const { BOOL, BYTES, STRING, INT64, UINT64, SINT64, FIXED64, SFIXED64 } = ScalarType;
const STRINGS = [BYTES, STRING, INT64, UINT64, SINT64, FIXED64, SFIXED64];

const nameOf = (type) => (type.parent ? `${nameOf(type.parent)}_${type.name}` : type.name);

function singular(field) {
  const type = field.message ?? field.enum;
  if (type?.typeName === "google.protobuf.Any") return "Any";
  if (type) return type.typeName.startsWith("tablefold.") ? nameOf(type) : "unknown";
  if (field.scalar === BOOL) return "boolean";
  return STRINGS.includes(field.scalar) ? "string" : "number";
}

function typeOf(field) {
  if (field.fieldKind === "map") return `{ [key: string]: ${singular(field)} }`;
  return singular(field) + (field.fieldKind === "list" ? "[]" : "");
}

function printType(out, type) {
  out.print(out.jsDoc(type));
  if (type.kind === "enum") {
    out.print(`export type ${nameOf(type)} =`);
    for (const value of type.values) out.print(`  | "${value.name}"`);
    return;
  }
  out.print(`export interface ${nameOf(type)} {`);
  for (const field of type.fields) {
    out.print(out.jsDoc(field, "  "));
    out.print(`  ${field.jsonName}?: ${typeOf(field)};`);
  }
  out.print("}");
}

/** `fetch` can't stream a request, so methods that need that are left out. */
const callable = (service) =>
  service.methods.filter(({ methodKind }) => ["unary", "server_streaming"].includes(methodKind));

function printService(out, service) {
  out.print(out.jsDoc(service));
  out.print(`export interface ${service.name} {`);
  for (const method of callable(service)) {
    const answer = method.methodKind === "unary" ? "Promise" : "AsyncGenerator";
    const given = `request?: ${nameOf(method.input)}, options?: { signal?: AbortSignal }`;
    out.print(out.jsDoc(method, "  "));
    out.print(`  ${method.localName}(${given}): ${answer}<${nameOf(method.output)}>;`);
  }
  out.print("}");
}

function generateTs(schema) {
  const api = schema.generateFile("api.ts");
  api.print("/** One of a game's own messages: its type's URL, and its fields. */");
  api.print('export interface Any { "@type": string; [field: string]: unknown }');
  const methods = {};
  for (const file of schema.files) {
    for (const type of nestedTypes(file)) {
      if (type.kind !== "service") printType(api, type);
    }
    for (const service of file.services) {
      printService(api, service);
      const kinds = callable(service).map(({ name, methodKind }) => [name, methodKind]);
      methods[service.name] = Object.fromEntries(kinds);
    }
  }
  const table = JSON.stringify(methods, null, 2);
  schema.generateFile("methods.ts").print(`export const METHODS = ${table} as const;`);
}

runNodeJs(createEcmaScriptPlugin({ name: "tablefold-json-types", version: "v1", generateTs }));
