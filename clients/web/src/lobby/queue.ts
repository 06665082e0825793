import type { api } from "tablefold";
import { href, type Route } from "../route.js";
import { client, gameCalled, randomBytes } from "../site/server.js";
import { visitor } from "../site/visitor.js";
import { type Child, h } from "../ui/dom.js";
import { Screen } from "../ui/screen.js";
import { counted } from "../words/phrases.js";
import { rulesOf } from "../words/rules.js";
import { topBar } from "./parts.js";
import { playerName } from "./starting.js";

const BOTS_AFTER_SECONDS = 30;

/** A quick match: the wait for strangers. */
export class QueueScreen extends Screen {
  readonly #requestId = randomBytes(18);
  #game?: api.GameInfo;
  #waiting = 1;
  #isWithdrawn = false;

  constructor(readonly route: Route) {
    super();
  }

  protected title(): string {
    return "Quick match";
  }

  protected async run(): Promise<void> {
    [this.#game] = await Promise.all([gameCalled(this.route.id), visitor()]);
    const ticket = {
      game: this.route.id,
      players: Number(this.route.query.get("players")) || 0,
      name: playerName(),
      requestId: this.#requestId,
      botsAfterSeconds: BOTS_AFTER_SECONDS,
      entropy: randomBytes(32),
    };
    for await (const { waiting = 0, match } of client.players.queue(ticket, {
      signal: this.signal,
    })) {
      if (match) return this.#go(match);
      this.#waiting = waiting;
      this.redraw();
    }
    this.#isWithdrawn = true;
    this.redraw();
  }

  /** It takes this screen's place in the history, so that going back doesn't queue again. */
  #go(match: api.MatchInfo | undefined): void {
    if (!this.signal.aborted) location.replace(match ? href("match", match.matchId!) : "#/");
  }

  protected render(): Child {
    const game = this.#game;
    // The ticket may have been given a match just before.
    const stop = async () =>
      this.#go((await client.players.leaveQueue({ requestId: this.#requestId })).match);
    const looking =
      `Looking for opponents, with ${counted(this.#waiting, "player")} waiting. ` +
      `After ${BOTS_AFTER_SECONDS} seconds, bots take the empty seats.`;
    return [
      topBar(),
      game &&
        h(
          "main.page.narrow",
          {},
          h("h1", {}, `A quick match of ${game.title}`),
          h(
            "section.panel",
            {},
            h(
              "p",
              { role: "status" },
              this.#isWithdrawn
                ? "You are no longer waiting here. You may have queued in another tab."
                : looking,
            ),
            h(
              "button",
              { onclick: () => this.attempt("stop", stop) },
              this.#isWithdrawn ? "All games" : "Stop looking",
            ),
          ),
          h("section.panel", { key: "rules" }, h("h2", {}, "How to play"), rulesOf(game)),
        ),
    ];
  }
}
