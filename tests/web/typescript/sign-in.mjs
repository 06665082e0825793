import assert from "node:assert/strict";
import { test } from "node:test";
import { all, clientOf, following, started } from "./support.mjs";

const { ANN, EXPIRED } = process.env;

async function seatedBy(client) {
  const { match } = await client.lobby.createMatch({ game: "toy" });
  await client.lobby.joinMatch({ matchId: match.matchId });
  return { matchId: match.matchId };
}

test("a guest comes back to a seat by the token that was saved", async (t) => {
  const [first, second] = [clientOf(), clientOf()];
  const guest = await first.signInAsGuest();
  const match = await seatedBy(first);
  assert.equal((await second.signInAsGuest(guest.playerToken)).playerId, guest.playerId);
  assert.equal((await following(t, second, match).until()).seat, 1);
});

test("a saved token that is no good makes a new guest", async () => {
  for (const saved of ["undefined", EXPIRED, "not\na token 象"]) {
    assert((await clientOf().signInAsGuest(saved)).playerId);
  }
});

test("a function is asked again for a token that was turned down", async (t) => {
  const client = clientOf();
  const tokens = [EXPIRED, ANN];
  client.signIn(async () => tokens.shift());
  const answers = await Promise.all([client.players.whoAmI(), client.players.whoAmI()]);
  assert.deepEqual(
    answers.map(({ playerId }) => playerId),
    ["ann", "ann"],
  );

  const match = await seatedBy(client);
  tokens.push(EXPIRED, ANN);
  client.signIn(() => tokens.shift());
  assert.equal((await following(t, client, match).until()).seat, 1);
});

test("tokens that are all turned down are not retried for ever", async () => {
  const client = clientOf();
  const { matchId } = await started();
  let asked = 0;
  for (const token of [EXPIRED, () => `wrong.${++asked}`, "not a token 象"]) {
    client.signIn(token);
    await assert.rejects(client.players.whoAmI(), { reason: "PLAYER_TOKEN_INVALID" });
    await assert.rejects(all(client.follow({ matchId })), { reason: "PLAYER_TOKEN_INVALID" });
  }
  assert.equal(asked, 3);
});

test("signing out turns an open table into a spectator's", async (t) => {
  const client = clientOf();
  client.signIn(ANN);
  const { until } = following(t, client, await seatedBy(client));
  assert.equal((await until()).seat, 1);
  client.signIn();
  assert.equal((await until()).seat, 0);
});
