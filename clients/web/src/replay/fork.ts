// Playing on from one moment of a closed match, in a new match of one's own.

import { type api, TablefoldError } from "tablefold";
import { levelOptions } from "../lobby/levels.js";
import { AMONG_PEOPLE, takeSeat } from "../lobby/starting.js";
import { Host } from "../match/host.js";
import { href } from "../route.js";
import { newToken, saveKeys } from "../site/keys.js";
import { client } from "../site/server.js";
import { dialog } from "../ui/dialog.js";
import { type Child, h } from "../ui/dom.js";
import type { Screen } from "../ui/screen.js";
import type { Frame } from "./reel.js";

const [ME, FRIEND] = ["me", "friend"];

interface Parent {
  matchId: string;
  token: string;
}

/** `eyes` is the seat that the visitor looks through, or zero. */
export async function playFromHere(
  screen: Screen,
  parent: Parent,
  frame: Frame,
  eyes: number,
): Promise<void> {
  const players = (frame.match.players ?? []).filter(({ resigned }) => !resigned);
  const chosen = await askWhoPlays(players, suggestedSeat(players, frame, eyes));
  if (!chosen) return;
  const seats = players.map(({ seat }) => ({ seat: seat!, who: chosen.get(`seat ${seat}`) }));
  const own = seats.find(({ who }) => who === ME)?.seat;
  const withFriends = seats.some(({ who }) => who === FRIEND);
  const host = newToken();
  const { match } = await client.lobby.forkMatch({
    ...parent,
    seq: frame.seq,
    redeal: chosen.has("redeal"),
    settings: { unlisted: true, ...(withFriends && AMONG_PEOPLE) },
    bots: seats
      .filter(({ who }) => who !== ME && who !== FRIEND)
      .map(({ seat, who }) => ({ seat, level: who as api.BotLevel })),
    hostToken: host,
  });
  const matchId = match!.matchId!;
  saveKeys(matchId, { host });
  if (match!.players?.some(({ seat }) => seat === own)) {
    await new Host(matchId).order({ abort: {} });
    throw new TablefoldError("INVALID_ARGUMENT", `Seat ${own} is out of play. Choose another.`);
  }
  if (own) await takeSeat(matchId, "", own);
  screen.go(href("match", matchId));
}

function suggestedSeat(players: api.Player[], { update }: Frame, eyes: number): number {
  const playing = players.map(({ seat }) => seat);
  const asked = (update.prompts ?? []).filter(({ optional }) => !optional).map(({ seat }) => seat);
  return [eyes, ...asked, ...playing].find((seat) => playing.includes(seat)) ?? 0;
}

async function askWhoPlays(players: api.Player[], own: number): Promise<FormData | undefined> {
  let chosen: FormData | undefined;
  const onclick = (event: Event) => {
    chosen = new FormData((event.target as HTMLButtonElement).form!);
  };
  await dialog(
    "Play from here",
    [
      h("p.faint", {}, "A new match starts from this moment, with no clock. Who takes each seat?"),
      players.map((player) => seatField(player, player.seat === own)),
      h(
        "label.switch",
        {},
        h("input", { name: "redeal", type: "checkbox" }),
        "Deal the hidden cards again",
      ),
    ],
    [h("button.primary", { onclick }, "Start"), h("button", {}, "Go back")],
  );
  return chosen;
}

function seatField({ seat, name }: api.Player, isOwn: boolean): Child {
  const value = isOwn ? ME : "BOT_LEVEL_SENSIBLE";
  return h(
    "label",
    {},
    `Seat ${seat}, in place of ${name}`,
    h(
      "select",
      { name: `seat ${seat}`, value, onchange: leaveOtherSeat },
      h("option", { value: ME }, "Me"),
      h("option", { value: FRIEND }, "A friend"),
      levelOptions(),
    ),
  );
}

/** A visitor has one seat, so a bot takes the one that they had. */
function leaveOtherSeat(event: Event): void {
  const changed = event.target as HTMLSelectElement;
  if (changed.value !== ME) return;
  for (const other of changed.form!.querySelectorAll("select")) {
    if (other !== changed && other.value === ME) other.value = "BOT_LEVEL_SENSIBLE";
  }
}
