import type { Reason } from "tablefold";
import { unless } from "../site/server.js";
import { type Child, h } from "../ui/dom.js";
import type { Screen } from "../ui/screen.js";

/** A list that the site keeps to itself, or doesn't keep, is left out. */
const WITHHELD: Reason[] = ["API_KEY_INVALID", "SIGN_IN_REQUIRED", "NO_DATABASE"];

/** A list that is fetched a page at a time. */
export class Pages<Item> {
  /** Nothing until it has been fetched, or if it is withheld. */
  items?: Item[];
  #wanted = 1;
  #hasMore = false;

  constructor(
    readonly screen: Screen,
    readonly fetch: (pageToken?: string) => Promise<[Item[] | undefined, string | undefined]>,
  ) {}

  /** Fetches afresh as many pages as have been asked for. True if the list is withheld. */
  async refresh(): Promise<boolean> {
    const items: Item[] = [];
    let pageToken: string | undefined;
    for (let count = 0; count < this.#wanted && (count === 0 || pageToken); count++) {
      const page = await unless(WITHHELD, this.fetch(pageToken));
      if (!page) return true;
      items.push(...(page[0] ?? []));
      pageToken = page[1];
    }
    [this.items, this.#hasMore] = [items, Boolean(pageToken)];
    return false;
  }

  moreButton(): Child {
    const more = () => {
      this.#wanted++;
      return this.refresh();
    };
    return (
      this.#hasMore &&
      h("button.small", { onclick: () => this.screen.attempt("more", more) }, "Show more")
    );
  }
}
