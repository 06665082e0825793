import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  all,
  cableTo,
  chooser,
  clientOf,
  direct,
  following,
  logOf,
  SITE,
  started,
  talkIn,
} from "./support.mjs";

const { LIMITED } = process.env;
const canAct = ({ actions }) => actions.length > 0;
const heard =
  (text) =>
  ({ events }) =>
    talkIn(events).includes(text);
const seqs = (events) => events.map(({ seq }) => seq);

test("a socket that is cut during each move loses and repeats nothing", async (t) => {
  const cable = await cableTo(t);
  const client = clientOf(cable.url);
  const { seats, matchId } = await started();
  const tables = seats.map((seat) => following(t, client, { ...seat, after: {} }));
  const cutsAfter = [0, 1, 3, 50, 200, 400];
  for (const [turn, bytes] of cutsAfter.entries()) {
    const { table, until } = tables[turn % 2];
    const { actions } = await until(canAct);
    cable.bytesLeft = bytes;
    assert((await table.act(actions[0])).accepted);
  }
  await tables[0].table.talk("the end");
  const log = await logOf({ matchId });
  assert.equal(cable.cuts, cutsAfter.length);
  assert.equal(log.filter(({ kind }) => kind === "EVENT_KIND_ACTION").length, cutsAfter.length);
  for (const [index, { until, events }] of tables.entries()) {
    const { layout } = await until(heard("the end"));
    assert.deepEqual(seqs(events), seqs(log));
    assert.deepEqual(layout, (await following(t, direct, seats[index]).until()).layout);
  }
});

test("a move that is made in an outage longer than retrySeconds is kept", async (t) => {
  const cable = await cableTo(t);
  const reports = [];
  const onConnection = (problem) => {
    if (reports.push(problem?.code) === 3) cable.isShut = false;
  };
  const client = clientOf(cable.url, { onConnection, retrySeconds: 0.01 });
  const { table, until } = following(t, client, (await started()).seats[0]);
  await until();
  cable.isShut = true;
  cable.cut();
  assert((await table.talk("kept")).accepted);
  assert.deepEqual(reports, ["UNAVAILABLE", "UNAVAILABLE", "UNAVAILABLE", undefined]);
});

test("a socket that falls silent is given up for the next server's", async (t) => {
  const cable = await cableTo(t);
  const client = clientOf([cable.url, SITE], { silenceSeconds: 1 });
  const { table, until } = following(t, client, (await started()).seats[0]);
  await until();
  cable.isSilent = true;
  assert((await table.talk("anyone there?")).accepted);
});

test("an address that has never answered is given up", async (t) => {
  const cable = await cableTo(t);
  cable.isShut = true;
  const table = clientOf(cable.url, { retrySeconds: 0.2 }).follow({ matchId: "any" });
  await assert.rejects(all(table), { code: "UNAVAILABLE" });
});

test("a subscription that can't succeed fails alone", async (t) => {
  const { matchId, seats } = await started();
  for (const [fields, failure] of [
    [{ token: "a".repeat(32) }, { reason: "TOKEN_INVALID" }],
    [{ token: "a".repeat(3_000_000) }, { code: "RESOURCE_EXHAUSTED" }],
    [{ withVeiw: true }, { code: "INVALID_ARGUMENT", message: /withVeiw/ }],
  ]) {
    const client = clientOf();
    const bad = client.follow({ matchId, ...fields });
    const good = following(t, client, seats[0]);
    await assert.rejects(all(bad), failure);
    await assert.rejects(bad.talk("hello"), failure);
    assert((await good.table.talk("still here")).accepted);
  }
});

test("a move that can't succeed fails alone", async (t) => {
  const { seats, matchId } = await started();
  const { table, until } = following(t, clientOf(), seats[0]);
  const [offer] = (await until(canAct)).actions;
  const malformed = { ...offer, action: { ...offer.action, nonsense: 1 } };
  await Promise.all([
    assert.rejects(table.talk("a".repeat(3_000_000)), { code: "RESOURCE_EXHAUSTED" }),
    assert.rejects(table.talk("a".repeat(600)), { reason: "TOO_LARGE" }),
    assert.rejects(table.act(malformed), { code: "INVALID_ARGUMENT" }),
    table.talk("fine"),
  ]);
  assert((await table.act((await until(canAct)).actions[0])).accepted);
  assert.deepEqual(talkIn(await logOf({ matchId })), ["fine"]);
});

