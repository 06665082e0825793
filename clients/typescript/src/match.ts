// One match, for a player or a spectator. No rules here: it draws the view and offers the legal actions.

import type { MessageInitShape } from "@bufbuild/protobuf";
import { byId, element, say } from "./dom";
import type { GameInfo } from "./gen/tablefold/api/v1/lobby_pb";
import { type LegalAction, type MatchInfo, MatchStatus } from "./gen/tablefold/api/v1/match_pb";
import type { MoveSchema } from "./gen/tablefold/api/v1/move_pb";
import type { Update } from "./gen/tablefold/api/v1/play_pb";
import { join, tokenFor } from "./seats";
import { follow, lobby, play, randomId, retrying } from "./server";
import { anyTable, takeoverTable } from "./tables";

export async function showMatch(matchId: string, games: GameInfo[]): Promise<void> {
  const token = tokenFor(matchId);
  let match = (await retrying(lobby.getMatch, { matchId, token })).match!;
  const game = games.find((each) => each.game === match.game)!;
  const draw = game.game === "takeover" ? takeoverTable : anyTable(game);
  const nameOf = (seat: number) => match.players.find((each) => each.seat === seat)?.name ?? "";

  async function send(move: MessageInitShape<typeof MoveSchema>): Promise<void> {
    say("verdict", "");
    const request = { matchId, token, move: { ...move, requestId: randomId() } };
    const { verdict } = (await retrying(play.submit, request)).result!;
    if (verdict.case === "refused") say("verdict", verdict.value.message);
    if (verdict.case === "raceLost") {
      const { winningSeat, marginMicros } = verdict.value;
      say(
        "verdict",
        `${nameOf(winningSeat) || "The clock"} beat you by ${marginMicros / 1000n} ms.`,
      );
    }
  }

  byId("match").hidden = false;
  say("title", game.title);
  say("rules", game.rules);
  byId("join").onclick = () => join(matchId).then(() => location.reload());
  byId("talk").onsubmit = (event) => {
    event.preventDefault();
    const words = byId<HTMLInputElement>("words");
    void send({ kind: { case: "talk", value: { text: words.value } } });
    words.value = "";
  };

  for await (const update of follow(matchId, token)) {
    const seenAt = performance.now();
    match = update.match ?? match;
    if (update.event?.seq === 1) byId("feed").replaceChildren();
    if (update.event?.text) {
      byId("feed").prepend(
        Object.assign(element("li", "", update.event.text), { value: update.event.seq }),
      );
    }
    if (update.view) byId("table").replaceChildren(...draw(update.view, update.seat, nameOf));
    say("status", statusOf(match, update, nameOf));
    byId("join").hidden = !!token || match.status !== MatchStatus.LOBBY || game.game !== "takeover";
    byId("talk").hidden = !token || !!match.outcome;
    offer(update.legalActions?.actions ?? [], ({ action, contested }) => {
      const reactionMicros = contested
        ? BigInt(Math.round((performance.now() - seenAt) * 1000))
        : undefined;
      return send({
        seen: update.cursor,
        reactionMicros,
        kind: { case: "action", value: action! },
      });
    });
  }
}

function statusOf(match: MatchInfo, update: Update, nameOf: (seat: number) => string): string {
  if (match.outcome) {
    const winners = match.outcome.standings
      .filter(({ rank }) => rank === 1)
      .map(({ seat }) => nameOf(seat));
    const first = winners.length ? ` First: ${winners.join(", ")}.` : "";
    return `Game over. ${match.outcome.text}${first}`;
  }
  if (match.status === MatchStatus.LOBBY) {
    return `${match.players.length} of ${match.settings?.players} seats taken. Share this page's address.`;
  }
  if (match.status === MatchStatus.PAUSED) return "Paused by the host.";
  const awaited = new Set(
    update.prompts.filter((each) => each.seat && !each.optional).map(({ seat }) => seat),
  );
  if (awaited.has(update.seat)) return "Your move.";
  return awaited.size ? `Waiting for ${[...awaited].map(nameOf).join(", ")}.` : "Anyone may play.";
}

/** A button that is still on offer stays in the page, or an update in mid-click would lose the click. */
function offer(actions: LegalAction[], choose: (action: LegalAction) => Promise<void>): void {
  const row = byId("actions");
  const buttons = () => [...row.querySelectorAll("button")];
  for (const button of buttons()) {
    if (!actions.some(({ text }) => text === button.textContent)) button.remove();
  }
  actions.forEach((action, index) => {
    const button =
      buttons().find(({ textContent }) => textContent === action.text) ??
      row.insertBefore(
        element("button", action.contested ? "contested" : "", action.text),
        buttons()[index] ?? null,
      );
    button.onclick = () => choose(action);
  });
}
