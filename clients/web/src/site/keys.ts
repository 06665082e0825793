// A match's tokens are saved before they are sent, so that closing a tab never loses a seat.

import { randomBytes } from "./server.js";

export interface Keys {
  seat?: string;
  host?: string;
  /** One that came in a link: a seat's, the host's or a spectator's. */
  given?: string;
}

const PREFIX = "tablefold.match.";

export function keysOf(matchId: string): Keys {
  return JSON.parse(localStorage.getItem(PREFIX + matchId) ?? "{}");
}

export function saveKeys(matchId: string, keys: Keys): void {
  localStorage.setItem(PREFIX + matchId, JSON.stringify({ ...keysOf(matchId), ...keys }));
}

export function newToken(): string {
  return randomBytes(24);
}
