import type { api } from "tablefold";
import { marginText, nameOf, withNamesIsolated } from "./phrases.js";

/** The referee's own book-keeping, which means nothing to a player. */
const UNSPOKEN = new Set<api.EventKind | undefined>([
  "EVENT_KIND_CREATED",
  "EVENT_KIND_TOKEN_REPLACED",
  "EVENT_KIND_CLAIM",
  "EVENT_KIND_VOID",
  "EVENT_KIND_CLOSED",
]);

interface Facts {
  RaceLost: api.RaceLost;
  ClaimDropped: api.ClaimDropped;
  PlayerTalked: api.PlayerTalked;
}

export function factOf<Name extends keyof Facts>(event: api.Event, name: Name) {
  const fact = event.facts?.find((each) => each["@type"].endsWith(`/tablefold.api.v1.${name}`));
  return fact as Facts[Name] | undefined;
}

/** Empty for an event that is not worth a line. */
export function eventText(event: api.Event, match: api.MatchInfo): string {
  const lost = factOf(event, "RaceLost");
  if (lost) return raceText(lost, match);
  if (event.kind === "EVENT_KIND_OUTAGE") return "The site was away, so the clocks stood still.";
  return UNSPOKEN.has(event.kind) ? "" : withNamesIsolated(event.text ?? "", match);
}

function raceText(lost: api.RaceLost, match: api.MatchInfo): string {
  const [loser, margin] = [nameOf(match, lost.seat), marginText(lost.marginMicros)];
  if (!lost.winningSeat) return `${loser} was too late, by ${margin}.`;
  return `${nameOf(match, lost.winningSeat)} beat ${loser} to it, by ${margin}.`;
}

/** Why a player's own move was not made. Empty if it was. */
export function verdictText({ raceLost, refused }: api.MoveResult, match: api.MatchInfo): string {
  if (refused?.reason === "NOT_SEEN" || refused?.reason === "NOT_ASKED") {
    return "The table changed before your move got there.";
  }
  if (!raceLost) return refused?.message ?? "";
  const margin = marginText(raceLost.marginMicros);
  if (!raceLost.winningSeat) return `You were too late, by ${margin}.`;
  return `${nameOf(match, raceLost.winningSeat)} beat you to it, by ${margin}.`;
}
