// The load for the servers that Tablefold is set against. A peer gives its `serverPath`, and an
// `openMatch(port)` that gives two players, each with `play(index)`, `onPlayed(count)` and `close()`.
process.env.NODE_ENV = "production"; // turns off their development-only checks
const { fork } = require("node:child_process");
const { once } = require("node:events");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");

const MOVES = 100; // in a match
const MATCHES = 100; // playing at once
const WAVES = 2; // measured batches of MATCHES, after one to warm up
const SPELL = 25; // moves a match, or headless matches, between two turns of the other suites
const QUIET_GAP_MS = 5;
const DEADLINE_MS = 1_800_000;

const range = (n) => Array.from({ length: n }, (_, i) => i);
const quantile = (xs, q) => [...xs].sort((a, b) => a - b)[Math.floor(q * xs.length)];

const turns = createInterface({ input: process.stdin }).on("close", () => process.exit(1));

function giveWay() {
  process.stdout.write("\n");
  return once(turns, "line");
}

async function startServer(path) {
  const child = fork(path, [], {
    execArgv: ["--expose-gc"],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  child.on("exit", (code) => {
    if (!child.killed) throw new Error(`server exited with code ${code}`);
  });
  const [{ port }] = await once(child, "message");
  const ask = async (question) => {
    child.send(question);
    return (await once(child, "message"))[0];
  };
  const stop = () => {
    child.kill();
    return once(child, "exit");
  };
  return { port, ask, stop };
}

/** Closed loop: a player moves once it sees the other's move. Latency is from submit until then. */
async function playMatch(players, latencies, { from = 0, to = MOVES, gapMs = 0 } = {}) {
  for (let move = from; move < to; move++) {
    const start = performance.now();
    await new Promise((seen) => {
      players[(move + 1) % 2].onPlayed = (count) => count === move + 1 && seen();
      players[move % 2].play(move % 5);
    });
    latencies.push(performance.now() - start);
    if (gapMs) await sleep(gapMs);
  }
}

async function load({ serverPath, openMatch }) {
  const server = await startServer(serverPath);
  const open = (n) => Promise.all(range(n).map(() => openMatch(server.port)));
  const warmup = await open(MATCHES);
  await Promise.all(warmup.map((match) => playMatch(match, [])));

  const waves = [];
  for (const _ of range(WAVES)) waves.push(await open(MATCHES));
  const loaded = [];
  let [serverUs, generatorUs, seconds] = [0, 0, 0];
  for (const wave of waves) {
    for (let from = 0; from < MOVES; from += SPELL) {
      await giveWay();
      const [serverCpu, generatorCpu, start] = [
        await server.ask("cpu"),
        process.cpuUsage(),
        performance.now(),
      ];
      await Promise.all(wave.map((match) => playMatch(match, loaded, { from, to: from + SPELL })));
      seconds += (performance.now() - start) / 1000;
      const { user, system } = process.cpuUsage(generatorCpu);
      generatorUs += user + system;
      serverUs += (await server.ask("cpu")).us - serverCpu.us;
    }
  }

  const quiet = [];
  const quietMatches = await open(3);
  for (const match of quietMatches) await playMatch(match, quiet, { gapMs: QUIET_GAP_MS });

  for (const player of [warmup, waves, quietMatches].flat(3)) player.close();
  await server.stop();
  return {
    actions_per_cpu_second: (loaded.length * 1e6) / serverUs,
    actions_per_second: loaded.length / seconds,
    generator_busy: generatorUs / 1e6 / seconds,
    p50_ms: quantile(loaded, 0.5),
    p99_ms: quantile(loaded, 0.99),
    quiet_p99_ms: quantile(quiet, 0.99),
  };
}

/** It never gives way: an idle V8 shrinks its heap, which would hide what the matches added. */
async function memory({ serverPath, openMatch }) {
  const server = await startServer(serverPath);
  const play = async () => {
    const wave = await Promise.all(range(MATCHES).map(() => openMatch(server.port)));
    await Promise.all(wave.map((match) => playMatch(match, [])));
    return wave;
  };
  const waves = [await play()];
  const before = await server.ask("memory");
  for (const _ of range(WAVES)) waves.push(await play());
  const after = await server.ask("memory"); // every match is still connected, MOVES moves in
  for (const player of waves.flat(2)) player.close();
  await server.stop();
  const each = (name) => (after[name] - before[name]) / (WAVES * MATCHES);
  return { kib_per_match: each("kib"), heap_kib_per_match: each("heapKib") };
}

async function main(suites) {
  setTimeout(() => {
    throw new Error("benchmark timed out");
  }, DEADLINE_MS);
  process.stdout.write(`${JSON.stringify(await suites[process.argv[2]]())}\n`, () =>
    process.exit(),
  );
}

module.exports = { MATCHES, MOVES, SPELL, WAVES, giveWay, load, main, memory, range };
