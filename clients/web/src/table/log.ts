import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";
import { eventText, factOf } from "../words/events.js";

/** The replay has the rest. */
export const LINES_SHOWN = 300;

export function drawLog(events: api.Event[], match: api.MatchInfo, isSpoken: boolean): Child {
  const lines = events.slice(-LINES_SHOWN).map((event) => {
    const said = factOf(event, "PlayerTalked");
    const text = said
      ? [h("b", {}, h("bdi", {}, said.name), ": "), h("bdi", {}, said.text)]
      : eventText(event, match);
    return text && h(said ? "p.talk" : "p", { key: event.seq }, text);
  });
  const live = isSpoken ? "polite" : "off";
  return h(
    "div.log",
    { role: "log", "aria-label": "Moves and talk", "aria-live": live, tabindex: 0 },
    lines,
  );
}

export function lastLine(events: api.Event[], match: api.MatchInfo): string {
  const last = events.findLast((event) => eventText(event, match));
  return last ? eventText(last, match) : "";
}
