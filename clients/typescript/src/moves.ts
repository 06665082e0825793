// One table's moves that have no verdict yet.

import { Backoff } from "./backoff.js";
import { canPass, fromFrame } from "./errors.js";
import type * as api from "./gen/api.js";
import { randomId } from "./ids.js";
import { isLarge } from "./socket.js";

interface Pending {
  move: api.Move;
  resolve(result: api.MoveResult): void;
  reject(error: unknown): void;
  backoff: Backoff;
  retry?: ReturnType<typeof setTimeout>;
  /** It goes by `Submit`, where its failure can't end the socket. */
  isByCall?: boolean;
}

export class Moves {
  readonly #pending = new Map<string, Pending>();

  constructor(
    readonly bySocket: (move: api.Move) => void,
    readonly byCall: (move: api.Move) => Promise<api.MoveResult>,
    readonly retrySeconds: number,
  ) {}

  get areAnswered(): boolean {
    return this.#pending.size === 0;
  }

  make(kind: api.Move): Promise<api.MoveResult> {
    const move = { ...kind, requestId: randomId() };
    return new Promise<api.MoveResult>((resolve, reject) => {
      const pending = { move, resolve, reject, backoff: new Backoff() };
      this.#pending.set(move.requestId, pending);
      if (isLarge(move)) this.#submit(pending);
      else this.bySocket(move);
    }).finally(() => this.#forget(move.requestId));
  }

  sendAgain(): void {
    for (const { move, retry } of this.#onSocket()) {
      clearTimeout(retry);
      this.bySocket(move);
    }
  }

  /** Takes them all off the socket. Says whether there were any. */
  submitInstead(): boolean {
    const moved = this.#onSocket();
    for (const pending of moved) this.#submit(pending);
    return moved.length > 0;
  }

  onResult(result: api.MoveResult): void {
    const pending = this.#pending.get(result.requestId ?? "");
    if (!pending) return;
    const error = result.error && fromFrame(result.error);
    if (canPass(error) && pending.backoff.seconds < this.retrySeconds) {
      clearTimeout(pending.retry);
      pending.retry = setTimeout(() => this.bySocket(pending.move), pending.backoff.nextMs());
    } else if (error) {
      pending.reject(error);
    } else {
      pending.resolve(result);
    }
  }

  fail(error: unknown): void {
    for (const { reject } of this.#pending.values()) reject(error);
  }

  #onSocket(): Pending[] {
    return [...this.#pending.values()].filter(({ isByCall }) => !isByCall);
  }

  #submit(pending: Pending): void {
    clearTimeout(pending.retry);
    pending.isByCall = true;
    this.byCall(pending.move).then(pending.resolve, pending.reject);
  }

  #forget(requestId: string): void {
    clearTimeout(this.#pending.get(requestId)?.retry);
    this.#pending.delete(requestId);
  }
}
