// A stock Colyseus server on loopback, with the toy game as a room. It stores nothing.
import { Room, Server } from "@colyseus/core";
import { StateView, schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { serveQuestions } from "../peer_server.js";

const Player = schema({ size: "uint8", hand: { array: "uint8", view: true } }, "Player");
const State = schema(
  { players: [Player], top: "uint8", deckSize: "uint8", played: "uint32", turn: "uint8" },
  "State",
);

function shuffled(cards) {
  for (let last = cards.length - 1; last > 0; last--) {
    const other = Math.floor(Math.random() * (last + 1));
    [cards[last], cards[other]] = [cards[other], cards[last]];
  }
  return cards;
}

class Toy extends Room {
  maxClients = 2;

  onCreate() {
    this.deck = shuffled([...Array(52).keys()]);
    this.discard = [];
    this.state = new State();
    this.state.played = 0;
    this.state.turn = 0;
    this.patchRate = null; // Each move is sent at once, and not at a timer's next tick.
    this.onMessage("p", (client, index) => this.play(client.userData, index));
  }

  onJoin(client) {
    const player = new Player();
    player.size = 5;
    player.hand.push(...this.deck.splice(0, 5));
    client.userData = this.state.players.length;
    this.state.players.push(player);
    client.view = new StateView();
    client.view.add(player);
  }

  play(seat, index) {
    const { state, discard } = this;
    const { hand } = state.players[seat];
    if (seat !== state.turn || !(index >= 0 && index < hand.length)) return;
    state.top = hand[index];
    discard.push(state.top);
    if (this.deck.length === 0) this.deck = shuffled(discard.splice(0, discard.length - 1));
    hand[index] = this.deck.pop();
    state.deckSize = this.deck.length;
    state.played += 1;
    state.turn ^= 1;
    this.broadcastPatch();
  }
}

const transport = new WebSocketTransport();
const server = new Server({ transport, greet: false, gracefullyShutdown: false });
server.define("toy", Toy);
await server.listen(0, "127.0.0.1");
serveQuestions(transport.server);
