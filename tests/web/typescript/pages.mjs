// The server puts only two legal actions in an update.

import assert from "node:assert/strict";
import { test } from "node:test";
import { cableTo, clientOf, direct, following, started } from "./support.mjs";

test("a snapshot has every page of the legal actions, with their picks", async (t) => {
  const cable = await cableTo(t);
  const [seat] = (await started({ game: "franchise" })).seats;
  const { table, until } = following(t, clientOf(cable.url), seat);
  const { actions } = await until(({ layout }) => layout.size > 0);
  const { legalActions } = await direct.play.listLegalActions({ ...seat, withPicks: true });
  assert.deepEqual(cable.paths, ["Play", "ListLegalActions"]);
  assert.deepEqual(
    actions.map(({ seen, receivedMs, ...action }) => action),
    legalActions.actions,
  );
  assert((await table.act(actions.at(-1))).accepted);
});
