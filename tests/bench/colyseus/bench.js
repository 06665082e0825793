// One run of Colyseus on the toy game, printed as JSON. Usage: node bench.js load
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import WebSocket from "ws";
import { load, main } from "../peer.js";

const [JOIN_ROOM, ROOM_DATA, ROOM_STATE, ROOM_STATE_PATCH] = [10, 13, 14, 15];
const PLAY = [0xa1, "p".charCodeAt(0)]; // the message's type, in MessagePack

/** A lean client. It counts the state's patches, one for each move, and doesn't decode them. */
class Player {
  static async join(port, request) {
    const answer = await fetch(`http://127.0.0.1:${port}/matchmake/${request}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: "{}",
    });
    const player = new Player(port, await answer.json());
    await once(player.ws, "state");
    return player;
  }

  constructor(port, { processId, roomId, sessionId }) {
    this.roomId = roomId;
    this.patches = 0;
    this.onPlayed = () => {};
    this.ws = new WebSocket(`ws://127.0.0.1:${port}/${processId}/${roomId}?sessionId=${sessionId}`);
    this.ws.on("message", ([kind]) => {
      if (kind === ROOM_STATE_PATCH) this.onPlayed(++this.patches);
      else if (kind === JOIN_ROOM) this.ws.send(Buffer.from([JOIN_ROOM]));
      else if (kind === ROOM_STATE) this.ws.emit("state");
    });
  }

  play(index) {
    this.ws.send(Buffer.from([ROOM_DATA, ...PLAY, index]));
  }

  close() {
    this.ws.terminate();
  }
}

async function openMatch(port) {
  const first = await Player.join(port, "create/toy");
  return [first, await Player.join(port, `joinById/${first.roomId}`)];
}

const peer = { serverPath: fileURLToPath(new URL("server.js", import.meta.url)), openMatch };
main({ load: () => load(peer) });
