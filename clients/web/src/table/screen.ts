import type { api, Elements } from "tablefold";
import { dialog } from "../ui/dialog.js";
import { type Child, h, type Props } from "../ui/dom.js";
import { Screen } from "../ui/screen.js";
import { rulesOf } from "../words/rules.js";
import type { Scene } from "./elements.js";
import { drawFelt, drawPlayers, type Moment } from "./felt.js";
import { withMotion } from "./motion.js";
import { Reader } from "./reader.js";
import { wide } from "./width.js";

interface Parts {
  game: api.GameInfo;
  /** Beside the game's title. */
  buttons: Child;
  scene: Scene;
  moment: Moment;
  /** Above the table. */
  banner: Child;
  /** It stays in view under the table. */
  dock: Child;
  /** Beside the table, or on a phone over it when it is asked for. */
  side: Child;
  sideName: string;
  handlers?: Props;
}

/** What a live match and a replay share: the frame round the table. */
export abstract class TableScreen extends Screen {
  protected readonly reader = new Reader(() => this.redraw());
  protected isSideOpen = false;
  #drawnLayout?: Elements;

  protected abstract get layout(): Elements;

  override open(): void {
    wide.addEventListener("change", () => this.redraw(), { signal: this.signal });
    super.open();
  }

  protected override draw(): void {
    const list = document.querySelector(".log");
    const isAtEnd = !list || list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    if (this.layout === this.#drawnLayout) super.draw();
    else withMotion(() => super.draw());
    this.#drawnLayout = this.layout;
    if (isAtEnd) document.querySelector(".log")?.scrollTo(0, 1e9);
  }

  protected frame(parts: Parts): Child {
    const { game, buttons, scene, moment, banner, dock, side, sideName, handlers } = parts;
    const toggle = () => {
      this.isSideOpen = !this.isSideOpen;
      this.redraw();
    };
    return h(
      "div.frame",
      { "data-side-open": this.isSideOpen, ...this.reader.handlers, ...handlers },
      h(
        "header.top",
        {},
        h("a.home", { href: "#/", "aria-label": "All games" }, "‹"),
        h("h1", {}, game.title),
        h("button", { onclick: () => dialog(`How to play ${game.title}`, rulesOf(game)) }, "Rules"),
        h(
          "button.side-toggle",
          { onclick: toggle, "aria-expanded": String(this.isSideOpen) },
          sideName,
        ),
        buttons,
      ),
      h(
        "main.table",
        {},
        drawFelt(scene, moment, banner),
        h("div.dock", {}, this.reader.render(this.layout), dock),
      ),
      h(
        "aside.side",
        { "aria-label": "Beside the table" },
        wide.matches && drawPlayers(scene, moment),
        side,
      ),
    );
  }
}
