import { type api, applyLayout, type Elements } from "tablefold";
import { client } from "../site/server.js";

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
  readonly events: api.Event[] = [];
  readonly #stretches = new Map<number, Promise<api.Update[]>>();

  constructor(
    readonly asked: { matchId: string; token: string; viewer: api.Viewer },
    readonly signal: AbortSignal,
  ) {}

  async loadEvents(): Promise<void> {
    let pageToken: string | undefined;
    do {
      const request = { ...this.asked, pageSize: 1000, pageToken };
      const page = await client.replay.listEvents(request, { signal: this.signal });
      this.events.push(...(page.events ?? []));
      pageToken = page.nextPageToken;
    } while (pageToken);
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
    const updates: api.Update[] = [];
    const throughSeq = Math.min(afterSeq + STRETCH, this.events.length);
    let pageToken: string | undefined;
    do {
      const range = { afterSeq, throughSeq, pageToken, layout: "LAYOUT_MODE_CHANGES" as const };
      const page = await client.replay.listViews(
        { ...this.asked, ...range },
        { signal: this.signal },
      );
      updates.push(...(page.updates ?? []));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return updates;
  }
}
