// The page is the lobby, or with ?match=ID that match.

import { ConnectError } from "@connectrpc/connect";
import { byId, element, say } from "./dom";
import type { GameInfo } from "./gen/tablefold/api/v1/lobby_pb";
import { Arbitration, MatchStatus } from "./gen/tablefold/api/v1/match_pb";
import { showMatch } from "./match";
import { join } from "./seats";
import { lobby, randomId, retrying } from "./server";

function linkTo(matchId?: string): string {
  const url = new URL(location.href);
  if (matchId) url.searchParams.set("match", matchId);
  else url.searchParams.delete("match");
  return url.href;
}

async function startTakeover(withBots: boolean): Promise<void> {
  const players = Math.trunc(Number(byId<HTMLInputElement>("players").value)) || 2;
  const { match } = await retrying(lobby.createMatch, {
    game: "takeover",
    hostToken: randomId(),
    settings: { players, arbitration: Arbitration.REACTION },
    bots: Array.from({ length: withBots ? players - 1 : 0 }, () => ({})),
  });
  await join(match!.matchId);
  location.assign(linkTo(match!.matchId));
}

async function showLobby(games: GameInfo[]): Promise<void> {
  byId("lobby").hidden = false;
  const takeover = games.find(({ game }) => game === "takeover");
  say("summary", takeover?.summary ?? "");
  say("how-to-play", takeover?.rules ?? "");
  // The second click of a double click would create a second match.
  byId("play-bots").onclick = ({ detail }) => detail < 2 && startTakeover(true);
  byId("play-people").onclick = ({ detail }) => detail < 2 && startTakeover(false);
  for (;;) {
    const { matches } = await retrying(lobby.listMatches, { pageSize: 30 });
    const rows = matches.map(({ matchId, game, status, players }) => {
      const title = games.find((each) => each.game === game)?.title ?? game;
      const link = element("a", "", `${title} · ${MatchStatus[status].toLowerCase()}`);
      link.href = linkTo(matchId);
      return element("li", "", [
        link,
        element("p", "", players.map(({ name }) => name).join(", ")),
      ]);
    });
    byId("matches").replaceChildren(...(rows.length ? rows : [element("li", "", "None yet.")]));
    await new Promise((resolve) => setTimeout(resolve, 5000));
  }
}

async function main(): Promise<void> {
  const name = byId<HTMLInputElement>("name");
  name.value = sessionStorage.getItem("name") ?? "";
  name.oninput = () => sessionStorage.setItem("name", name.value);
  byId<HTMLAnchorElement>("home").href = linkTo();

  const matchId = new URLSearchParams(location.search).get("match");
  const { games } = await retrying(lobby.listGames, { withDescriptors: matchId !== null });
  await (matchId ? showMatch(matchId, games) : showLobby(games));
}

// Each of the server's errors is a sentence that says what to do.
addEventListener("unhandledrejection", (event) => {
  say("problem", ConnectError.from(event.reason).rawMessage);
  if (event.reason instanceof ConnectError) event.preventDefault();
});
void main();
