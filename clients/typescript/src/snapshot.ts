import type * as api from "./gen/api.js";
import type { Elements } from "./layouts.js";

/** A legal action, with what a move must say of the update that offered it. */
export interface Offer extends api.LegalAction {
  seen: api.Cursor;
  /** When that update came, by `performance.now()`. */
  receivedMs: number;
}

/** How a match stands, as one viewer sees it. */
export interface Snapshot {
  /** What has happened since the snapshot before, in order. */
  events: api.Event[];
  /** The log has lost events that you were given, as a failover can cause. Forget them all. */
  restarted: boolean;
  cursor: api.Cursor;
  match: api.MatchInfo;
  /** Whose eyes these are. Zero for a spectator. */
  seat: number;
  /** Empty until the match starts. */
  layout: Elements;
  /** All that the seat may do. Empty while an action of its own is on its way. */
  actions: Offer[];
  prompts: api.Prompt[];
  banks: api.Bank[];
  /** With `withView`, the game's own View. */
  view?: api.Any;
  /** With `withPresence`, the seats that are connected. */
  presentSeats?: number[];
}
