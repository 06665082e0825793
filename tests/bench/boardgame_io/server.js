"use strict";
// A stock boardgame.io server on loopback, forked by bench.js.
const { readFileSync } = require("node:fs");
const { Server } = require("boardgame.io/server");
const game = require("./game");

const server = Server({ games: [game], origins: [] });

process.on("disconnect", () => process.exit());
process.on("message", (question) => {
  if (question === "cpu") {
    const { user, system } = process.cpuUsage();
    process.send({ us: user + system });
  } else if (question === "memory") {
    global.gc();
    const kib = Number(/RssAnon:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
    process.send({ kib, heapKib: process.memoryUsage().heapUsed / 1024 });
  }
});

// `port` goes straight to net.Server.listen, so an options object selects the host.
server
  .run({ port: { host: "127.0.0.1", port: 0 } })
  .then(({ appServer }) => process.send(appServer.address()));
