// The package has no game's .proto file, and neither has this.

import assert from "node:assert/strict";
import { test } from "node:test";
import { applyLayout, Picker } from "tablefold";
import { cableTo, chooser, clientOf, direct, started } from "./support.mjs";

const { games } = await direct.lobby.listGames();

/** Plays a seat by random clicks. Gives its last snapshot, and how many of its actions stood. */
async function play(table, choose) {
  const picker = new Picker();
  let last;
  let accepted = 0;
  let seq = 0;
  for await (last of table) {
    for (const event of last.events) assert.equal(event.seq, ++seq);
    const asked = last.prompts.filter(({ optional }) => !optional).map(({ seat }) => seat);
    // Side deals without end would hold the game up.
    if (!last.actions.length || (asked.some(Boolean) && !asked.includes(last.seat))) continue;
    picker.offer(last);
    while (!picker.action) {
      const elements = [...picker.elements].map((element) => ({ element }));
      const offered = [...elements, ...picker.choices.map((choice) => ({ choice }))];
      assert(picker.pick(choose(offered)));
    }
    const { action } = picker;
    picker.clear();
    const numbers = action.ranges?.map(({ min = 0, max = 0 }) => choose([min, max]));
    const result = await table.act(action, numbers);
    if (result.accepted) {
      accepted++;
    } else {
      const { cursor } = await direct.lobby.getMatch({ matchId: last.match.matchId });
      assert(cursor.seq > action.seen.seq, "A legal action fails only if the table has moved on.");
    }
  }
  return { last, accepted };
}

test("the server has the five games and the tutorial's", () => assert.equal(games.length, 6));

for (const { game } of games) {
  test(`${game} is played to its end by picks, on one socket`, async (t) => {
    const cable = await cableTo(t);
    const client = clientOf(cable.url);
    const { seats } = await started({ game });
    const played = await Promise.all(
      seats.map((seat, index) => play(client.follow({ ...seat, after: {} }), chooser(index + 1))),
    );
    assert.equal(cable.paths.filter((path) => path === "Play").length, 1);
    for (const [index, { last, accepted }] of played.entries()) {
      assert(accepted > 0);
      // An end that the referee forced, such as at the limit of events, has no standings.
      assert.equal(last.match.outcome.standings.length, seats.length);
      const viewer = { seat: index + 1 };
      const { update } = await direct.replay.getView({ ...seats[index], viewer, withLayout: true });
      assert.deepEqual(last.layout, applyLayout(new Map(), update.layout));
    }
  });
}
