import type { api } from "tablefold";
import { href, type Route } from "../route.js";
import { client, gameCalled, isReason } from "../site/server.js";
import { type Visitor, visitor } from "../site/visitor.js";
import { type Child, h } from "../ui/dom.js";
import { Screen } from "../ui/screen.js";
import { playersText } from "../words/phrases.js";
import { rulesOf } from "../words/rules.js";
import { optionFields, planFrom } from "./options.js";
import { Pages } from "./pages.js";
import { lapsedNote, nameField, topBar } from "./parts.js";
import { type Opponents, type Plan, startMatch } from "./starting.js";

/** One game: its rules, a table with chosen options, and its leaderboard. */
export class GameScreen extends Screen {
  #visitor: Visitor = {};
  #game?: api.GameInfo;
  readonly #ratings = new Pages<api.PlayerRating>(this, async (pageToken) => {
    const page = await client.players.listRatings({ game: this.route.id, pageSize: 20, pageToken });
    return [page.ratings, page.nextPageToken];
  });

  constructor(readonly route: Route) {
    super();
  }

  protected title(): string {
    return this.#game?.title ?? "";
  }

  protected async run(): Promise<void> {
    [this.#visitor, this.#game] = await Promise.all([visitor(), gameCalled(this.route.id)]);
    this.redraw();
    // The game can be played while the leaderboard's database is away.
    await this.#ratings.refresh().catch(() => {});
    this.redraw();
  }

  protected render(): Child {
    const game = this.#game;
    if (!game) return topBar();
    return [
      topBar(nameField(this.#visitor)),
      lapsedNote(this.#visitor),
      h(
        "main.page.home",
        {},
        h(
          "div",
          {},
          h("h1", {}, game.title),
          h("p", {}, `${game.summary} For ${playersText(game)}.`),
          h("section.panel", {}, h("h2", {}, "How to play"), rulesOf(game)),
        ),
        h("div.lists", {}, this.#form(game), this.#leaderboard()),
      ),
    ];
  }

  #form(game: api.GameInfo): Child {
    const onsubmit = (event: SubmitEvent) => {
      event.preventDefault();
      const plan = planFrom(game, event.target as HTMLFormElement);
      const way = (event.submitter as HTMLButtonElement).value;
      if (way === "queue")
        location.hash = href("queue", game.game!, { players: plan.settings!.players! });
      else this.attempt("start", () => this.#start(game, way as Opponents, plan));
    };
    const canQueue = Boolean(this.#visitor.identity);
    return h(
      "form.panel.options",
      { onsubmit },
      h("h2", {}, "Set up a table"),
      optionFields(game),
      h(
        "p.buttons",
        {},
        h("button.primary", { value: "bots" }, "Play against bots"),
        h("button", { value: "friends" }, "Play with friends"),
        h("button", { value: "only bots" }, "Watch bots play"),
        canQueue && h("button", { value: "queue" }, "Quick match"),
      ),
      canQueue &&
        h(
          "p.faint",
          {},
          "A quick match is public, and takes only the number of players from here.",
        ),
    );
  }

  async #start(game: api.GameInfo, opponents: Opponents, plan: Plan): Promise<void> {
    try {
      await startMatch(game, opponents, this, plan);
    } catch (error) {
      // The form isn't told which options take fractions.
      if (!isReason(error, "MALFORMED_MESSAGE")) throw error;
      this.notify("One of the game's options has a fraction, and needs a whole number.");
    }
  }

  #leaderboard(): Child {
    const ratings = this.#ratings.items;
    if (!ratings) return undefined;
    const headings = ["Rank", "Player", "Rating", "Matches"].map((each) =>
      h("th", { scope: "col" }, each),
    );
    const rows = ratings.map(({ rank, name, rating = 0, matches }) =>
      h(
        "tr",
        {},
        [rank, name, rating.toFixed(1), matches].map((cell) => h("td", {}, cell)),
      ),
    );
    return h(
      "section.panel",
      { "aria-label": "Leaderboard" },
      h("h2", {}, "Leaderboard"),
      rows.length > 0
        ? h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows))
        : h("p.faint", {}, "Nobody is rated yet. Quick matches among signed-in players count."),
      this.#ratings.moreButton(),
    );
  }
}
