import { type api, Client, type Reason, TablefoldError } from "tablefold";

/** It has a "change" event whenever the socket is lost or found. */
export const connection = Object.assign(new EventTarget(), { isLost: false });

export const client = new Client(new URL(".", location.href).href, {
  onConnection: (problem) => {
    connection.isLost = problem !== undefined;
    connection.dispatchEvent(new Event("change"));
  },
});

const known = new Map<string, api.GameInfo>();

/** The server's games, by id. */
export async function games(): Promise<ReadonlyMap<string, api.GameInfo>> {
  if (known.size > 0) return known;
  const pages = await allPages((pageToken) => client.lobby.listGames({ pageToken }));
  for (const game of pages.flatMap((page) => page.games ?? [])) known.set(game.game!, game);
  return known;
}

export async function gameCalled(id = ""): Promise<api.GameInfo> {
  const game = (await games()).get(id);
  if (!game) throw new TablefoldError("NOT_FOUND", "No such game.", "UNKNOWN_GAME");
  return game;
}

export async function allPages<Page extends { nextPageToken?: string }>(
  fetch: (pageToken?: string) => Promise<Page>,
): Promise<Page[]> {
  const pages: Page[] = [];
  do pages.push(await fetch(pages.at(-1)?.nextPageToken));
  while (pages.at(-1)!.nextPageToken);
  return pages;
}

export function isReason(error: unknown, ...reasons: Reason[]): boolean {
  return error instanceof TablefoldError && reasons.includes(error.reason!);
}

/** Gives nothing if the call fails for one of these reasons. */
export function unless<T>(reasons: Reason[], call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) => {
    if (isReason(error, ...reasons)) return undefined;
    throw error;
  });
}

export function randomBytes(count: number): string {
  return btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(count))));
}
