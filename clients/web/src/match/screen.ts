import type { api, Elements, Offer, Snapshot, Table } from "tablefold";
import { takeSeat } from "../lobby/starting.js";
import { href, type Route } from "../route.js";
import { type Access, accessTo } from "../site/access.js";
import { client, connection, gameCalled, isReason } from "../site/server.js";
import { type Visitor, visitor } from "../site/visitor.js";
import { clock, runClocks } from "../table/clocks.js";
import { drawHand } from "../table/felt.js";
import { drawLog, LINES_SHOWN, lastLine } from "../table/log.js";
import { TableScreen } from "../table/screen.js";
import { drawStandings } from "../table/standings.js";
import { type Child, h } from "../ui/dom.js";
import { factOf, verdictText } from "../words/events.js";
import { problemText } from "../words/problems.js";
import { isWaitedFor, promptsOf, promptText } from "../words/prompts.js";
import { keepingFocus, showEnding, showOffered } from "./attention.js";
import { showMenu } from "./menu.js";
import { drawButtons, onKey, pickAt, pickedText } from "./move-bar.js";
import { Moves } from "./moves.js";
import { Rematch } from "./rematch.js";
import { talkForm } from "./talk.js";
import { drawWaitingRoom } from "./waiting-room.js";

/** One match, from its lobby to its result, for a player or a spectator. */
export class MatchScreen extends TableScreen {
  readonly #moves = new Moves(
    (offer, numbers) => this.#act(offer, numbers),
    () => this.redraw(),
  );
  #visitor: Visitor = {};
  #game?: api.GameInfo;
  #access?: Access;
  #table?: Table;
  #now?: Snapshot;
  #events: api.Event[] = [];
  #unreadTalk = 0;
  #rematch?: Rematch;
  #wasRemoved = false;
  #shownOffers = "";

  constructor(readonly route: Route) {
    super();
  }

  protected get layout(): Elements {
    return this.#moves.scene.layout;
  }

  protected title(): string {
    const isOwnTurn = this.#now && isWaitedFor(this.#now.prompts, this.#now.seat);
    return `${isOwnTurn ? "Your turn · " : ""}${this.#game?.title ?? "A match"}`;
  }

  protected async run(): Promise<void> {
    const { signal } = this;
    runClocks(signal);
    addEventListener("keydown", (event) => onKey(event, this.#moves), { signal });
    connection.addEventListener("change", () => this.redraw(), { signal });
    signal.addEventListener("abort", () => this.#table?.close());
    this.#visitor = await visitor();
    // Each turn of this is one right to the match: taking a seat, or losing it, starts another.
    await this.poll(0, async () => {
      this.#access = await accessTo(this.route.id, signal);
      this.#game = await gameCalled(this.#access.match.game);
      const { cursor, match } = this.#access;
      if (cursor || match.status !== "MATCH_STATUS_LOBBY") return this.#follow(this.#access);
      // A lobby that may not be watched can still be joined.
      this.#now = undefined;
      this.redraw();
      await new Promise((resolve) => setTimeout(resolve, 700));
      return false;
    });
  }

  /** True if the match has closed. */
  async #follow({ token, seat }: Access): Promise<boolean> {
    const matchId = this.route.id;
    if (this.signal.aborted) return true;
    this.#table = client.follow({ matchId, token, after: {}, withPresence: true });
    this.#events = [];
    let isFirst = true;
    try {
      for await (const snapshot of this.#table) {
        this.#take(snapshot, isFirst);
        isFirst = false;
        if (snapshot.match.outcome?.standings && snapshot.seat) {
          this.#rematch ??= new Rematch(this, matchId, token);
        }
      }
    } catch (error) {
      if (!seat || !isReason(error, "TOKEN_INVALID", "NOT_ALLOWED")) throw error;
      this.#wasRemoved = true;
      return false;
    }
    return this.#now?.match.status === "MATCH_STATUS_CLOSED";
  }

  #take(snapshot: Snapshot, isHistory: boolean): void {
    const { events, match, seat } = snapshot;
    this.#now = snapshot;
    this.#events = [...(snapshot.restarted ? [] : this.#events), ...events].slice(-LINES_SHOWN);
    for (const event of isHistory ? [] : events) {
      if (event.kind === "EVENT_KIND_TALK" && event.seat !== seat) this.#unreadTalk++;
      // A move in a race may be decided after it was acknowledged.
      const raceLost = factOf(event, "RaceLost");
      const result = raceLost?.seat === seat ? { raceLost } : factOf(event, "ClaimDropped")?.result;
      if (result) this.notify(verdictText(result, match));
    }
    this.#moves.offer(snapshot);
  }

  async #act(offer: Offer, numbers: string[]): Promise<void> {
    const told = (result: api.MoveResult) => verdictText(result, this.#now!.match);
    const text = await this.#table!.act(offer, numbers).then(told, problemText);
    if (text) this.notify(text);
  }

  protected override draw(): void {
    if (this.isSideOpen) this.#unreadTalk = 0;
    const hadEnded = document.querySelector(".ending") !== null;
    keepingFocus(() => super.draw());
    const offers = [...(this.#moves.scene.pickable ?? [])].join();
    if (offers !== this.#shownOffers) showOffered();
    this.#shownOffers = offers;
    if (!hadEnded) showEnding();
  }

  protected render(): Child {
    const [game, now] = [this.#game, this.#now];
    const { match, seat = 0 } = now ?? this.#access ?? {};
    if (game && match?.status === "MATCH_STATUS_LOBBY") {
      const seating = { join: () => this.#join(), leave: () => this.#leave() };
      const room = {
        screen: this,
        game,
        match,
        seat,
        presentSeats: now?.presentSeats,
        visitor: this.#visitor,
      };
      return [this.#alerts(), drawWaitingRoom({ ...room, ...seating })];
    }
    if (!game || !now) return h("main.page", {}, h("p", { role: "status" }, "Finding the table…"));
    const [moves, table] = [this.#moves, this.#table!];
    const menu = () =>
      this.attempt("menu", () =>
        showMenu(now, table, moves.shortcuts).then(() => moves.offer(this.#now!)),
      );
    return this.frame({
      game,
      buttons: h("button", { onclick: menu }, "Menu"),
      scene: moves.scene,
      moment: now,
      banner: now.match.outcome && this.#ending(now),
      dock: [
        this.#alerts(),
        drawHand(moves.scene),
        this.#prompt(now),
        seat > 0 && !now.match.outcome && drawButtons(moves),
      ],
      side: [drawLog(this.#events, now.match, true), talkForm(this, table, now.match, seat)],
      sideName: this.#unreadTalk ? `Talk (${this.#unreadTalk})` : "Talk",
      handlers: { onclick: (event) => pickAt(moves, event.target) || this.reader.read(event) },
    });
  }

  async #join(): Promise<void> {
    await takeSeat(this.route.id, this.route.query.get("invitation") ?? "");
    this.#wasRemoved = false;
    this.#table?.close();
  }

  async #leave(): Promise<void> {
    await client.lobby.leaveMatch({ matchId: this.route.id, token: this.#access!.token });
    this.go("#/");
  }

  #alerts(): Child {
    const { match, seat } = this.#now ?? {};
    const own = match?.players?.find((player) => player.seat === seat);
    const comeBack = () => this.attempt("come back", () => this.#table!.comeBack());
    return h(
      "div.alerts",
      { role: "alert" },
      connection.isLost && h("p", {}, "The connection is lost. Your seat is safe. Reconnecting…"),
      this.#wasRemoved && !seat && h("p", {}, "You no longer have a seat at this table."),
      own?.stoodIn &&
        !match?.outcome &&
        h(
          "p",
          {},
          "A bot is playing for you. ",
          h("button.small", { onclick: comeBack }, "Take over"),
        ),
    );
  }

  #prompt({ prompts, match, seat }: Snapshot): Child {
    const moves = this.#moves;
    const isPicking = moves.picked.length > 0;
    const timed = promptsOf(prompts, seat).find((each) => each.deadlineMicros);
    return [
      h("p.ticker", { "aria-hidden": "true" }, lastLine(this.#events, match)),
      h(
        "div.prompt",
        { "data-own-turn": isWaitedFor(prompts, seat) },
        h(
          "p",
          { role: "status" },
          isPicking ? pickedText(moves) : promptText(prompts, match, seat),
        ),
        timed && clock(timed, "Your time for this move"),
        isPicking && h("button.small", { onclick: () => moves.back() }, "Back"),
      ),
    ];
  }

  #ending({ match, seat }: Snapshot): Child {
    const { note, buttons } = this.#rematch?.render() ?? {};
    return drawStandings(
      match,
      seat,
      h("p", { role: "status" }, note),
      h(
        "p.buttons",
        {},
        buttons,
        this.layout.size > 0 && h("a.button", { href: href("replay", match.matchId!) }, "Replay"),
        h("a.button", { key: "home", href: "#/" }, "All games"),
      ),
    );
  }
}
