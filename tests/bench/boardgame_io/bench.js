"use strict";
// One run of boardgame.io on the toy game, printed as JSON. Usage: node bench.js load|memory|headless
// This comes first, as it sets NODE_ENV.
const { MATCHES, MOVES, SPELL, WAVES, giveWay, load, main, memory, range } = require("../peer");
const { CreateGameReducer, InitializeGame, ProcessGameConfig } = require("boardgame.io/internal");
const { Player } = require("./client");
const toy = require("./game");

let nextMatch = 0;

async function openMatch(port) {
  const matchID = `m${nextMatch++}`;
  return [
    await Player.join(port, "toy", matchID, 0, 2),
    await Player.join(port, "toy", matchID, 1, 2),
  ];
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

const peer = { serverPath: require.resolve("./server"), openMatch };
main({ load: () => load(peer), memory: () => memory(peer), headless });
