import type { api, Table } from "tablefold";
import { type Child, h } from "../ui/dom.js";
import type { Screen } from "../ui/screen.js";
import { problemText } from "../words/problems.js";

export function talkForm(screen: Screen, table: Table, match: api.MatchInfo, seat: number): Child {
  const isMuted = match.players?.some((player) => player.seat === seat && player.muted);
  if (!seat || match.settings?.noTalk || match.status === "MATCH_STATUS_CLOSED") return undefined;
  if (isMuted) return h("p.faint", {}, "The host has muted you.");
  const onsubmit = async (event: Event) => {
    event.preventDefault();
    const field = (event.target as HTMLFormElement).querySelector("input")!;
    const text = field.value.trim();
    if (!text) return;
    field.value = "";
    const failure = await table.talk(text).then(({ refused }) => refused?.message, problemText);
    if (!failure) return;
    screen.notify(failure);
    field.value ||= text;
  };
  const field = {
    "aria-label": "Say something",
    placeholder: "Say something",
    autocomplete: "off",
  };
  return h("form.link", { onsubmit }, h("input", field), h("button", {}, "Send"));
}
