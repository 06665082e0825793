// What a player, or the host, does seldom.

import type { Snapshot, Table } from "tablefold";
import { href } from "../route.js";
import { confirmed, dialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { Host } from "./host.js";
import type { Shortcuts } from "./shortcuts.js";

const HELP =
  "Pick a piece that is outlined, or a button under the table. To read a piece, point at it or hold it. " +
  "On a keyboard, Tab and the arrows go from move to move, Enter picks, and Escape takes a pick back.";

export async function showMenu({ match, seat }: Snapshot, table: Table, shortcuts: Shortcuts) {
  const { matchId = "", players = [], outcome, settings } = match;
  const items = new Map<string, () => unknown>();
  items.set(outcome ? "Watch the replay" : "Look back over the match", () => {
    location.hash = href("replay", matchId);
  });
  const inPlay = outcome ? [] : players.filter(({ resigned }) => !resigned);
  if (inPlay.some((player) => player.seat === seat)) {
    items.set(`Turn single-key moves ${shortcuts.isOn ? "off" : "on"}`, () => {
      shortcuts.isOn = !shortcuts.isOn;
    });
    items.set("Resign", async () => {
      if (await confirmed("Resign?", "You leave the match, and finish last.", "Resign"))
        await table.resign();
    });
  }
  const host = Host.of(matchId);
  if (host && !outcome && !settings?.rated) {
    if (match.status === "MATCH_STATUS_PAUSED")
      items.set("Resume the match", () => host.order({ resume: {} }));
    else items.set("Pause the match", () => host.order({ pause: {} }));
    for (const player of inPlay.filter((each) => each.seat !== seat && !each.bot)) {
      const order = { [player.muted ? "unmute" : "mute"]: { seat: player.seat } };
      items.set(`${player.muted ? "Unmute" : "Mute"} ${player.name}`, () => host.order(order));
      items.set(`Remove ${player.name}`, () => host.remove(player));
    }
    items.set("Cancel the match", () => host.cancel());
  }
  const buttons = [...items.keys()].map((text) => h("button", { value: text }, text));
  const chosen = await dialog("This match", [h("div.menu", {}, buttons), h("p.faint", {}, HELP)]);
  await items.get(chosen)?.();
}
