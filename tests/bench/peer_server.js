// What a peer's server tells peer.js, which forked it.
const { readFileSync } = require("node:fs");

/** Sends the server's address, and then its CPU time or memory whenever it is asked. */
function serveQuestions(httpServer) {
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
  process.send(httpServer.address());
}

module.exports = { serveQuestions };
