// The form for a new table: what any match can choose, and then its game's own options.

import type { api } from "tablefold";
import { type Child, h, type Props } from "../ui/dom.js";
import { capitalized } from "../words/phrases.js";
import { levelOptions } from "./levels.js";
import type { Plan } from "./starting.js";

const CLOCKS: Record<string, api.MatchSettings> = {
  "No clock": {},
  "30 seconds a move": { turnSeconds: 30, outOfTime: "OUT_OF_TIME_STAND_IN" },
  "2 minutes a move": { turnSeconds: 120, outOfTime: "OUT_OF_TIME_STAND_IN" },
  "A day a move": { turnSeconds: 86_400, outOfTime: "OUT_OF_TIME_FORFEIT" },
  "10 minutes each, and 5 seconds a turn": {
    bankSeconds: 600,
    incrementSeconds: 5,
    outOfTime: "OUT_OF_TIME_FORFEIT",
  },
};
const AUDIENCES: Record<string, api.MatchSettings> = {
  "Anyone with the link": {},
  "Everyone: list it on this site": { unlisted: false },
  Nobody: { spectators: "SPECTATORS_NOBODY" },
};
const PACES: Record<string, api.BotSeat> = {
  "Like a person": {},
  Slowly: { reactionSeconds: 2 },
  "At once": { reactionSeconds: 0 },
};

export function optionFields(game: api.GameInfo): Child {
  const { minPlayers = 1, maxPlayers = 1 } = game;
  const counts = Array.from({ length: maxPlayers - minPlayers + 1 }, (_, n) =>
    String(minPlayers + n),
  );
  const own = settable(game).map(optionField);
  return [
    h("label", {}, "Players", select({ name: "players" }, counts)),
    h("label", {}, "Clock", select({ name: "clock" }, Object.keys(CLOCKS))),
    h("label", {}, "Who can watch", select({ name: "audience" }, Object.keys(AUDIENCES))),
    h("label", {}, "Bots", h("select", { name: "level" }, levelOptions())),
    h("label", {}, "Bots move", select({ name: "pace" }, Object.keys(PACES))),
    own.length > 0 && h("details", {}, h("summary", {}, "The game's options"), own),
  ];
}

export function planFrom(game: api.GameInfo, form: HTMLFormElement): Plan {
  const typed = new FormData(form);
  const field = (name: string) => String(typed.get(name) ?? "");
  const config: api.Any = { "@type": `type.googleapis.com/${game.configType}` };
  for (const option of settable(game)) {
    const value = field(`option ${option.name}`);
    if (isSwitch(option)) config[option.name!] = value !== "";
    else if (value) config[option.name!] = option.choices ? value : Number(value);
  }
  const chosen = { ...CLOCKS[field("clock")], ...AUDIENCES[field("audience")] };
  const settings = { players: Number(field("players")), ...chosen };
  const bot = { ...PACES[field("pace")], level: field("level") as api.BotLevel };
  return { config, settings, bot };
}

/** An option that is a list or a message needs a program to set it. */
function settable({ options = [] }: api.GameInfo): api.OptionInfo[] {
  return options.filter(
    (each) => isSwitch(each) || each.choices || (each.min ?? each.max) !== undefined,
  );
}

function isSwitch({ defaultValue }: api.OptionInfo): boolean {
  return defaultValue === "on" || defaultValue === "off";
}

function optionField(option: api.OptionInfo): Child {
  const { name: id = "", description, defaultValue, choices, min, max } = option;
  const name = `option ${id}`;
  let input = h("input", {
    name,
    type: "number",
    min,
    max,
    step: "any",
    placeholder: defaultValue && String(Number(defaultValue)),
  });
  if (isSwitch(option))
    input = h("input", { name, type: "checkbox", checked: defaultValue === "on" });
  if (choices) {
    // An enum's values start with the name of their type.
    input = select({ name, value: defaultValue }, choices, (each) =>
      inWords(each.toLowerCase().replace(`${id}_`, "")),
    );
  }
  return h("label", {}, inWords(id), input, h("span.faint", {}, description));
}

function inWords(name: string): string {
  return capitalized(name.replaceAll("_", " "));
}

function select(props: Props, values: string[], textOf = (value: string) => value) {
  return h(
    "select",
    props,
    values.map((value) => h("option", { value }, textOf(value))),
  );
}
