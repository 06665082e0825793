// How well the server's bots play, wherever one is seated.

import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";

const LEVELS: Partial<Record<api.BotLevel, string>> = {
  // Not "sensible": in a game with no bot of its own, it plays at random.
  BOT_LEVEL_SENSIBLE: "Default bot",
  BOT_LEVEL_SEARCH: "Search bot, which thinks ahead",
  BOT_LEVEL_RANDOM: "Random bot",
};

/** For a list whose value is a `BotLevel`. */
export function levelOptions(): Child {
  return Object.entries(LEVELS).map(([value, text]) => h("option", { value }, text));
}
