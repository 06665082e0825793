import { problemText } from "../words/problems.js";
import { type Child, h, patch } from "./dom.js";

const NOTICE_MS = 6000;
const SLOW_MS = 2000;
const SLOW = "The site is not answering. Still trying…";
const root = document.getElementById("screen")!;

/** What one address shows. Its work stops when the visitor goes elsewhere. */
export abstract class Screen {
  readonly #leaving = new AbortController();
  #failure = "";
  #notice = "";
  #noticeTimer = 0;
  readonly #underWay = new Set<string>();
  #isDrawDue = false;

  protected abstract run(): Promise<void>;
  protected abstract render(): Child;
  protected abstract title(): string;

  get signal(): AbortSignal {
    return this.#leaving.signal;
  }

  open(): void {
    root.replaceChildren();
    scrollTo(0, 0);
    this.redraw();
    this.run().catch((error) => {
      this.#failure = problemText(error);
      this.redraw();
    });
  }

  leave(): void {
    this.#leaving.abort();
  }

  /** For work that ends at another address. A visitor who has left meanwhile stays where they are. */
  go(hash: string): void {
    if (!this.signal.aborted) location.hash = hash;
  }

  /** Changes that come together are drawn once. */
  redraw(): void {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    queueMicrotask(() => {
      this.#isDrawDue = false;
      if (!this.signal.aborted) this.draw();
    });
  }

  protected draw(): void {
    document.title = [this.title(), "Tablefold"].filter(Boolean).join(" · ");
    patch(
      root,
      this.#failure ? failure(this.#failure) : this.render(),
      h("div.notice", { role: "status" }, this.#notice && h("p", {}, this.#notice)),
    );
  }

  notify(text: string): void {
    this.#notice = text;
    clearTimeout(this.#noticeTimer);
    if (text) this.#noticeTimer = setTimeout(() => this.notify(""), NOTICE_MS);
    this.redraw();
  }

  /**
   * Does what a button asks, and says why if it fails. Meanwhile a press for the same `task` is
   * ignored. Others are not, since the socket can show what a call did before its answer comes.
   */
  async attempt(task: string, work: () => Promise<unknown>): Promise<void> {
    if (this.#underWay.has(task)) return;
    this.#underWay.add(task);
    // A call is tried again for half a minute. While a dialog is open, the wait is for the visitor.
    const reminder = setInterval(
      () => document.querySelector("dialog") || this.notify(SLOW),
      SLOW_MS,
    );
    try {
      await work();
    } catch (error) {
      this.notify(problemText(error));
    } finally {
      clearInterval(reminder);
      if (this.#notice === SLOW) this.notify("");
      this.#underWay.delete(task);
      this.redraw();
    }
  }

  /** Runs `look` now, and again after each pause while the tab is in view, until it gives true. */
  async poll(seconds: number, look: () => Promise<unknown>): Promise<void> {
    for (let isFirst = true; !this.signal.aborted; isFirst = false) {
      if (isFirst || !document.hidden) {
        const isDone = await look();
        this.redraw();
        if (isDone) return;
      }
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    }
  }
}

function failure(text: string): Child {
  return h(
    "main.page.narrow",
    {},
    h("h1", {}, "Sorry"),
    h("p", { role: "alert" }, text),
    h(
      "p.buttons",
      {},
      h("a.button.primary", { href: "#/" }, "All games"),
      h("button", { onclick: () => location.reload() }, "Try again"),
    ),
  );
}
