// One subscription and its moves, kept going across connections.

import { Backoff } from "./backoff.js";
import { canPass, fromFrame, hasReason, TablefoldError } from "./errors.js";
import type * as api from "./gen/api.js";
import { Moves } from "./moves.js";
import { type Channel, isLarge, type Socket } from "./socket.js";

export interface Listener {
  /** `isCurrent` is false for history, whose updates have only their events. */
  onUpdate(update: api.Update, isCurrent: boolean): void;
  onPresence(seats: number[]): void;
  /** The log no longer has the last cursor, so the subscription begins again. */
  onRestart(): void;
  onEnd(failure?: unknown): void;
}

export class Subscription implements Channel {
  readonly #backoff = new Backoff();
  readonly #moves: Moves;
  #after?: api.Cursor;
  #id?: number;
  #retry?: ReturnType<typeof setTimeout>;
  #isCaughtUp = false;
  /** The server is known to be able to read it. */
  #isReadable = false;
  #isOnTrial = false;
  /** Why it takes no more moves. */
  #over?: unknown;

  constructor(
    readonly socket: Socket,
    readonly play: api.PlayService,
    readonly asked: api.Subscription,
    readonly listener: Listener,
    readonly signal: AbortSignal,
  ) {
    const { matchId, token } = asked;
    this.#after = asked.after;
    this.#moves = new Moves(
      (move) => socket.move(this.#id, move),
      async (move) => (await play.submit({ matchId, token, move }, { signal })).result!,
      socket.site.retrySeconds,
    );
    socket.add(this);
  }

  async move(kind: api.Move): Promise<api.MoveResult> {
    if (this.#over) throw this.#over;
    try {
      return await this.#moves.make(kind);
    } finally {
      this.#leaveIfDone();
    }
  }

  /** Moves that have no verdict fail with `why`. */
  close(why: unknown): void {
    this.#over ??= why;
    this.#moves.fail(why);
    this.#leave();
  }

  onOpen(): void {
    this.#unsubscribe();
    this.#isCaughtUp = false;
    if (!this.#isReadable && isLarge(this.asked)) this.#tryByCall();
    if (this.#isOnTrial) return;
    this.#id = this.socket.subscribe(this, { ...this.asked, after: this.#after });
    this.#moves.sendAgain();
  }

  onDelivery({ update, caughtUp, presence, result, error, ended }: api.Delivery): void {
    this.#isReadable = true;
    if (update) {
      this.#backoff.reset();
      this.#after = update.cursor;
      this.#isCaughtUp ||= caughtUp === true;
      this.listener.onUpdate(update, this.#isCaughtUp);
    }
    if (presence) this.listener.onPresence(presence.seats ?? []);
    if (result) this.#moves.onResult(result);
    if (error) this.#recover(fromFrame(error));
    if (ended) {
      this.#over ??= new TablefoldError(
        "FAILED_PRECONDITION",
        "The match is over.",
        "MATCH_CLOSED",
      );
      this.listener.onEnd();
      this.#leaveIfDone();
    }
  }

  answerFor(suspects: "moves" | "subscriptions"): boolean {
    if (suspects === "moves") return this.#moves.submitInstead();
    return !this.#isReadable && this.#tryByCall();
  }

  fail(error: unknown): void {
    this.listener.onEnd(error);
    this.close(error);
  }

  /** Keeps it off the socket until `Watch` has taken it, since a failure there harms no other. */
  #tryByCall(): boolean {
    if (this.#isOnTrial) return false;
    this.#isOnTrial = true;
    const frames = this.play.watch({ subscriptions: [this.asked] }, { signal: this.signal });
    const pass = () => {
      this.#isReadable = true;
      this.#isOnTrial = false;
      if (!this.#over) this.onOpen();
    };
    frames
      .next()
      .then(() => frames.return(undefined))
      .then(pass, (error) => (hasReason(error, "UNKNOWN_CURSOR") ? pass() : this.fail(error)));
    return true;
  }

  #recover(error: TablefoldError): void {
    this.#unsubscribe();
    if (error.reason === "UNKNOWN_CURSOR" && this.#after?.seq) {
      this.#after = this.asked.after && {};
      this.listener.onRestart();
      this.onOpen();
    } else if (canPass(error)) {
      this.#retry = setTimeout(() => this.onOpen(), this.#backoff.nextMs());
    } else {
      this.fail(error);
    }
  }

  /** A move that crosses the match's close still gets its verdict. */
  #leaveIfDone(): void {
    if (this.#over && this.#moves.areAnswered) this.#leave();
  }

  #leave(): void {
    this.#unsubscribe();
    this.socket.remove(this);
  }

  #unsubscribe(): void {
    clearTimeout(this.#retry);
    this.socket.unsubscribe(this.#id);
    this.#id = undefined;
  }
}
