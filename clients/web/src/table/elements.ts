// Draws any element of a layout, and all that it holds. It knows no game.

import type { api, Elements } from "tablefold";
import { type Child, h, type Props, unspoken } from "../ui/dom.js";
import { faceOf } from "./faces.js";
import { drawMap } from "./map.js";

/** A layout, and what a person can do with it just now. */
export interface Scene {
  layout: Elements;
  pickable?: ReadonlySet<string>;
  picked?: ReadonlySet<string>;
  /** The key that picks each element that has one. */
  keys?: ReadonlyMap<string, string>;
}

export function childrenOf(layout: Elements, element: api.Element | undefined): api.Element[] {
  return (element?.children ?? []).flatMap((id) => layout.get(id) ?? []);
}

/** An element and everything under it, in reading order. */
export function everythingIn(layout: Elements, element: api.Element): api.Element[] {
  return [element, ...childrenOf(layout, element).flatMap((each) => everythingIn(layout, each))];
}

export function spoken({ label, title, text }: api.Element): string {
  return label || [title, text].filter(Boolean).join(": ");
}

/** `marks` go beside a container's title, and `vars` place the element in its parent. */
export function drawElement(
  scene: Scene,
  element: api.Element,
  { marks, vars }: { marks?: Child; vars?: Props["vars"] } = {},
): Child {
  const { id = "", title, text, badges = [] } = element;
  const face = faceOf(element);
  const tags = badges.length > 0 && h("span.badges", {}, badges.map(badge));
  const key = scene.pickable?.has(id) && scene.keys?.get(id);
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  const props: Props = {
    ...commonProps(scene, element, face !== undefined),
    vars: vars ?? shapeOf(element),
  };
  const print = face
    ? [face, tags]
    : [
        (title || marks || tags) &&
          h("div.heading", {}, title && h("span.title", {}, title), marks, tags),
        text && h("span.text", {}, text),
      ];
  // A button is named by what it holds: its label, and not the signs and short forms printed on it.
  const words =
    props.role === "button" ? [unspoken(print), h("span.unseen", {}, spoken(element))] : print;
  return h(
    face ? "div.piece" : "div.holder",
    props,
    words,
    !face && contents(scene, element),
    hint,
  );
}

function badge(text: string): Child {
  return h("span.badge", {}, text);
}

function commonProps(scene: Scene, element: api.Element, isPiece: boolean): Props {
  const { id = "", kind, color, role, states = [] } = element;
  const [isPickable, isPicked] = [scene.pickable?.has(id), scene.picked?.has(id)];
  const isLive = isPickable || isPicked;
  // A button can't hold another.
  const isButton =
    isLive &&
    !everythingIn(scene.layout, element).some(
      (each) => each !== element && (scene.pickable?.has(each.id!) || scene.picked?.has(each.id!)),
    );
  const words = spoken(element);
  const isText = kind === "ELEMENT_KIND_LABEL" && !isLive;
  const plainRole = isPiece ? "img" : "group";
  return {
    key: id,
    class: [...[kind, ...states].map(cssName), partOf(scene.layout, element)].join(" "),
    "data-id": id,
    "data-color": color && cssName(color),
    "data-role": role && cssName(role),
    "data-pick": isPicked ? "picked" : isPickable && "offered",
    role: isButton ? "button" : words && !isText ? plainRole : undefined,
    "aria-label": (!isText && !isButton && words) || undefined,
    "aria-pressed": isButton && String(Boolean(isPicked)),
    "aria-keyshortcuts": isPickable && scene.keys?.get(id),
    // It can keep the focus while it is not on offer.
    tabindex: isLive ? 0 : -1,
  };
}

function partOf(layout: Elements, element: api.Element): string {
  if (element.role === "ELEMENT_ROLE_PLAYER") return "mat";
  const isOfSquares =
    element.kind === "ELEMENT_KIND_GRID" &&
    childrenOf(layout, element)[0]?.kind === "ELEMENT_KIND_PLACE";
  return isOfSquares || element.kind === "ELEMENT_KIND_MAP" ? "board" : "";
}

function shapeOf({ kind, columns = 1, children = [] }: api.Element): Props["vars"] {
  if (kind !== "ELEMENT_KIND_GRID") return undefined;
  return { columns, shape: columns / Math.ceil(children.length / columns) };
}

/** "ELEMENT_KIND_PLAYING_CARD" gives "playing-card". */
function cssName(name = ""): string {
  return name.split("_").slice(2).join("-").toLowerCase();
}

function contents(scene: Scene, element: api.Element): Child {
  const children = childrenOf(scene.layout, element);
  const draw = (child: api.Element) => drawElement(scene, child);
  switch (element.kind) {
    case "ELEMENT_KIND_MAP":
      return drawMap(scene.layout, children, (child, vars) => drawElement(scene, child, { vars }));
    case "ELEMENT_KIND_PILE": {
      const { value = 0 } = element;
      const bottom = h(value > 0 ? "span.blank.back" : "span.blank");
      const stack = children.length > 0 ? children.map(draw) : bottom;
      return h("div.contents", { "data-deep": value > 1 }, stack, h("span.count", {}, value));
    }
    case "ELEMENT_KIND_FAN":
      return h(
        "div.contents",
        {},
        children.map((child) => h("div.slot", { key: child.id }, draw(child))),
      );
    default:
      return h("div.contents", {}, children.map(draw));
  }
}
