// Talking to the server: its clients, retries, and a subscription that survives a lost connection.

import { create } from "@bufbuild/protobuf";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import { say } from "./dom";
import { LobbyService } from "./gen/tablefold/api/v1/lobby_pb";
import { CursorSchema } from "./gen/tablefold/api/v1/match_pb";
import { PlayService, type Update } from "./gen/tablefold/api/v1/play_pb";

export const baseUrl =
  new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:8080";
const transport = createConnectTransport({
  baseUrl,
  useBinaryFormat: true,
  defaultTimeoutMs: 10_000,
});
export const lobby = createClient(LobbyService, transport);
export const play = createClient(PlayService, transport);

// A failed fetch is Unknown, and a stream that we gave up on is Canceled.
const PASSING = [
  Code.Unavailable,
  Code.ResourceExhausted,
  Code.DeadlineExceeded,
  Code.Unknown,
  Code.Canceled,
];
// The server sends a heartbeat every 10 seconds.
const SILENCE_MS = 25_000;

/** 128 random bits, for a token or a request id. */
export function randomId(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Sends the very same request until it is answered. Its token or request id makes that safe. */
export async function retrying<Request, Response>(
  call: (request: Request) => Promise<Response>,
  request: NoInfer<Request>,
): Promise<Response> {
  for (let failures = 0; ; failures++) {
    try {
      const response = await call(request);
      say("connection", "");
      return response;
    } catch (error) {
      await backOff(error, failures);
    }
  }
}

/** Every update of a match, from its first event until it closes. */
export async function* follow(matchId: string, token: string): AsyncGenerator<Update> {
  let after = create(CursorSchema);
  for (let failures = 0; ; failures++) {
    const abort = new AbortController();
    const expectFrame = () => setTimeout(() => abort.abort(), SILENCE_MS);
    let silence = expectFrame();
    try {
      const subscriptions = [{ matchId, token, after, withView: true, withLegalActions: true }];
      for await (const frame of play.watch(
        { subscriptions },
        { signal: abort.signal, timeoutMs: 0 },
      )) {
        clearTimeout(silence);
        silence = expectFrame();
        for (const { update } of frame.deliveries) {
          if (!update?.cursor) continue;
          after = update.cursor;
          failures = 0;
          say("connection", "");
          yield update;
        }
      }
      return;
    } catch (error) {
      // The log no longer has our cursor, as after a failover that lost its end: start again.
      if (ConnectError.from(error).code === Code.OutOfRange) after = create(CursorSchema);
      else await backOff(error, failures);
    } finally {
      clearTimeout(silence);
      abort.abort();
    }
  }
}

async function backOff(error: unknown, failures: number): Promise<void> {
  const { code, rawMessage } = ConnectError.from(error);
  if (!PASSING.includes(code)) throw error;
  const unreachable = `Can't reach ${baseUrl}. It needs --web-port, and --cors-origins ${location.origin}.`;
  const why = code === Code.Unknown ? unreachable : rawMessage;
  say("connection", failures < 4 ? "Reconnecting…" : `Reconnecting… ${why}`);
  const mostMs = Math.min(200 * 2 ** failures, 3000);
  await new Promise((resolve) => setTimeout(resolve, mostMs * (0.5 + Math.random() / 2)));
}
