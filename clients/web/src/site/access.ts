import { type api, TablefoldError } from "tablefold";
import { keysOf, saveKeys } from "./keys.js";
import { client, unless } from "./server.js";
import { visitor } from "./visitor.js";

/** A match, and the best right that this browser has to it. */
export interface Access extends api.GetMatchResponse {
  match: api.MatchInfo;
  token: string;
}

export async function accessTo(matchId: string, signal: AbortSignal): Promise<Access> {
  await visitor();
  const keys = keysOf(matchId);
  let best: Access | undefined;
  // With no token, a player who is signed in is known by their identity.
  for (const name of ["seat", "given", undefined, "host"] as const) {
    const token = name ? keys[name] : "";
    if (token === undefined) continue;
    const asked = client.lobby.getMatch({ matchId, token }, { signal });
    const found = await unless(["TOKEN_INVALID"], asked);
    if (!found) {
      if (name === "given") saveKeys(matchId, { given: undefined });
      continue;
    }
    const access = { ...found, match: found.match!, token };
    if (found.seat) return access;
    if (!best?.cursor) best = access;
  }
  if (best) return best;
  throw new TablefoldError("PERMISSION_DENIED", "The host has removed you from this table.");
}
