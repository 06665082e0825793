// A seat's token lasts as long as its tab: a reload keeps the seat, and another tab is another player.

import { byId } from "./dom";
import { baseUrl, lobby, randomId, retrying } from "./server";

export function tokenFor(matchId: string): string {
  return sessionStorage.getItem(`${baseUrl} ${matchId}`) ?? "";
}

export async function join(matchId: string): Promise<void> {
  const { token } = await retrying(lobby.joinMatch, {
    matchId,
    token: randomId(),
    name: byId<HTMLInputElement>("name").value,
    entropy: crypto.getRandomValues(new Uint8Array(16)),
  });
  sessionStorage.setItem(`${baseUrl} ${matchId}`, token);
}
