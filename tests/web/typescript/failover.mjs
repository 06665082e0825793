import assert from "node:assert/strict";
import { test } from "node:test";
import { clientOf, following, logOf, SITE, started, talkIn } from "./support.mjs";

const { SITE_PID, OTHER } = process.env;

test("moves outlast the death of their server, and apply once", async (t) => {
  const client = clientOf([SITE, OTHER]);
  const { seats, matchId } = await started({ game: "franchise" });
  const { table, until, events } = following(t, client, { ...seats[0], after: {} });
  const texts = [..."abcdefghij"];
  for (const text of texts) {
    const result = table.talk(text);
    if (text === "e") process.kill(Number(SITE_PID), "SIGKILL");
    assert((await result).accepted);
  }
  await until(() => talkIn(events).includes("j"));
  assert.deepEqual(talkIn(events), texts);
  assert.deepEqual(talkIn(await logOf({ matchId }, client)), texts);
});
