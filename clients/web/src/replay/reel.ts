import { type api, applyLayout, type Elements } from "tablefold";
import { allPages, client } from "../site/server.js";

/** The table just after one event. */
export interface Frame {
  seq: number;
  update: api.Update;
  match: api.MatchInfo;
  layout: Elements;
}

const STRETCH = 100;
const STRETCHES_KEPT = 20;

/** A match's past through one viewer's eyes. Its tables are fetched a stretch at a time. */
export class Reel {
  events: api.Event[] = [];
  readonly #stretches = new Map<number, Promise<api.Update[]>>();

  constructor(
    readonly asked: { matchId: string; token: string; viewer: api.Viewer },
    readonly signal: AbortSignal,
  ) {}

  async loadEvents(): Promise<void> {
    const { asked, signal } = this;
    const pages = await allPages((pageToken) =>
      client.replay.listEvents({ ...asked, pageSize: 1000, pageToken }, { signal }),
    );
    this.events = pages.flatMap((page) => page.events ?? []);
  }

  async frame(seq: number): Promise<Frame> {
    const afterSeq = Math.floor((seq - 1) / STRETCH) * STRETCH;
    const stretch = this.#stretches.get(afterSeq) ?? this.#fetch(afterSeq);
    this.#stretches.delete(afterSeq);
    const updates = await stretch;
    this.#stretches.set(afterSeq, stretch);
    if (this.#stretches.size > STRETCHES_KEPT)
      this.#stretches.delete(this.#stretches.keys().next().value!);
    const frame: Frame = { seq, update: {}, match: {}, layout: new Map() };
    for (const update of updates.slice(0, seq - afterSeq)) {
      frame.update = update;
      frame.match = update.match ?? frame.match;
      frame.layout = applyLayout(frame.layout, update.layout);
    }
    return frame;
  }

  async #fetch(afterSeq: number): Promise<api.Update[]> {
    const { asked, signal } = this;
    const throughSeq = Math.min(afterSeq + STRETCH, this.events.length);
    const range = { afterSeq, throughSeq, layout: "LAYOUT_MODE_CHANGES" as const };
    const pages = await allPages((pageToken) =>
      client.replay.listViews({ ...asked, ...range, pageToken }, { signal }),
    );
    return pages.flatMap((page) => page.updates ?? []);
  }
}
