// The buttons under the table, and the clicks and keys that pick pieces.

import type { api } from "tablefold";
import { spoken } from "../table/elements.js";
import { wide } from "../table/width.js";
import { type Child, h } from "../ui/dom.js";
import type { Button, Moves } from "./moves.js";
import { plainKey } from "./shortcuts.js";

/** More buttons than fill these are scrolled to. */
const MOST_ROWS = 4;
/** Then the last row in sight is cut in half, to show that the list goes on. */
const SCROLLED_ROWS = 3.5;

export function drawButtons(moves: Moves): Child {
  const { awaiting } = moves;
  const buttons = awaiting
    ? withNumbers(awaiting, h("button.choice", {}, "Confirm"), (numbers) => moves.finish(numbers))
    : moves.buttons.map((button) => (button ? drawButton(moves, button) : h("span.gap")));
  const across = wide.matches ? 6 : 3;
  const rows = Math.ceil(moves.slots.most / across);
  const mayScroll = rows > MOST_ROWS;
  const vars = { across, rows: mayScroll ? SCROLLED_ROWS : rows };
  const hasMore = !awaiting && moves.buttons.length > across * Math.floor(SCROLLED_ROWS);
  const count = moves.buttons.filter(Boolean).length;
  return [
    h(
      "div.choices",
      {
        vars,
        "data-hurried": moves.slots.isHurried,
        role: "group",
        "aria-label": "Your moves",
        tabindex: -1,
      },
      buttons,
    ),
    mayScroll && h("p.more-choices", {}, hasMore && `Scroll to see all ${count} choices`),
  ];
}

/** What has been picked so far, and what comes next. */
export function pickedText({ picked, scene, buttons, awaiting }: Moves): string {
  const names = picked.map(({ element, choice }) => {
    const piece = scene.layout.get(element ?? "");
    return choice ?? (piece && (piece.title || spoken(piece)));
  });
  const ways = [scene.pickable?.size && "pick an outlined piece", buttons.length && "choose below"];
  return `${names.join(" → ")}. Now ${awaiting ? "give a number" : ways.filter(Boolean).join(" or ")}.`;
}

function drawButton(moves: Moves, { id, selected, text, key, completes }: Button): Child {
  const select = (numbers?: string[]) => moves.select(selected, numbers);
  const label = [h("span", {}, text), key && h("kbd", { "aria-hidden": "true" }, key)];
  const props = { key: id, "aria-keyshortcuts": key, vars: { letters: text.length } };
  if (completes?.ranges)
    return withNumbers(completes, h("button.choice", props, label), select, id);
  if (!completes?.contested)
    return h("button.choice", { ...props, onclick: () => select() }, label);
  // In a race, the move goes as the finger lands, and not as it lifts.
  const onpointerdown = (event: PointerEvent) => event.button === 0 && select();
  const onclick = (event: MouseEvent) => event.detail === 0 && select();
  return h("button.choice.racing", { ...props, onpointerdown, onclick }, label);
}

function withNumbers(
  action: api.LegalAction,
  button: Child,
  submit: (numbers: string[]) => void,
  key = "",
): Child {
  const fields = action.ranges!.map(({ field = "", min = "0", max = "0" }) => {
    const name = field.replaceAll("_", " ");
    const limits = { type: "number", min, max, step: 1, required: true, value: min };
    return h(
      "label",
      {},
      name,
      h("input", { name: "number", title: `${min} to ${max}`, ...limits }),
    );
  });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    submit(
      new FormData(event.target as HTMLFormElement)
        .getAll("number")
        .map((each) => String(Number(each))),
    );
  };
  return h("form.numbers", { key, onsubmit }, button, fields);
}

/** Picks the innermost thing on offer that holds `target`. */
export function pickAt(moves: Moves, target: EventTarget | null): boolean {
  const element = (target as Element).closest<HTMLElement>("[data-pick]")?.dataset.id;
  return element !== undefined && moves.select({ element });
}

export function onKey(event: KeyboardEvent, moves: Moves): void {
  const key = plainKey(event);
  const target = event.target as HTMLElement;
  if (key === "ESCAPE" || key === "BACKSPACE") {
    moves.back();
  } else if (event.repeat && !key.startsWith("ARROW")) {
    // A key that is held down makes one move.
    if (key === "ENTER") event.preventDefault();
  } else if ((key === "ENTER" || key === " ") && target.dataset.pick) {
    event.preventDefault();
    pickAt(moves, target);
  } else if (key.startsWith("ARROW") && target.matches(`${OFFERED}, [data-id], .choices`)) {
    event.preventDefault();
    const all = offered();
    const step = key === "ARROWLEFT" || key === "ARROWUP" ? -1 : 1;
    all.at((all.indexOf(target) + step) % all.length)?.focus();
  } else if (/^[A-Z0-9]$/.test(key)) {
    document.querySelector<HTMLElement>(`[aria-keyshortcuts="${key}"]`)?.click();
  }
}

const OFFERED = "[data-pick], .choice";

function offered(): HTMLElement[] {
  return [...document.querySelectorAll<HTMLElement>(OFFERED)];
}
