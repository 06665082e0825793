// A map: places at their coordinates, lines for its routes, and each piece at its step.

import type { api, Elements } from "tablefold";
import { type Child, h } from "../ui/dom.js";

/** In hundredths of the map's height, so that a distance is the same each way. */
type Point = { x: number; y: number };

/** Width over height, as in the style sheet. */
const SHAPE = 1.3;
/** Each route keeps this far to its own side, so that the way there and the way back both show. */
const LANE = 2.6;
const PLACE_RADIUS = 13.5;
const PIECE_WIDTH = 6.6;
const NUDGES = 12;
/** More pieces than this can't all be kept apart, and trying is slow. */
const MOST_NUDGED = 150;

export function drawMap(
  layout: Elements,
  children: api.Element[],
  draw: (element: api.Element, vars: Record<string, number>) => Child,
): Child {
  const routes = children.filter(({ kind }) => kind === "ELEMENT_KIND_ROUTE");
  const places = children.filter(({ kind }) => kind !== "ELEMENT_KIND_ROUTE");
  const pieces = routes.flatMap((route) =>
    (route.children ?? []).map((id) => {
      const piece = layout.get(id)!;
      return { piece, at: pointOn(layout, route, (piece.step ?? 0) / (route.max || 1)) };
    }),
  );
  if (pieces.length <= MOST_NUDGED)
    spread(
      pieces.map(({ at }) => at),
      places.map(pointOf),
    );
  return h(
    "div.contents",
    {},
    h(
      "div.chart",
      {},
      h(
        "svg",
        { "aria-hidden": "true" },
        routes.map((route) => line(layout, route)),
      ),
      routes.map((route) => {
        const vars = inPercent(pointOn(layout, route, 0.5));
        return h(
          "span.length",
          { key: route.id, role: "img", "aria-label": route.label || `${route.max} steps`, vars },
          route.max,
        );
      }),
      places.map((place) => draw(place, inPercent(pointOf(place)))),
      pieces.map(({ piece, at }) => draw(piece, inPercent(at))),
    ),
  );
}

function line(layout: Elements, route: api.Element): Child {
  const [from, to] = [inPercent(pointOn(layout, route, 0)), inPercent(pointOn(layout, route, 1))];
  const color = route.color?.replace("ELEMENT_COLOR_", "").toLowerCase();
  const ends = { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%` };
  return h("line", { key: route.id, "data-color": color, ...ends });
}

function pointOf({ x = 0, y = 0 }: api.Element = {}): Point {
  return { x: x * SHAPE, y };
}

function inPercent<At extends Point>(at: At): At {
  return { ...at, x: at.x / SHAPE };
}

function pointOn(layout: Elements, route: api.Element, share: number) {
  const [start, end] = [pointOf(layout.get(route.start!)), pointOf(layout.get(route.end!))];
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const heading = Math.atan2(end.y - start.y, end.x - start.x);
  const [dx, dy] = [Math.cos(heading), Math.sin(heading)];
  const margin = Math.min(PLACE_RADIUS, length / 4);
  const along = margin + share * (length - 2 * margin);
  return { x: start.x + dx * along - dy * LANE, y: start.y + dy * along + dx * LANE, heading };
}

/** Nudges pieces off each other and off the places, so that each can be seen and picked. */
function spread(pieces: Point[], places: Point[]): void {
  for (let round = 0; round < NUDGES; round++) {
    for (const [index, piece] of pieces.entries()) {
      for (const other of pieces) if (other !== piece) push(piece, other, PIECE_WIDTH, index);
      for (const place of places) push(piece, place, PLACE_RADIUS, index);
    }
  }
}

function push(piece: Point, from: Point, apart: number, angleIfOnTop: number): void {
  const distance = Math.hypot(piece.x - from.x, piece.y - from.y);
  if (distance >= apart) return;
  const angle = distance ? Math.atan2(piece.y - from.y, piece.x - from.x) : angleIfOnTop;
  piece.x += (Math.cos(angle) * (apart - distance)) / 2;
  piece.y += (Math.sin(angle) * (apart - distance)) / 2;
}
