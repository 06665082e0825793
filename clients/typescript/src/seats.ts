// A seat's token lasts as long as its tab: a reload keeps the seat, and another tab is another player.

import { byId } from "./dom";
import { baseUrl, lobby, randomId, retrying } from "./server";

// One for each load of the page, so that a double click takes one seat.
const newToken = randomId();

export function tokenFor(matchId: string): string {
  return sessionStorage.getItem(`${baseUrl} ${matchId}`) ?? "";
}

export async function join(matchId: string): Promise<void> {
  const { token } = await retrying(lobby.joinMatch, {
    matchId,
    token: newToken,
    name: byId<HTMLInputElement>("name").value,
    entropy: crypto.getRandomValues(new Uint8Array(16)),
  });
  sessionStorage.setItem(`${baseUrl} ${matchId}`, token);
}