test("moves that the server puts off are sent again", async (t) => {
  const client = clientOf(LIMITED);
  const { seats, matchId } = await started({ game: "takeover" }, client);
  const texts = [..."abcdefghijklmnopqrstuvwxyz"];
  const hasty = following(t, clientOf(LIMITED, { retrySeconds: 0 }), seats[1]).table;
  const flood = Promise.all(texts.map(() => hasty.talk("!")));
  await assert.rejects(flood, { reason: "RATE_LIMITED" });
  const { table } = following(t, client, seats[0]);
  await Promise.all(texts.map((text) => table.talk(text)));
  const said = talkIn(await logOf({ matchId }, client));
  assert.deepEqual(said.filter((text) => text !== "!").sort(), texts);
});

test("a cursor that the log has lost begins the subscription again", async (t) => {
  const { matchId } = await started();
  const { until } = following(t, direct, { matchId, after: { seq: 99, mark: "AAAAAAAAAAA=" } });
  const { restarted, events } = await until();
  assert(restarted);
  assert.deepEqual(seqs(events), seqs(await logOf({ matchId })));
});

test("no action is offered while one is on its way", async (t) => {
  const cable = await cableTo(t);
  const { table, until } = following(t, clientOf(cable.url), (await started()).seats[0]);
  const { actions, cursor } = await until(canAct);
  cable.isSilent = true;
  const result = table.act(actions[0]);
  const waiting = await until();
  assert.deepEqual([waiting.cursor, waiting.actions], [cursor, []]);
  table.close();
  await assert.rejects(result, { code: "CANCELED" });
});

test("a closed match gives its last snapshot, and then takes no move", async () => {
  const { seats } = await started();
  const table = direct.follow(seats[0]);
  assert((await table.resign()).accepted);
  for (const each of [table, null]) {
    const last = (await all(each ?? direct.follow(seats[1]))).at(-1);
    assert.deepEqual([last.match.outcome.standings.length, last.actions], [2, []]);
  }
  await assert.rejects(table.talk("late"), { reason: "MATCH_CLOSED" });
});

test("a contested action reports the time since its update came, across a reconnection", async (t) => {
  const cable = await cableTo(t);
  const config = {
    "@type": "type.googleapis.com/tablefold.api.takeover.v1.Config",
    triggerSeconds: 60,
    treatySeconds: 60,
  };
  const { seats } = await started({ game: "takeover", config });
  const choose = chooser();
  const legal = () => Promise.all(seats.map((seat) => direct.play.listLegalActions(seat)));
  let seat;
  while (!seat) {
    const offers = (await legal()).flatMap(({ cursor, legalActions }, index) =>
      (legalActions.actions ?? []).map((each) => ({ ...each, cursor, seat: seats[index] })),
    );
    seat = offers.find(({ contested }) => contested)?.seat;
    const other = choose(offers);
    if (!seat)
      await direct.play.submit({
        ...other.seat,
        move: { seen: other.cursor, action: other.action },
      });
  }
  const beforeMs = performance.now();
  const { table, until } = following(t, clientOf(cable.url), seat);
  await until(canAct);
  const seenMs = performance.now();
  await sleep(100);
  cable.cut();
  const offer = (await until(canAct)).actions.find(({ contested }) => contested);
  const leastMs = performance.now() - seenMs;
  const result = table.act(offer);
  const mostMs = performance.now() - beforeMs;
  const { seq } = (await result).accepted;
  const reportedMs = (await logOf(seat))[seq - 1].move.reactionMicros / 1000;
  assert(leastMs <= reportedMs && reportedMs <= mostMs, `${[leastMs, reportedMs, mostMs]}`);
});

test("time left is by the server's clock", async (t) => {
  const { matchId } = await started({ game: "toy", settings: { turnSeconds: 1000 } });
  t.mock.method(Date, "now", () => 0);
  const client = clientOf();
  const { prompts } = await following(t, client, { matchId }).until();
  const seconds = client.secondsUntil(prompts[0].deadlineMicros);
  assert(800 < seconds && seconds < 1200, `${seconds}`);
  assert.equal(client.secondsUntil("1"), 0);
});

test("presence says which seats are connected", async (t) => {
  const { seats } = await started();
  const { until } = following(t, direct, { ...seats[1], withPresence: true });
  assert.deepEqual((await until((now) => now.presentSeats?.length)).presentSeats, [2]);
});
