// A match that has not started: who is there, the link to send, and a seat to take.

import type { api } from "tablefold";
import { levelOptions } from "../lobby/levels.js";
import { nameField, topBar } from "../lobby/parts.js";
import { href } from "../route.js";
import type { Visitor } from "../site/visitor.js";
import { type Moment, presenceMark } from "../table/felt.js";
import { type Child, h } from "../ui/dom.js";
import { linkField } from "../ui/link.js";
import type { Screen } from "../ui/screen.js";
import { originNote } from "../words/origin.js";
import { counted } from "../words/phrases.js";
import { rulesOf } from "../words/rules.js";
import { Host } from "./host.js";

interface Room extends Pick<Moment, "match" | "seat" | "presentSeats"> {
  screen: Screen;
  game: api.GameInfo;
  visitor: Visitor;
  join: () => Promise<void>;
  leave: () => Promise<void>;
}

export function drawWaitingRoom(room: Room): Child {
  const { screen, game, match, seat } = room;
  const { matchId = "", players = [], settings = {} } = match;
  const host = Host.of(matchId);
  const free = settings.players! - players.length;
  const button = (name: string, text: string, work: () => Promise<unknown>, disabled = false) =>
    h(name, { key: text, disabled, onclick: () => screen.attempt(text, work) }, text);
  const isShort = players.length < (match.origin ? settings.players! : game.minPlayers!);
  const waiting =
    free > 0 && (isShort || !settings.hostStarts)
      ? "Waiting for more players."
      : "Waiting for the host to start.";
  return [
    topBar(),
    h(
      "main.page.narrow",
      {},
      h("h1", {}, `A table for ${game.title}`),
      originNote(match),
      !seat && (free > 0 ? joinForm(room) : h("p", {}, "Every seat is taken.")),
      h(
        "section.panel",
        {},
        !settings.invitationOnly &&
          linkField(screen, "Send this link to your friends", href("match", matchId)),
        h(
          "p.faint",
          { role: "status" },
          host && !isShort ? `You can start with ${counted(players.length, "player")}.` : waiting,
        ),
        h(
          "p.buttons",
          {},
          host && [
            button("button.primary", "Start", () => host.order({ start: {} }), isShort),
            button("button", "Cancel the table", () => host.cancel()),
          ],
          !host && seat > 0 && button("button", "Leave the table", room.leave),
        ),
        host && free > 0 && botForm(screen, host),
        // They come last, since ten seats would push the buttons off a phone's screen.
        h("h2", {}, "Players"),
        h(
          "ol.seats",
          {},
          players.map((player) => seatLine(room, player, host)),
          Array.from({ length: free }, () => h("li.faint", {}, "Free seat")),
        ),
      ),
      h("section.panel", { key: "rules" }, h("h2", {}, "How to play"), rulesOf(game)),
    ),
  ];
}

function joinForm({ screen, visitor, join }: Room): Child {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    screen.attempt("join", join);
  };
  return h(
    "form.panel.link",
    { onsubmit },
    nameField(visitor),
    h("button.primary", {}, "Take a seat"),
  );
}

function botForm(screen: Screen, host: Host): Child {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    const level = new FormData(event.target as HTMLFormElement).get("level") as api.BotLevel;
    screen.attempt("add a bot", () => host.order({ addBot: { level } }));
  };
  return h(
    "form.add-bot",
    { onsubmit },
    h("select", { name: "level", "aria-label": "The kind of bot" }, levelOptions()),
    h("button", {}, "Add a bot"),
  );
}

function seatLine({ screen, seat, presentSeats }: Room, player: api.Player, host?: Host): Child {
  const isOwn = player.seat === seat;
  const remove = {
    "aria-label": `Remove ${player.name}`,
    onclick: () => screen.attempt(`remove ${player.seat}`, () => host!.remove(player)),
  };
  return h(
    "li",
    { key: player.seat },
    h("b", {}, player.name),
    isOwn && h("span.mark.own", {}, "you"),
    presenceMark(player, presentSeats),
    host && !isOwn && h("button.small", remove, "Remove"),
  );
}
