import type { api } from "tablefold";

const LIST = new Intl.ListFormat("en-GB");
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const DATE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function listed(items: string[]): string {
  return LIST.format(items);
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function nameOf(match: api.MatchInfo, seat: number | undefined): string {
  return isolated(match.players?.find((player) => player.seat === seat)?.name ?? "The table");
}

/** A name that runs from right to left would take the figures and signs after it along. */
function isolated(name: string): string {
  return RIGHT_TO_LEFT.test(name) ? `\u2068${name}\u2069` : name;
}

/** A game's own sentence, with each player's name kept apart from the words round it. */
export function withNamesIsolated(text: string, { players = [] }: api.MatchInfo): string {
  const names = players.map(({ name }) => name!).filter((name) => RIGHT_TO_LEFT.test(name));
  return names
    .toSorted((one, other) => other.length - one.length)
    .reduce((sentence, name) => sentence.replaceAll(name, isolated), text);
}

export function dateText(micros = "0"): string {
  return DATE.format(Number(micros) / 1000);
}

export function clockText(seconds: number): string {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours >= 48) return counted(Math.floor(hours / 24), "day");
  if (hours > 0) return `${hours} h ${minutes} min`;
  return `${minutes}:${String(whole % 60).padStart(2, "0")}`;
}

export function marginText(micros = "0"): string {
  const ms = Number(micros) / 1000;
  if (ms < 1) return "less than a millisecond";
  return ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} seconds`;
}

export function playersText({ minPlayers, maxPlayers }: api.GameInfo): string {
  return `${minPlayers === maxPlayers ? "" : `${minPlayers}–`}${counted(maxPlayers!, "player")}`;
}

export function winnersText(match: api.MatchInfo, ownSeat = 0): string {
  const first = match.outcome?.standings?.filter(({ rank }) => rank === 1) ?? [];
  const names = first.map(({ seat }) => (seat === ownSeat ? "You" : nameOf(match, seat)));
  if (first.length === 0) return "No result";
  if (first.length > 1) return `${listed(names)} share first place`;
  return first[0]!.seat === ownSeat ? "You win" : `${names[0]} wins`;
}
