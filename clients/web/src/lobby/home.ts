import type { api } from "tablefold";
import { href } from "../route.js";
import { games } from "../site/server.js";
import { type Visitor, visitor } from "../site/visitor.js";
import { type Child, h } from "../ui/dom.js";
import { Screen } from "../ui/screen.js";
import { playersText } from "../words/phrases.js";
import { creditOf } from "../words/rules.js";
import { levelOptions } from "./levels.js";
import { MatchLists } from "./match-lists.js";
import { lapsedNote, nameField, topBar } from "./parts.js";
import { startMatch } from "./starting.js";

const COLORS = ["purple", "orange", "blue", "green", "red", "brown"];

export class HomeScreen extends Screen {
  #visitor: Visitor = {};
  #games: ReadonlyMap<string, api.GameInfo> = new Map();
  #lists?: MatchLists;
  #bot: api.BotSeat = {};

  protected title(): string {
    return "";
  }

  protected async run(): Promise<void> {
    const [who, all] = await Promise.all([visitor(), games()]);
    const lists = new MatchLists(this, all, who);
    // On a phone their own matches go first, and must not push a button from under their finger.
    await Promise.race([lists.fetched, new Promise((resolve) => setTimeout(resolve, 1000))]);
    [this.#visitor, this.#games, this.#lists] = [who, all, lists];
    this.redraw();
  }

  protected render(): Child {
    const cards = [...this.#games.values()].map((game, index) => this.#card(game, index));
    return [
      topBar(this.#lists && nameField(this.#visitor)),
      lapsedNote(this.#visitor),
      h(
        "main.page.home",
        {},
        h("section", {}, this.#heading(), h("div.games", {}, cards)),
        h("div.lists", {}, this.#lists?.render()),
      ),
    ];
  }

  #heading(): Child {
    const onchange = (event: Event) => {
      this.#bot = { level: (event.target as HTMLSelectElement).value as api.BotLevel };
    };
    return h(
      "div.title-row",
      {},
      h("h1", {}, "Pick a game"),
      h("select", { onchange, "aria-label": "The kind of bot" }, levelOptions()),
    );
  }

  #card(game: api.GameInfo, index: number): Child {
    const id = game.game!;
    const start = (opponents: "bots" | "friends") => () =>
      this.attempt("start", () => startMatch(game, opponents, this, { bot: this.#bot }));
    return h(
      "article.game",
      { key: id, "aria-label": game.title, "data-color": COLORS[index % COLORS.length] },
      h("div.lid", {}, h("h2", {}, game.title), h("span", {}, playersText(game))),
      h("p", {}, game.summary),
      creditOf(game),
      h(
        "p.buttons",
        {},
        h("button.primary", { onclick: start("bots") }, "Play against bots"),
        h("button", { onclick: start("friends") }, "Play with friends"),
        this.#visitor.identity && h("a.button", { href: href("queue", id) }, "Quick match"),
      ),
      h("a", { href: href("game", id) }, "Rules, options and leaderboard"),
    );
  }
}
