import type { Elements } from "tablefold";
import { type Child, h } from "../ui/dom.js";
import { spoken } from "./elements.js";

const READING_MS = 5000;

/** Spells out the piece that is pointed at, tapped or held, since its own print may be small. */
export class Reader {
  #id = "";
  #timer = 0;

  constructor(readonly onChange: () => void) {}

  /** For the element that holds the table and the hand. */
  get handlers() {
    return {
      onclick: (event: Event) => this.read(event),
      onpointerover: (event: PointerEvent) => event.pointerType === "mouse" && this.read(event),
      onpointerleave: (event: PointerEvent) => event.pointerType === "mouse" && this.#show(""),
      onfocusin: (event: Event) =>
        (event.target as Element).matches(":focus-visible") && this.read(event),
      oncontextmenu: (event: Event) => this.read(event) && event.preventDefault(),
    };
  }

  read(event: Event): boolean {
    const target = event.target as Element;
    const piece =
      target.closest<HTMLElement>(".grid .place") ??
      target.closest<HTMLElement>(".piece:not(.label), .place, .pile");
    this.#show(piece?.dataset.id ?? "");
    return piece !== null;
  }

  render(layout: Elements): Child {
    const element = layout.get(this.#id);
    // A screen reader has these words from the piece itself.
    return element && h("p.reading", { "aria-hidden": "true" }, spoken(element));
  }

  #show(id: string): void {
    clearTimeout(this.#timer);
    if (id) this.#timer = setTimeout(() => this.#show(""), READING_MS);
    if (id === this.#id) return;
    this.#id = id;
    this.onChange();
  }
}
