"use strict";
// One run of boardgame.io on the toy game, printed as JSON. Usage: node bench.js load|memory|headless
process.env.NODE_ENV = "production"; // turns off boardgame.io's development-only checks
const { fork } = require("node:child_process");
const { once } = require("node:events");
const path = require("node:path");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");
const { CreateGameReducer, InitializeGame, ProcessGameConfig } = require("boardgame.io/internal");
const { Player } = require("./client");
const toy = require("./game");

const MOVES = 100; // in a match
const MATCHES = 100; // playing at once
const WAVES = 2; // measured batches of MATCHES, after one to warm up
const SPELL = 25; // moves a match, or headless matches, between two turns of the other suites
const QUIET_GAP_MS = 5;
const DEADLINE_MS = 600_000;

const range = (n) => Array.from({ length: n }, (_, i) => i);
const quantile = (xs, q) => [...xs].sort((a, b) => a - b)[Math.floor(q * xs.length)];
let nextMatch = 0;

const turns = createInterface({ input: process.stdin }).on("close", () => process.exit(1));

function giveWay() {
  process.stdout.write("\n");
  return once(turns, "line");
}

async function startServer() {
  const child = fork(path.join(__dirname, "server.js"), [], {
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

async function openMatch(port) {
  const matchID = `m${nextMatch++}`;
  return [
    await Player.join(port, "toy", matchID, 0, 2),
    await Player.join(port, "toy", matchID, 1, 2),
  ];
}

/** Closed loop: a player moves once it sees the other's move. Latency is from submit until then. */
async function playMatch(players, latencies, { from = 0, to = MOVES, gapMs = 0 } = {}) {
  for (let move = from; move < to; move++) {
    const start = performance.now();
    await new Promise((seen) => {
      players[(move + 1) % 2].onUpdate = (state) => state.G.played === move + 1 && seen();
      players[move % 2].play(move % 5);
    });
    latencies.push(performance.now() - start);
    if (gapMs) await sleep(gapMs);
  }
}

async function load() {
  const server = await startServer();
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
async function memory() {
  const server = await startServer();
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

async function headless() {
  const game = ProcessGameConfig(toy);
  const reducer = CreateGameReducer({ game });
  const play = (matches) => {
    const start = performance.now();
    for (const _ of range(matches)) {
      let state = InitializeGame({ game, numPlayers: 2 });
      for (let move = 0; move < MOVES; move++) {
        state = reducer(state, {
          type: "MAKE_MOVE",
          payload: { type: "play", args: [move % 5], playerID: String(move % 2) },
        });
      }
      if (state.G.played !== MOVES) throw new Error("the reducer rejected a move");
    }
    return (performance.now() - start) / 1000;
  };
  play(MATCHES);
  let seconds = 0;
  for (const _ of range((WAVES * MATCHES) / SPELL)) {
    await giveWay();
    seconds += play(SPELL);
  }
  return { moves_per_second: (WAVES * MATCHES * MOVES) / seconds };
}

async function main() {
  setTimeout(() => {
    throw new Error("benchmark timed out");
  }, DEADLINE_MS);
  const suites = { load, memory, headless };
  process.stdout.write(`${JSON.stringify(await suites[process.argv[2]]())}\n`, () =>
    process.exit(),
  );
}

main();
