// Puts each part of a layout where its role says, and adds what the referee knows of each seat.

import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";
import { originNote } from "../words/origin.js";
import { isWaitedFor, promptsOf } from "../words/prompts.js";
import { clock } from "./clocks.js";
import { childrenOf, drawElement, type Scene } from "./elements.js";
import { wide } from "./width.js";

/** How a match stands, live or in a replay. */
export interface Moment {
  match: api.MatchInfo;
  /** Whose eyes. Zero for a spectator's. */
  seat: number;
  prompts: api.Prompt[];
  banks: api.Bank[];
  presentSeats?: number[];
}

export function partsFor(scene: Scene, ...roles: (api.ElementRole | undefined)[]): api.Element[] {
  const parts = childrenOf(scene.layout, scene.layout.get("table"));
  return parts.filter(({ role }) => roles.includes(role));
}

export function drawFelt(scene: Scene, moment: Moment, banner?: Child): Child {
  const draw = (element: api.Element) => drawElement(scene, element);
  const timers = moment.prompts.filter(
    (each) => !each.seat && (each.deadlineMicros || each.leftMicros),
  );
  return h(
    "section.felt",
    { "aria-label": "The table", tabindex: 0 },
    h("div.banner", {}, originNote(moment.match), banner),
    h(
      "div.status",
      {},
      partsFor(scene, "ELEMENT_ROLE_STATUS").map(draw),
      timers.map((each) => h("span.timer", {}, each.text, " ", clock(each, "Time left"))),
    ),
    h("div.boards", {}, partsFor(scene, "ELEMENT_ROLE_BOARD", undefined).map(draw)),
    !wide.matches && drawPlayers(scene, moment),
  );
}

export function drawHand(scene: Scene): Child {
  const hands = partsFor(scene, "ELEMENT_ROLE_HAND");
  return (
    hands.length > 0 &&
    h(
      "div.hand",
      {},
      hands.map((each) => drawElement(scene, each)),
    )
  );
}

export function drawPlayers(scene: Scene, moment: Moment): Child {
  const areas = partsFor(scene, "ELEMENT_ROLE_PLAYER");
  const { players = [] } = moment.match;
  // A game need not give each seat an area, but everyone at the table is shown.
  const missing = players
    .filter(({ seat }) => !areas.some((area) => area.seat === seat))
    .map(({ seat, name }): api.Element => {
      return { id: `player:${seat}`, role: "ELEMENT_ROLE_PLAYER", seat, title: name };
    });
  const mats = [...areas, ...missing].map((area) => {
    const player = players.find(({ seat }) => seat === area.seat);
    return drawElement(scene, area, { marks: player && seatMarks(player, moment) });
  });
  return h(
    "div.players",
    { role: "group", "aria-label": "The players", tabindex: wide.matches && 0 },
    mats,
  );
}

function seatMarks(player: api.Player, moment: Moment): Child {
  const seat = player.seat!;
  const timed = promptsOf(moment.prompts, seat).find(
    (each) => each.deadlineMicros || each.leftMicros,
  );
  const bank = moment.banks.find((each) => each.seat === seat);
  return [
    seat === moment.seat && h("span.mark.own", {}, "you"),
    presenceMark(player, seat === moment.seat ? undefined : moment.presentSeats),
    h(
      "span.turn",
      {},
      isWaitedFor(moment.prompts, seat) && h("span.mark.to-play", {}, "▶\ufe0e to play"),
      timed && !isSameTime(timed, bank) && clock(timed, "Time for this move"),
    ),
    bank && h("span.mark", {}, "bank ", clock({ leftMicros: "0", ...bank }, "Time for the match")),
  ];
}

/** With no limit on a move, its time is what is left in the bank. */
function isSameTime(prompt: api.Prompt, bank?: api.Bank): boolean {
  if (prompt.deadlineMicros) return prompt.deadlineMicros === bank?.deadlineMicros;
  return prompt.leftMicros === bank?.leftMicros;
}

export function presenceMark(player: api.Player, presentSeats: number[] | undefined): Child {
  if (player.resigned) return h("span.mark", {}, "left");
  if (player.bot) return h("span.mark", {}, "bot");
  if (player.stoodIn) return h("span.mark.away", {}, "a bot stands in");
  if (!presentSeats) return undefined;
  return presentSeats.includes(player.seat!)
    ? h("span.mark.here", {}, "● here")
    : h("span.mark.away", {}, "○ away");
}
