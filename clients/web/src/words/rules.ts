import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";

export function rulesOf(game: api.GameInfo): Child {
  const paragraphs = game.rules?.split("\n\n").map((paragraph) => h("p.rule", {}, paragraph));
  return [paragraphs, creditOf(game)];
}

export function creditOf({ credit }: api.GameInfo): Child {
  return credit && h("p.faint", {}, `Design: ${credit}`);
}
