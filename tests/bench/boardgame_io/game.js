"use strict";
// Toy card game: hidden 52-card deck, hands of 5, a move plays one card and draws one.
const { INVALID_MOVE } = require("boardgame.io/core");

function setup({ ctx, random }) {
  const deck = random.Shuffle(Array.from({ length: 52 }, (_, card) => card));
  const hands = {};
  for (const player of ctx.playOrder) hands[player] = deck.splice(0, 5);
  return { deck, hands, discard: [], played: 0 };
}

function play({ G, playerID, random }, index) {
  const hand = G.hands[playerID];
  if (!(index >= 0 && index < hand.length)) return INVALID_MOVE;
  G.discard.push(hand.splice(index, 1)[0]);
  if (G.deck.length === 0) G.deck = random.Shuffle(G.discard.splice(0, G.discard.length - 1));
  hand.push(G.deck.pop());
  G.played += 1;
}

function playerView({ G, playerID }) {
  return {
    hand: G.hands[playerID],
    handSizes: Object.values(G.hands).map((hand) => hand.length),
    deckSize: G.deck.length,
    top: G.discard.at(-1),
    played: G.played,
  };
}

module.exports = {
  name: "toy",
  setup,
  playerView,
  disableUndo: true,
  moves: { play: { move: play, client: false } },
  turn: { maxMoves: 1 },
};
