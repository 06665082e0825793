// The server's messages are for programmers and operators. These are for players.

import { type Reason, TablefoldError } from "tablefold";

const BUSY = "The site is too busy just now. Try again in a moment.";
const AWAY = "The site can't be reached just now. Try again in a moment.";
const BROKEN = "Something went wrong on the site. Try again later.";
const NO_MATCH = "There is no such match. It may have been deleted, or the link may be cut short.";

const TEXTS: Partial<Record<Reason, string>> = {
  UNKNOWN_GAME: "This site doesn't have that game.",
  UNKNOWN_MATCH: NO_MATCH,
  TOKEN_MISSING: "This match is not open to spectators.",
  TOKEN_INVALID: "You no longer have a seat in this match.",
  API_KEY_INVALID: "You can't do that here without signing in or being invited by the site.",
  SIGN_IN_REQUIRED: "Sign in on this site first, and then come back.",
  PLAYER_TOKEN_INVALID: "Your sign-in has run out. Sign in on this site again.",
  INVITATION_INVALID: "This table is by invitation. Ask its host for your own link.",
  MATCH_FULL: "Every seat at this table is taken.",
  MATCH_CLOSED: "This match is over.",
  MATCH_NOT_CLOSED: "That has to wait until the match is over.",
  RATE_LIMITED: "That was too much at once. Wait a little, and try again.",
  SERVER_FULL: BUSY,
  STORE_FULL: BUSY,
  NO_DATABASE: "This site doesn't keep that.",
  LOG_DAMAGED: "This match's record is damaged, and can't be shown.",
  NEWER_FORMAT: BROKEN,
  GAME_FAULT: "The game couldn't make that move. Nothing has changed: try another.",
  INTERNAL: BROKEN,
};

export function problemText(error: unknown): string {
  if (error instanceof DOMException && error.name === "SecurityError") {
    return "This page keeps your seats in the browser. Allow it to store data, and try again.";
  }
  if (!(error instanceof TablefoldError)) {
    if (!(error instanceof DOMException && error.name === "AbortError")) console.error(error);
    return "Something went wrong in this page. Reload it: your seats are kept.";
  }
  if (error.code === "UNAVAILABLE" || error.code === "DEADLINE_EXCEEDED") return AWAY;
  // The rest name something that the player typed or chose.
  return TEXTS[error.reason!] ?? error.message;
}
