import type * as api from "./gen/api.js";
import type { Elements } from "./layouts.js";
import type { Offer } from "./snapshot.js";

/** What a person has selected: an element by its id, or a button by its text. */
type Selected = Pick<api.Pick, "element" | "choice">;

/** What an action still needs from the set that is being picked, and the ids spent on that set. */
interface Progress {
  wanted: api.Pick[];
  spent: string[];
}

/** Narrows a seat's legal actions to one, as a person selects elements and buttons. */
export class Picker<Action extends api.LegalAction = Offer> {
  #layout: Elements = new Map();
  #actions: readonly Action[] = [];
  #picked: readonly Selected[] = [];
  #fitting: ({ action: Action } & Progress)[] = [];

  /** Takes a new snapshot, and keeps as many of the picks so far as still lead somewhere. */
  offer({ layout, actions }: { layout: Elements; actions: readonly Action[] }): void {
    const before = this.action && JSON.stringify(this.action.action);
    this.#layout = layout;
    this.#actions = actions;
    this.#narrow(this.#picked);
    while (this.#picked.length > 0 && this.#fitting.length === 0) this.back();
    // Only a person's own pick may complete an action.
    if (this.action && JSON.stringify(this.action.action) !== before) this.clear();
  }

  /** What has been selected so far, in order. */
  get picked(): readonly Selected[] {
    return this.#picked;
  }

  /** The ids of the elements that may be selected next. */
  get elements(): Set<string> {
    const named = new Map<string, string[]>();
    for (const [id, { pickAs }] of this.#layout) {
      named.set(pickAs || id, [...(named.get(pickAs || id) ?? []), id]);
    }
    const ids = this.#fitting.flatMap(({ wanted, spent }) =>
      wanted
        .flatMap(({ element = "" }) => named.get(element) ?? [])
        .filter((id) => !spent.includes(id)),
    );
    return new Set(ids);
  }

  /** The texts of the buttons that may be selected next. */
  get choices(): string[] {
    const texts = this.#fitting.flatMap(({ wanted }) =>
      wanted.flatMap(({ choice }) => choice ?? []),
    );
    return [...new Set(texts)];
  }

  /** The action that the picks mean, once they are complete. Ask for any `ranges`, and make it. */
  get action(): Action | undefined {
    if (this.#picked.length === 0) return undefined;
    return this.#fitting.find(({ wanted }) => wanted.length === 0)?.action;
  }

  /** Selects an element or a button. If that is not on offer, it changes nothing and gives false. */
  pick(selected: { element: string } | { choice: string }): boolean {
    this.#narrow([...this.#picked, selected]);
    if (this.#fitting.length > 0) return true;
    this.back();
    return false;
  }

  /** Takes back the last pick. */
  back(): void {
    this.#narrow(this.#picked.slice(0, -1));
  }

  clear(): void {
    this.#narrow([]);
  }

  #narrow(picked: readonly Selected[]): void {
    this.#picked = picked;
    this.#fitting = this.#actions.flatMap((action) => {
      const progress = this.#progress(action);
      return progress ? { action, ...progress } : [];
    });
  }

  /** Nothing, if the picks so far can't mean this action. */
  #progress(action: Action): Progress | undefined {
    const sets = setsOf(action.picks ?? []);
    let progress: Progress = { wanted: sets.shift() ?? [], spent: [] };
    for (const { element: id, choice } of this.#picked) {
      const element = id === undefined ? undefined : this.#layout.get(id);
      if (id !== undefined && (!element || progress.spent.includes(id))) return undefined;
      const name = element?.pickAs || id;
      const index = progress.wanted.findIndex(
        (each) => each.element === name && each.choice === choice,
      );
      if (index < 0) return undefined;
      progress.wanted.splice(index, 1);
      if (id !== undefined) progress.spent.push(id);
      if (progress.wanted.length === 0) progress = { wanted: sets.shift() ?? [], spent: [] };
    }
    return progress;
  }
}

/** A pick that has a fixed place is a set of one. */
function setsOf(picks: api.Pick[]): api.Pick[][] {
  const sets: api.Pick[][] = [];
  for (const pick of picks) {
    const last = sets.at(-1);
    if (pick.anyOrder && last?.[0]?.anyOrder) last.push(pick);
    else sets.push([pick]);
  }
  return sets;
}
