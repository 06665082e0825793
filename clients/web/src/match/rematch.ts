import type { api } from "tablefold";
import { href } from "../route.js";
import { keysOf, saveKeys } from "../site/keys.js";
import { client, randomBytes } from "../site/server.js";
import { type Child, h } from "../ui/dom.js";
import type { Screen } from "../ui/screen.js";
import { listed } from "../words/phrases.js";

/** The offer to play again, which each player learns of by looking. */
export class Rematch {
  #stands: api.RematchResponse = {};
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(
    readonly screen: Screen,
    readonly matchId: string,
    readonly token: string,
  ) {
    // If a rematch can't be had, the button says why when it is pressed.
    screen.poll(1.5, () => this.#answer()).catch(() => {});
  }

  /** Calls take turns, so that a slow look can't put what it saw over a later answer. */
  #answer(answer?: api.RematchAnswer): Promise<boolean> {
    const call = this.#lastCall.then(() => this.#call(answer));
    this.#lastCall = call.catch(() => {});
    return call;
  }

  /** True once there is nothing more to learn. */
  async #call(answer?: api.RematchAnswer): Promise<boolean> {
    const { matchId, token, screen } = this;
    const request = { matchId, token, answer, entropy: answer && randomBytes(32) };
    const stands = await client.players.rematch(request, { signal: screen.signal });
    const wasWaiting = answer !== undefined || this.#stands.seat !== undefined;
    this.#stands = stands;
    const { match, seat } = stands;
    if (!match) return false;
    if (seat) saveKeys(match.matchId!, keysOf(matchId));
    if (match.status === "MATCH_STATUS_LOBBY") return false;
    if (seat && wasWaiting && !match.outcome) screen.go(href("match", match.matchId!));
    return true;
  }

  render(): { note: string; buttons: Child } {
    const { match, seat } = this.#stands;
    const answer = (name: string, text: string, answer: api.RematchAnswer) =>
      h(
        name,
        { key: text, onclick: () => this.screen.attempt(text, () => this.#answer(answer)) },
        text,
      );
    if (!match)
      return { note: "", buttons: answer("button.primary", "Rematch", "REMATCH_ANSWER_AGREE") };
    const people = (match.players ?? []).filter(({ bot }) => !bot).map(({ name }) => name!);
    if (match.status !== "MATCH_STATUS_LOBBY") {
      if (match.outcome && !match.outcome.standings)
        return { note: "There will be no rematch.", buttons: [] };
      return {
        note: "",
        buttons: h(
          "a.button.primary",
          { href: href("match", match.matchId!) },
          "Go to the rematch",
        ),
      };
    }
    const decline = answer("button", seat ? "Withdraw" : "No thanks", "REMATCH_ANSWER_DECLINE");
    if (seat) return { note: "Waiting for the others to agree to a rematch.", buttons: decline };
    return {
      note: `${listed(people)} would like a rematch.`,
      buttons: [answer("button.primary", "Rematch", "REMATCH_ANSWER_AGREE"), decline],
    };
  }
}
