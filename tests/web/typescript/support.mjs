import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Client } from "tablefold";
import { WebSocket } from "ws";

export const { SITE } = process.env;

export const clientOf = (servers = SITE, options = {}) =>
  new Client(servers, { WebSocket, ...options });

/** A client that nothing stands in the way of. */
export const direct = clientOf();

/** A running match, with what each seat needs to follow it. */
export async function started(request = { game: "toy" }, client = direct) {
  const { match, hostToken } = await client.lobby.createMatch({ seed: "1", ...request });
  const { matchId } = match;
  const seats = [];
  while (seats.length < match.settings.players) {
    seats.push({ matchId, token: (await client.lobby.joinMatch({ matchId })).token });
  }
  const order = (order) => client.lobby.manageMatch({ matchId, token: hostToken, order });
  const say = (text) => client.play.submit({ ...seats[0], move: { talk: { text } } });
  return { matchId, seats, order, say };
}

export async function logOf(asked, client = direct) {
  return (await client.replay.listEvents({ ...asked, pageSize: 1000 })).events;
}

export const talkIn = (events) =>
  events.filter(({ kind }) => kind === "EVENT_KIND_TALK").map(({ facts }) => facts[0].text);

export async function all(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** Follows a match for one test. `until` gives the next snapshot that fits, and `events` has all. */
export function following(t, client, asked) {
  const table = client.follow(asked);
  const snapshots = table[Symbol.asyncIterator]();
  const events = [];
  t.after(() => table.close());
  async function until(fits = () => true) {
    for (;;) {
      const { value } = await snapshots.next();
      events.push(...value.events);
      if (fits(value)) return value;
    }
  }
  return { table, events, until };
}

/** A seeded function that gives one item of a list. */
export function chooser(seed = 1) {
  return (items) => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length];
  };
}

/** A relay to a web port, which the test can cut, silence or shut. */
export async function cableTo(t, target = SITE) {
  const ends = new Set();
  const cable = {
    isShut: false,
    isSilent: false,
    /** It is cut once it has passed on this many more of the server's bytes. */
    bytesLeft: Infinity,
    cuts: 0,
    /** The path of each request that was passed on. */
    paths: [],
    cut() {
      cable.bytesLeft = Infinity;
      cable.cuts++;
      // An orderly end, so that the client gets all the bytes before it.
      for (const end of ends) end.destroySoon();
      ends.clear();
    },
  };
  const listener = createServer((client) => {
    if (cable.isShut) return client.destroy();
    const server = connect(new URL(target).port, "127.0.0.1");
    for (const end of [client, server]) {
      ends.add(end.setNoDelay());
      end.on("error", () => {}).on("close", () => [client, server].map((it) => it.destroySoon()));
    }
    client.on("data", (data) => {
      const [, path] = data.toString("latin1").match(/^(?:GET|POST) \S+\/(\w+) HTTP/) ?? [];
      if (path) cable.paths.push(path);
      server.write(data);
    });
    server.on("data", (data) => {
      if (cable.isSilent || !ends.has(client)) return;
      client.write(data.subarray(0, cable.bytesLeft));
      cable.bytesLeft -= data.length;
      if (cable.bytesLeft <= 0) cable.cut();
    });
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  t.after(() => {
    listener.close();
    cable.cut();
  });
  return Object.assign(cable, { url: `http://127.0.0.1:${listener.address().port}` });
}
