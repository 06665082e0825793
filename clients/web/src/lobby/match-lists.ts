// A visitor's own matches, and those that they can watch or join.

import type { api } from "tablefold";
import { href } from "../route.js";
import { client } from "../site/server.js";
import type { Visitor } from "../site/visitor.js";
import { type Child, h } from "../ui/dom.js";
import type { Screen } from "../ui/screen.js";
import { dateText, listed, winnersText } from "../words/phrases.js";
import { Pages } from "./pages.js";

// A stream would hold one of the six connections that a browser allows all of its tabs.
const REFRESH_SECONDS = 5;
const pageSize = 10;
const MINE = "My matches";

export class MatchLists {
  /** Each list has been looked for once. */
  readonly fetched: Promise<unknown>;
  readonly #lists: [title: string, whenEmpty: string, Pages<api.MyMatch>][];

  constructor(
    screen: Screen,
    readonly games: ReadonlyMap<string, api.GameInfo>,
    { identity }: Visitor,
  ) {
    const options = { signal: screen.signal };
    const mine = (closed: boolean) =>
      new Pages<api.MyMatch>(screen, async (pageToken) => {
        const page = await client.players.listMyMatches({ closed, pageSize, pageToken }, options);
        return [page.matches, page.nextPageToken];
      });
    const listedAs = (status: api.MatchStatus, isOpen: (settings: api.MatchSettings) => boolean) =>
      new Pages<api.MyMatch>(screen, async (pageToken) => {
        const page = await client.lobby.listMatches({ status, pageSize, pageToken }, options);
        const open = page.matches?.filter(({ settings = {} }) => isOpen(settings));
        return [open?.map((match) => ({ match })), page.nextPageToken];
      });
    const toWatch = listedAs(
      "MATCH_STATUS_PLAYING",
      ({ spectators = "SPECTATORS_ANYONE" }) => spectators === "SPECTATORS_ANYONE",
    );
    const toJoin = listedAs("MATCH_STATUS_LOBBY", ({ invitationOnly }) => !invitationOnly);
    this.#lists = [
      ["Open tables", "", toJoin],
      ["Matches to watch", "Nobody is playing in public just now.", toWatch],
    ];
    if (identity) {
      this.#lists.unshift([MINE, "You have no match in progress.", mine(false)]);
      this.#lists.push(["My finished matches", "", mine(true)]);
    }
    const looks = this.#lists.map(
      ([, , pages]) =>
        new Promise<void>((resolve) => {
          // A list that can't be fetched stays as it was until the next look.
          screen.poll(REFRESH_SECONDS, () =>
            pages
              .refresh()
              .catch(() => false)
              .finally(resolve),
          );
        }),
    );
    this.fetched = Promise.all(looks);
  }

  render(): Child {
    return this.#lists.map(([title, whenEmpty, pages]) => {
      const lines = pages.items?.map((each) => this.#line(each));
      if (!lines || (lines.length === 0 && !whenEmpty && !pages.moreButton())) return undefined;
      return h(
        "section.panel",
        {
          key: title,
          class: title === MINE && lines.length > 0 && "pressing",
          "aria-label": title,
        },
        h("h2", {}, title),
        lines.length > 0 ? h("ul.matches", {}, lines) : h("p.faint", {}, whenEmpty),
        pages.moreButton(),
      );
    });
  }

  #line({ match = {}, seat, yourTurn }: api.MyMatch): Child {
    const { matchId = "", game = "", players = [], status, outcome, settings } = match;
    const others = players.filter((player) => player.seat !== seat).map(({ name }) => name!);
    const filling =
      status === "MATCH_STATUS_LOBBY" && `${players.length} of ${settings?.players} seated`;
    const state = outcome ? winnersText(match, seat) : filling;
    return h(
      "li",
      { key: matchId },
      h(
        "a",
        { href: href("match", matchId) },
        h("b", {}, this.games.get(game)?.title ?? game),
        yourTurn ? h("span.mark.to-play", {}, "your turn") : state && h("span.mark", {}, state),
        h(
          "span.faint",
          {},
          [listed(others), dateText(match.createdMicros)].filter(Boolean).join(" · "),
        ),
      ),
    );
  }
}
