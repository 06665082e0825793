// One attempt at a call, in the JSON form of the Connect protocol.

import {
  type ConnectFailure,
  fromConnect,
  fromStatus,
  TablefoldError,
  unreachable,
} from "./errors.js";

// On a stream, each message follows a byte of flags and four of length.
const HEAD_BYTES = 5;
const END_FLAG = 2;

export interface Attempt {
  server: string;
  /** Such as "LobbyService/JoinMatch". */
  method: string;
  request: object;
  headers: Record<string, string>;
  /** Unset, it waits for as long as the server takes. */
  silenceSeconds?: number;
  signal?: AbortSignal;
}

export async function unary(attempt: Attempt): Promise<unknown> {
  const exchange = new Exchange(attempt);
  try {
    const response = await exchange.post("application/json", JSON.stringify(attempt.request));
    return JSON.parse(await exchange.wait(response.text()));
  } finally {
    exchange.close();
  }
}

export async function* stream(attempt: Attempt): AsyncGenerator<unknown> {
  const exchange = new Exchange(attempt);
  try {
    const json = new TextEncoder().encode(JSON.stringify(attempt.request));
    const head = new DataView(new ArrayBuffer(HEAD_BYTES));
    head.setUint32(1, json.length);
    const response = await exchange.post("application/connect+json", new Blob([head, json]));
    const take = taker(response.body!.getReader(), exchange);
    for (;;) {
      const head = new DataView((await take(HEAD_BYTES)).buffer);
      const message = JSON.parse(new TextDecoder().decode(await take(head.getUint32(1))));
      if (head.getUint8(0) & END_FLAG) {
        if (message.error) throw fromConnect(message.error);
        return;
      }
      yield message;
    }
  } finally {
    exchange.close();
  }
}

/** Gives a function that reads an exact number of bytes. */
function taker(reader: ReadableStreamDefaultReader<Uint8Array>, exchange: Exchange) {
  let unread: Uint8Array = new Uint8Array();
  return async (count: number) => {
    const taken = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (unread.length === 0) {
        const { value } = await exchange.wait(reader.read());
        if (!value) throw new TablefoldError("UNAVAILABLE", "The stream was cut.");
        unread = value;
      }
      const part = unread.subarray(0, count - filled);
      taken.set(part, filled);
      filled += part.length;
      unread = unread.subarray(part.length);
    }
    return taken;
  };
}

/** A request and its response, which end if the server falls silent or the caller aborts. */
class Exchange {
  readonly #abort = new AbortController();
  readonly close = () => {
    this.attempt.signal?.removeEventListener("abort", this.close);
    this.#abort.abort();
  };

  constructor(readonly attempt: Attempt) {
    attempt.signal?.throwIfAborted();
    attempt.signal?.addEventListener("abort", this.close);
  }

  async post(type: string, body: BodyInit): Promise<Response> {
    const { server, method } = this.attempt;
    // Made apart from `fetch`, where a bad header would look like a lost connection.
    const headers = new Headers({ ...this.attempt.headers, "content-type": type });
    const request = { method: "POST", headers, body, signal: this.#abort.signal };
    const response = await this.wait(fetch(`${server}/tablefold.api.v1.${method}`, request));
    const answerType = response.headers.get("content-type") ?? "";
    if (response.ok && answerType.startsWith(type)) return response;
    const text = await this.wait(response.text());
    const failure: ConnectFailure | undefined =
      answerType.startsWith("application/json") && text ? JSON.parse(text) : undefined;
    throw typeof failure?.code === "string"
      ? fromConnect(failure)
      : fromStatus(response.status, server);
  }

  async wait<Value>(network: Promise<Value>): Promise<Value> {
    const { server, signal, silenceSeconds } = this.attempt;
    const watchdog = silenceSeconds && setTimeout(this.close, silenceSeconds * 1000);
    try {
      return await network;
    } catch (cause) {
      signal?.throwIfAborted();
      throw unreachable(server, cause);
    } finally {
      clearTimeout(watchdog);
    }
  }
}
