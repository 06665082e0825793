"use strict";
// A stock boardgame.io server on loopback.
const { Server } = require("boardgame.io/server");
const { serveQuestions } = require("../peer_server");
const game = require("./game");

const server = Server({ games: [game], origins: [] });

// `port` goes straight to net.Server.listen, so an options object selects the host.
server
  .run({ port: { host: "127.0.0.1", port: 0 } })
  .then(({ appServer }) => serveQuestions(appServer));
