import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";
import { factOf } from "../words/events.js";
import { listed, marginText, nameOf } from "../words/phrases.js";

export interface Race {
  /** The event that won it. */
  seq: number;
  text: string;
}

export function racesIn(events: api.Event[], match: api.MatchInfo): Race[] {
  const losses = new Map<number, api.RaceLost[]>();
  for (const lost of events.flatMap((event) => factOf(event, "RaceLost") ?? [])) {
    losses.set(lost.winningSeq!, [...(losses.get(lost.winningSeq!) ?? []), lost]);
  }
  return [...losses].map(([seq, all]) => {
    const losers = all.map(
      (lost) => `${nameOf(match, lost.seat)} by ${marginText(lost.marginMicros)}`,
    );
    const { winningSeat } = all[0]!;
    return {
      seq,
      text: `${winningSeat ? nameOf(match, winningSeat) : "The clock"} beat ${listed(losers)}`,
    };
  });
}

export function drawRaces(races: Race[], seek: (seq: number) => void): Child {
  const lines = races.map(({ seq, text }) =>
    h("li", {}, h("button.plain", { onclick: () => seek(seq) }, text)),
  );
  return lines.length > 0 && h("section.races", {}, h("h2", {}, "Races"), h("ul", {}, lines));
}
