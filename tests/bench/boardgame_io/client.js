"use strict";
// A lean socket.io client: text frames over a bare WebSocket, with no client-side reducer.
const WebSocket = require("ws");

class Player {
  /** Resolves once the server has synced this seat. The first sync creates the match. */
  static join(port, game, matchID, seat, numPlayers) {
    return new Promise(
      (resolve, reject) => new Player(port, game, matchID, seat, numPlayers, resolve, reject),
    );
  }

  constructor(port, game, matchID, seat, numPlayers, resolve, reject) {
    Object.assign(this, { matchID, playerID: String(seat), prefix: `42/${game},` });
    this.onPlayed = () => {};
    this.ws = new WebSocket(`ws://127.0.0.1:${port}/socket.io/?EIO=4&transport=websocket`, {
      perMessageDeflate: false,
    });
    this.ws.on("error", reject);
    this.ws.on("message", (data) => {
      const frame = data.toString();
      if (frame.startsWith(this.prefix)) {
        const [event, , body] = JSON.parse(frame.slice(this.prefix.length));
        if (event === "update") {
          this.state = body;
          this.onPlayed(body.G.played);
        } else if (event === "sync") {
          this.state = body.state;
          resolve(this);
        }
      } else if (frame === "2") this.ws.send("3");
      else if (frame[0] === "0") this.ws.send(`40/${game},`);
      else if (frame.startsWith("40")) this.emit("sync", matchID, this.playerID, null, numPlayers);
    });
  }

  emit(...args) {
    this.ws.send(this.prefix + JSON.stringify(args));
  }

  play(index) {
    const action = {
      type: "MAKE_MOVE",
      payload: { type: "play", args: [index], playerID: this.playerID },
    };
    this.emit("update", action, this.state._stateID, this.matchID, this.playerID);
  }

  close() {
    this.ws.terminate();
  }
}

module.exports = { Player };
