// The one WebSocket that carries every subscription. It is open for as long as there are any.

import { Backoff } from "./backoff.js";
import { canPass, fromFrame, hasReason, TablefoldError, unreachable } from "./errors.js";
import type * as api from "./gen/api.js";
import type { Site } from "./site.js";

const PATH = "/tablefold.api.v1.PlayService/Play";
const TOO_BIG = 1009;
/** With the frame around it, a part of this size is within the lowest limit that a server can set. */
const SAFE_BYTES = 900;

/** Whether it could be too large for the server, which would then close the socket on all its users. */
export function isLarge(part: api.Move | api.Subscription): boolean {
  return new TextEncoder().encode(JSON.stringify(part)).length > SAFE_BYTES;
}

/** As much of a WebSocket as is used. A browser's has it, and so has that of the `ws` package. */
export interface WebSocketLike {
  send(data: string): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close", listener: (event: { code: number }) => void): void;
  addEventListener(type: "error", listener: () => void): void;
}

export type WebSocketClass = new (url: string, protocols: string[]) => WebSocketLike;

/** One user of the socket. */
export interface Channel {
  /** There is a new connection, which knows nothing of the last. */
  onOpen(): void;
  onDelivery(delivery: api.Delivery): void;
  /** The server could not read some frame. If it may be this channel's, it sees to it, and says so. */
  answerFor(suspects: "moves" | "subscriptions"): boolean;
  fail(error: unknown): void;
}

export class Socket {
  readonly #channels = new Set<Channel>();
  readonly #subscribed = new Map<number, Channel>();
  readonly #backoff = new Backoff();
  #lastId = 0;
  /** Aborted to end the loop that keeps a connection open. */
  #running?: AbortController;
  #open?: WebSocketLike;
  #hasWorked = false;
  #hasRenewed = false;
  #isTroubled = false;

  constructor(
    readonly site: Site,
    readonly WebSocket: WebSocketClass | undefined,
    readonly onConnection?: (problem?: TablefoldError) => void,
  ) {}

  add(channel: Channel): void {
    if (!this.WebSocket) {
      const message =
        'There is no WebSocket here. Give the client one as the option "WebSocket", such as that ' +
        'of the package "ws", or run Node 20 with --experimental-websocket.';
      throw new TablefoldError("FAILED_PRECONDITION", message);
    }
    this.#channels.add(channel);
    if (this.#open) channel.onOpen();
    else if (!this.#running) this.restart();
  }

  remove(channel: Channel): void {
    this.#channels.delete(channel);
    if (this.#channels.size > 0) return;
    this.restart();
    this.#report();
  }

  /** Drops the connection, and opens another if any channel needs it. */
  restart(): void {
    this.#running?.abort();
    this.#running = undefined;
    this.#backoff.reset();
    this.#hasRenewed = false;
    if (this.#channels.size === 0) return;
    this.#running = new AbortController();
    const { signal } = this.#running;
    this.#keepOpen(signal).catch((error) => {
      if (!signal.aborted) for (const channel of [...this.#channels]) channel.fail(error);
    });
  }

  /** Gives the subscription's id. None is used twice, so a late delivery can't be mistaken. */
  subscribe(channel: Channel, subscription: api.Subscription): number | undefined {
    if (!this.#open) return undefined;
    const id = ++this.#lastId;
    this.#subscribed.set(id, channel);
    this.#send({ subscribe: [{ ...subscription, id }] });
    return id;
  }

  unsubscribe(id: number | undefined): void {
    if (id && this.#subscribed.delete(id)) this.#send({ unsubscribe: [id] });
  }

  move(id: number | undefined, move: api.Move): void {
    if (id && this.#subscribed.has(id)) this.#send({ moves: [{ subscriptionId: id, move }] });
  }

  #send(frame: api.PlayRequest): void {
    this.#open?.send(JSON.stringify(frame));
  }

  async #keepOpen(signal: AbortSignal): Promise<void> {
    const { site } = this;
    while (!signal.aborted) {
      const token = await site.signIn.token();
      if (signal.aborted) return;
      const server = site.server;
      const error = await this.#connect(server, token, signal);
      if (!error) return;
      if (!this.#hasRenewed && (await site.signIn.renew(error, token))) {
        this.#hasRenewed = true;
      } else if (canPass(error)) {
        site.leave(server, error);
        // An address that has never worked is more likely wrong than down.
        if (!this.#hasWorked && this.#backoff.seconds >= site.retrySeconds) throw error;
        if (signal.aborted) return;
        this.#report(error);
        await this.#backoff.pause(signal);
      } else if (!this.#isAnsweredFor(error)) {
        throw error;
      }
    }
  }

  /** One unreadable frame ends the whole stream, but should fail only what sent it. */
  #isAnsweredFor(error: TablefoldError): boolean {
    if (hasReason(error, "PLAYER_TOKEN_INVALID")) return false;
    return (["moves", "subscriptions"] as const).some(
      (suspects) => [...this.#channels].filter((each) => each.answerFor(suspects)).length,
    );
  }

  /** Runs one connection. Gives what ended it, or nothing if `signal` did. */
  #connect(server: string, token: string, signal: AbortSignal) {
    const protocols = ["tablefold.json", ...(token ? [`tablefold.player.${token}`] : [])];
    const socket = new this.WebSocket!(server.replace(/^http/, "ws") + PATH, protocols);
    return new Promise<TablefoldError | undefined>((resolve) => {
      let isOver = false;
      let watchdog: ReturnType<typeof setTimeout>;
      const end = (error?: TablefoldError) => {
        if (isOver) return;
        isOver = true;
        clearTimeout(watchdog);
        signal.removeEventListener("abort", stop);
        this.#open = undefined;
        this.#subscribed.clear();
        socket.close();
        resolve(error);
      };
      const stop = () => end();
      const expectFrame = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => end(unreachable(server)), this.site.silenceSeconds * 1000);
      };
      expectFrame();
      signal.addEventListener("abort", stop);
      socket.addEventListener("message", ({ data }) => {
        if (isOver) return;
        expectFrame();
        const frame: api.PlayResponse = JSON.parse(String(data));
        if (frame.error) end(fromFrame(frame.error));
        else this.#receive(socket, frame);
      });
      socket.addEventListener("close", ({ code }) =>
        end(code === TOO_BIG ? tooBig() : unreachable(server)),
      );
      socket.addEventListener("error", () => end(unreachable(server)));
    });
  }

  #receive(socket: WebSocketLike, { deliveries = [], serverTimeMicros }: api.PlayResponse): void {
    this.site.clock.note(serverTimeMicros);
    // The first heartbeat says that the server has taken the stream.
    if (!this.#open) {
      this.#open = socket;
      this.#hasWorked = true;
      this.#hasRenewed = false;
      for (const channel of [...this.#channels]) channel.onOpen();
      this.#report();
    }
    if (deliveries.length > 0) this.#backoff.reset();
    for (const delivery of deliveries) {
      this.#subscribed.get(delivery.subscriptionId ?? 0)?.onDelivery(delivery);
    }
  }

  #report(problem?: TablefoldError): void {
    if (!problem && !this.#isTroubled) return;
    this.#isTroubled = problem !== undefined;
    // Apart, so that a fault in the caller's function can't break the socket's loop.
    queueMicrotask(() => this.onConnection?.(problem));
  }
}

function tooBig(): TablefoldError {
  return new TablefoldError("RESOURCE_EXHAUSTED", "That request is larger than the server takes.");
}
