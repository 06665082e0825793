// Connect's own client for browsers, as an outside check on the web port.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code, createClient } from "@connectrpc/connect";
import { createConnectTransport, createGrpcWebTransport } from "@connectrpc/connect-web";

const { SITE, CONTRACTS } = process.env;
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(CONTRACTS)));

for (const createTransport of [createConnectTransport, createGrpcWebTransport]) {
  for (const useBinaryFormat of [true, false]) {
    test(`${createTransport.name}, in ${useBinaryFormat ? "binary" : "JSON"}`, async () => {
      const transport = createTransport({
        baseUrl: SITE,
        useBinaryFormat,
        jsonOptions: { registry },
      });
      const [lobby, play] = ["LobbyService", "PlayService"].map((name) =>
        createClient(registry.getService(`tablefold.api.v1.${name}`), transport),
      );
      await assert.rejects(lobby.createMatch({ game: "chess" }), { code: Code.NotFound });
      const { matchId } = (await lobby.createMatch({ game: "soldier-spy" })).match;
      const { token } = await lobby.joinMatch({ matchId, name: "Zoë 象" });
      await lobby.joinMatch({ matchId });

      const texts = [];
      const subscriptions = [{ matchId, token, withView: true, withLegalActions: true }];
      for await (const { deliveries } of play.watch({ subscriptions })) {
        for (const { update, caughtUp } of deliveries) {
          if (update.event) texts.push(update.event.text);
          if (!caughtUp) continue;
          const kind = { case: "action", value: update.legalActions.actions[0].action };
          const move = { requestId: "first", seen: update.cursor, kind };
          const { result } = await play.submit({ matchId, token, move });
          assert.equal(result.verdict.case, "accepted");
          await lobby.leaveMatch({ matchId, token });
        }
      }
      assert.match(texts[0], /Zoë 象/);
      assert.match(texts.at(-1), /closed/);
    });
  }
}
