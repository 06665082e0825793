// Prints what the installed client exports, with its members, one to a line.

import { resolve } from "node:path";
import * as client from "tablefold";
import { API, SymbolFlags } from "typescript/sync";

const entry = resolve("node_modules/tablefold/dist/index.d.ts");
const compiler = new API();
const { checker } = compiler.createProgram([entry], { strict: true }).getProject();

const isOurs = (symbol) =>
  symbol.declarations.every((each) => each.path.includes("/node_modules/tablefold/dist/"));

function* members(name, type) {
  if (type.isUnionType()) {
    yield* type.getTypes().map((each) => `${name} may be ${checker.typeToString(each)}`);
    return;
  }
  for (const member of checker.getPropertiesOfType(type).filter(isOurs)) {
    // The compiler's name for `[Symbol.asyncIterator]` ends with a number that varies.
    if (!member.name.startsWith("#")) yield `${name}.${member.name.replace(/^__|@\d+$/g, "")}`;
  }
}

function* exported(prefix, module) {
  for (const each of checker.getExportsOfModule(module)) {
    const symbol = each.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(each) : each;
    const name = prefix + each.name;
    yield name;
    if (name in client) yield `${name} is a value`;
    if (symbol.flags & SymbolFlags.Module) yield* exported(`${name}.`, symbol);
    if (symbol.flags & SymbolFlags.Type) {
      yield* members(name, checker.getDeclaredTypeOfSymbol(symbol));
    }
  }
}

console.log([...exported("", checker.getSymbolOfSourceFile(entry))].join("\n"));
compiler.close();
