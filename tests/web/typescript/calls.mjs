import assert from "node:assert/strict";
import { test } from "node:test";
import { applyLayout, Client, TablefoldError } from "tablefold";
import { all, cableTo, clientOf, direct, logOf, SITE, started, talkIn } from "./support.mjs";

const { ADMIN_KEY } = process.env;

test("a failure has its code, reason and sentence, and is not retried", async (t) => {
  const cable = await cableTo(t);
  const { lobby, play } = clientOf(cable.url);
  const matchId = "abcdefghijklmnop";
  const unknown = { code: "NOT_FOUND", reason: "UNKNOWN_MATCH", message: /match/ };
  await assert.rejects(lobby.getMatch({ matchId }), unknown);
  await assert.rejects(all(play.watch({ subscriptions: [{ matchId }] })), unknown);
  await assert.rejects(lobby.getMatch({ matchid: matchId }), TablefoldError);
  assert.deepEqual(cable.paths, ["GetMatch", "Watch", "GetMatch"]);
});

test("an oversize call or stream is refused, and sent once", async (t) => {
  const cable = await cableTo(t);
  const { lobby, play } = clientOf(cable.url);
  for (const bytes of [1_100_000, 8_000_000]) {
    const matchId = "a".repeat(bytes);
    const tooLarge = { code: "RESOURCE_EXHAUSTED", reason: undefined };
    await assert.rejects(lobby.getMatch({ matchId }), tooLarge);
    await assert.rejects(all(play.watch({ subscriptions: [{ matchId }] })), tooLarge);
    assert.deepEqual(cable.paths.splice(0), ["GetMatch", "Watch"]);
  }
});

test("a call whose answer is lost is sent again, and applies once", async (t) => {
  const cable = await cableTo(t);
  const { lobby, play } = clientOf(cable.url);
  const lost = (call, request) => {
    cable.bytesLeft = 20;
    return call(request);
  };
  const labels = { test: crypto.randomUUID() };
  const settings = { players: 3, labels };
  const { match, hostToken } = await lost(lobby.createMatch, { game: "toy", settings });
  const { matchId } = match;
  const { token } = await lost(lobby.joinMatch, { matchId });
  const { result } = await lost(play.submit, { matchId, token, move: { talk: { text: "once" } } });
  await lost(lobby.manageMatch, { matchId, token: hostToken, order: { abort: {} } });

  assert.equal(cable.cuts, 4);
  assert(result.accepted && result.duplicate);
  const { matches } = await direct.lobby.listMatches({ labels });
  assert.deepEqual(
    matches.map(({ players }) => players.length),
    [1],
  );
  assert.deepEqual(talkIn(await logOf({ matchId })), ["once"]);
});

test("a call turns to the next server when one is away or silent", async (t) => {
  const [away, silent] = [await cableTo(t), await cableTo(t)];
  away.isShut = silent.isSilent = true;
  const client = clientOf([away.url, silent.url, SITE], { silenceSeconds: 1 });
  assert((await client.lobby.listGames()).games.length > 0);
  assert(silent.paths.includes("ListGames"));
});

test("a call gives up in the end, or when its signal says", async (t) => {
  const cable = await cableTo(t);
  cable.isShut = true;
  const brief = clientOf(cable.url, { retrySeconds: 0.2 });
  await assert.rejects(brief.lobby.listGames(), { code: "UNAVAILABLE", message: /127.0.0.1/ });
  const endless = clientOf(cable.url, { retrySeconds: Infinity });
  const signal = AbortSignal.timeout(200);
  await assert.rejects(endless.lobby.listGames({}, { signal }), { name: "TimeoutError" });
});

test("a stream that is cut in mid-message gives each event once", async (t) => {
  const cable = await cableTo(t);
  const { matchId, say, order } = await started();
  const seen = [];
  const subscriptions = [{ matchId, after: {} }];
  // The bytes before each cut: parts of a chunk's length, of a message's head, and of its JSON.
  const cutsAfter = [1, 6, 8, 30, 100];
  for await (const { deliveries = [] } of clientOf(cable.url).play.watch({ subscriptions })) {
    seen.push(...deliveries.flatMap(({ update }) => update.event ?? []));
    if (!deliveries.some(({ caughtUp }) => caughtUp)) continue;
    cable.bytesLeft = cutsAfter.shift() ?? Infinity;
    await (cable.bytesLeft < Infinity ? say("more") : order({ abort: {} }));
  }
  assert.equal(cable.cuts, 5);
  assert.deepEqual(
    seen.map(({ seq }) => seq),
    (await logOf({ matchId })).map(({ seq }) => seq),
  );
});

test("the feed of all matches resumes from its cursor", async (t) => {
  const cable = await cableTo(t);
  const labels = { test: crypto.randomUUID() };
  const frames = clientOf(cable.url).play.watchMatches({ labels });
  await frames.next();
  cable.bytesLeft = 30;
  const { order, matchId } = await started({ game: "toy", settings: { labels } });
  await order({ abort: {} });
  const seen = [];
  for await (const { events = [] } of frames) {
    seen.push(...events.map(({ event }) => event));
    if (seen.at(-1)?.kind === "EVENT_KIND_CLOSED") break;
  }
  assert.equal(cable.cuts, 1);
  assert.deepEqual(
    seen.map(({ seq }) => seq),
    (await logOf({ matchId })).map(({ seq }) => seq),
  );
});

test("a replay's changes give each whole layout", async () => {
  const { seats } = await started();
  for (const seat of [...seats, ...seats]) {
    const { cursor, legalActions } = await direct.play.listLegalActions(seat);
    await direct.play.submit({
      ...seat,
      move: { seen: cursor, action: legalActions.actions[0].action },
    });
  }
  async function layouts(layout) {
    let elements = new Map();
    const { updates } = await direct.replay.listViews({ ...seats[0], layout });
    return updates.map((update) => (elements = applyLayout(elements, update.layout)));
  }
  const changed = await layouts("LAYOUT_MODE_CHANGES");
  assert.notDeepEqual(changed.at(-1), changed.at(-2));
  assert.deepEqual(changed, await layouts("LAYOUT_MODE_WHOLE"));
});

test("the operator's calls take the admin key", async () => {
  const { matchId } = await started();
  await assert.rejects(direct.admin.abortMatch({ matchId }), { reason: "ADMIN_KEY_INVALID" });
  await clientOf(SITE, { adminKey: ADMIN_KEY }).admin.abortMatch({ matchId });
  assert((await logOf({ matchId })).some(({ byOperator }) => byOperator));
});

test("a client that can't work says why", () => {
  assert.throws(() => new Client("127.0.0.1:8080"), /like "http:/);
  assert.throws(() => new Client([]), /one or more/);
  delete globalThis.WebSocket;
  assert.throws(() => new Client(SITE).follow({ matchId: "any" }), /no WebSocket/);
});
