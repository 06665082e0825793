import { canPass, hasReason, TablefoldError } from "./errors.js";
import type * as api from "./gen/api.js";
import { applyLayout, type Elements } from "./layouts.js";
import type { Offer, Snapshot } from "./snapshot.js";
import type { Socket } from "./socket.js";
import { type Listener, Subscription } from "./subscription.js";

const ACTIONS_IN_A_PAGE = 2000;

/** A subscription. Unless you say otherwise, it has layouts and legal actions. */
export type FollowOptions = Omit<api.Subscription, "id"> & { matchId: string };

/**
 * One viewer's place at a match. Loop over it, once, for a snapshot after each change, until the
 * match closes. A loop that falls behind gets the newest, with all the events that it has missed.
 */
export class Table implements AsyncIterable<Snapshot> {
  readonly #play: api.PlayService;
  readonly #subscription: Subscription;
  readonly #closing = new AbortController();

  #update: api.Update = {};
  #receivedMs = 0;
  #match: api.MatchInfo = {};
  #layout: Elements = new Map();
  #presentSeats?: number[];
  #events: api.Event[] = [];
  #hasRestarted = false;

  #actionsOnTheirWay = 0;
  /** The event of the last accepted action. Its verdict can come before it does. */
  #actedSeq = 0;

  #isCurrent = false;
  #hasChanged = false;
  #isRead = false;
  #end?: { failure: unknown };
  #wake = () => {};

  /** Use `Client.follow`. */
  constructor(socket: Socket, play: api.PlayService, options: FollowOptions) {
    const asked: api.Subscription = {
      layout: "LAYOUT_MODE_CHANGES",
      withLegalActions: true,
      ...options,
    };
    this.#play = play;
    this.#subscription = new Subscription(
      socket,
      play,
      asked,
      this.#listener(),
      this.#closing.signal,
    );
  }

  /** Makes an action, with a number for each of its `ranges`. One left out is the lowest. */
  async act(offer: Offer, numbers: readonly (number | string)[] = []): Promise<api.MoveResult> {
    const move: api.Move = { seen: offer.seen, action: withNumbers(offer, numbers) };
    if (offer.contested) {
      move.reactionMicros = String(Math.round((performance.now() - offer.receivedMs) * 1000));
    }
    this.#actionsOnTheirWay++;
    this.#changed();
    try {
      const result = await this.#subscription.move(move);
      this.#actedSeq = Math.max(this.#actedSeq, result.accepted?.seq ?? 0);
      return result;
    } finally {
      this.#actionsOnTheirWay--;
      this.#changed();
    }
  }

  talk(text: string): Promise<api.MoveResult> {
    return this.#subscription.move({ talk: { text } });
  }

  resign(): Promise<api.MoveResult> {
    return this.#subscription.move({ resign: {} });
  }

  /** Takes the seat back from the bot that stands in for its player. */
  comeBack(): Promise<api.MoveResult> {
    return this.#subscription.move({ comeBack: {} });
  }

  /** Stops following the match, as leaving the loop does. The seat stays yours. */
  close(): void {
    const why = new TablefoldError("CANCELED", "The table was closed.");
    this.#closing.abort(why);
    this.#subscription.close(why);
    this.#wake();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Snapshot> {
    if (this.#isRead) throw new TablefoldError("FAILED_PRECONDITION", "A table has one loop only.");
    this.#isRead = true;
    const { signal } = this.#closing;
    let isMatchClosed = false;
    try {
      while (!signal.aborted) {
        if (this.#hasChanged && this.#isCurrent) {
          const snapshot = await this.#snapshot();
          if (!signal.aborted) yield snapshot;
        } else if (this.#end) {
          if (this.#end.failure) throw this.#end.failure;
          isMatchClosed = true;
          return;
        } else {
          await new Promise<void>((resolve) => {
            this.#wake = resolve;
          });
        }
      }
    } finally {
      // After the match's close, a last move may still be waiting for its verdict.
      if (!isMatchClosed) this.close();
    }
  }

  #listener(): Listener {
    return {
      onUpdate: (update, isCurrent) => {
        // Resuming repeats the present, and must not make a slow reaction look quick.
        if (update.cursor?.mark !== this.#update.cursor?.mark) this.#receivedMs = performance.now();
        if (update.event) this.#events.push(update.event);
        this.#update = update;
        this.#isCurrent = isCurrent;
        this.#match = update.match ?? this.#match;
        this.#layout = applyLayout(this.#layout, update.layout);
        this.#changed();
      },
      onPresence: (seats) => {
        this.#presentSeats = seats;
        this.#changed();
      },
      onRestart: () => {
        this.#hasRestarted = true;
        this.#isCurrent = false;
        this.#events = [];
        this.#layout = new Map();
        this.#actedSeq = 0;
      },
      onEnd: (failure) => {
        this.#end ??= { failure };
        this.#wake();
      },
    };
  }

  #changed(): void {
    this.#hasChanged = true;
    this.#wake();
  }

  async #snapshot(): Promise<Snapshot> {
    const { cursor = {}, seat = 0, prompts = [], banks = [], view, legalActions } = this.#update;
    const receivedMs = this.#receivedMs;
    const snapshot = {
      events: this.#events.splice(0),
      restarted: this.#hasRestarted,
      match: this.#match,
      layout: this.#layout,
      presentSeats: this.#presentSeats,
      cursor,
      seat,
      prompts,
      banks,
      view,
    };
    this.#hasChanged = this.#hasRestarted = false;
    const mayAct = !this.#end && !this.#actionsOnTheirWay && (cursor.seq ?? 0) >= this.#actedSeq;
    const actions = mayAct ? await this.#allPages(legalActions) : [];
    return { ...snapshot, actions: actions.map((each) => ({ ...each, seen: cursor, receivedMs })) };
  }

  async #allPages(first: api.LegalActions = {}): Promise<api.LegalAction[]> {
    const { matchId, token, layout } = this.#subscription.asked;
    const withPicks = layout !== undefined && layout !== "LAYOUT_MODE_UNSPECIFIED";
    const { signal } = this.#closing;
    let { actions = [], nextPageToken: pageToken } = first;
    try {
      while (pageToken) {
        const request = { matchId, token, pageToken, withPicks, pageSize: ACTIONS_IN_A_PAGE };
        const { legalActions } = await this.#play.listLegalActions(request, { signal });
        actions = actions.concat(legalActions?.actions ?? []);
        pageToken = legalActions?.nextPageToken;
      }
    } catch (error) {
      // An expired page means that a newer update is on its way.
      if (signal.aborted || hasReason(error, "CURSOR_EXPIRED")) return [];
      if (!canPass(error)) throw error;
      this.#hasChanged = true;
      return [];
    }
    return actions;
  }
}

function withNumbers(offer: Offer, numbers: readonly (number | string)[]): api.Any {
  const action = { ...offer.action! };
  for (const [index, { field = "" }] of (offer.ranges ?? []).entries()) {
    const jsonName = field.replace(/_+(.?)/g, (_, letter: string) => letter.toUpperCase());
    action[jsonName] = numbers[index] ?? action[jsonName];
  }
  return action;
}
