// The ways to start a match. Every table is private unless its host asks for it to be listed.

import type { api } from "tablefold";
import { href } from "../route.js";
import { keysOf, newToken, saveKeys } from "../site/keys.js";
import { client, randomBytes, unless } from "../site/server.js";
import { savedName } from "../site/visitor.js";
import type { Screen } from "../ui/screen.js";

export type Opponents = "bots" | "friends" | "only bots";

export interface Plan {
  settings?: api.MatchSettings;
  config?: api.Any;
  bot?: api.BotSeat;
}

export const AMONG_PEOPLE: api.MatchSettings = {
  arbitration: "ARBITRATION_REACTION",
  lastWordSeconds: 30,
};

export async function startMatch(
  game: api.GameInfo,
  opponents: Opponents,
  screen: Screen,
  plan: Plan = {},
) {
  const withFriends = opponents === "friends";
  const players = plan.settings?.players || (withFriends ? game.maxPlayers! : game.minPlayers!);
  const amongPeople = { ...AMONG_PEOPLE, hostStarts: true };
  const bots = { bots: players - 1, friends: 0, "only bots": players }[opponents];
  const host = newToken();
  const { match } = await client.lobby.createMatch(
    {
      game: game.game,
      config: plan.config,
      settings: { unlisted: true, ...(withFriends && amongPeople), ...plan.settings, players },
      bots: Array.from({ length: bots }, () => plan.bot ?? {}),
      hostToken: host,
    },
    { signal: screen.signal },
  );
  const matchId = match!.matchId!;
  saveKeys(matchId, { host });
  if (bots < players) await takeSeat(matchId);
  screen.go(href("match", matchId));
}

export async function takeSeat(matchId: string, invitationCode = "", seat = 0): Promise<void> {
  // A saved token that still works has a seat already, taken in another tab or by a lost call.
  const { seat: saved } = keysOf(matchId);
  if (saved && (await unless(["TOKEN_INVALID"], client.lobby.getMatch({ matchId, token: saved }))))
    return;
  const token = newToken();
  saveKeys(matchId, { seat: token });
  const [name, entropy] = [playerName(), randomBytes(32)];
  await client.lobby.joinMatch({ matchId, token, name, seat, invitationCode, entropy });
}

export function playerName(): string {
  return savedName().trim() || "Guest";
}
