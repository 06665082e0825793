import type { api, Elements } from "tablefold";
import { plainKey } from "../match/shortcuts.js";
import { href, type Route } from "../route.js";
import { type Access, accessTo } from "../site/access.js";
import { gameCalled } from "../site/server.js";
import { drawHand } from "../table/felt.js";
import { drawLog } from "../table/log.js";
import { TableScreen } from "../table/screen.js";
import { drawStandings } from "../table/standings.js";
import { dialog } from "../ui/dialog.js";
import { type Child, h } from "../ui/dom.js";
import { linkField } from "../ui/link.js";
import { eventText } from "../words/events.js";
import { problemText } from "../words/problems.js";
import { download } from "./download.js";
import { playFromHere } from "./fork.js";
import { drawRaces, type Race, racesIn } from "./races.js";
import { type Frame, Reel } from "./reel.js";

const STEP_MS = 800;
const NO_LAYOUT: Elements = new Map();
const VERDICTS = new Map([
  ["yes", "✓ This file verifies: every move, shuffle and result in it follows from the rules."],
  ["no", "✗ This file does not verify, so don't trust what it shows."],
]);

/** A match's past, through any eyes that the visitor may use. */
export class ReplayScreen extends TableScreen {
  #game?: api.GameInfo;
  #access?: Access;
  #reel?: Reel;
  #races: Race[] = [];
  /** The events that are worth stopping at. */
  #stops: number[] = [];
  /** "" for a spectator's, "all", or a seat's number. */
  #eyes = "";
  /** The eyes that were last asked for, which may still be on their way. */
  #wantedEyes = "";
  #seq = 0;
  #frame?: Frame;
  #isSeeking = false;
  #player = 0;

  constructor(readonly route: Route) {
    super();
  }

  protected get layout(): Elements {
    return this.#frame?.layout ?? NO_LAYOUT;
  }

  protected title(): string {
    return `Replay${this.#game ? ` of ${this.#game.title}` : ""}`;
  }

  protected async run(): Promise<void> {
    const { signal } = this;
    const { id, query } = this.route;
    this.#access = await accessTo(id, signal);
    this.#game = await gameCalled(this.#access.match.game);
    this.#seq = Math.floor(Number(query.get("at"))) || 0;
    const eyes = query.get("eyes") ?? String(this.#access.seat ?? "");
    await this.#lookThrough(this.#viewers().has(eyes) ? eyes : "");
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
    signal.addEventListener("abort", () => clearInterval(this.#player));
    const { outcome, imported } = this.#access.match;
    if (outcome && !imported) await this.poll(2, () => this.#openUp());
  }

  /** A match that is over opens its secrets when it closes, after any last word. */
  async #openUp(): Promise<boolean> {
    if (this.#isClosed) return true;
    const access = await accessTo(this.route.id, this.signal).catch(() => undefined);
    if (access?.match.status !== "MATCH_STATUS_CLOSED") return false;
    this.#access = access;
    await this.#lookThrough(this.#wantedEyes);
    return true;
  }

  get #isClosed(): boolean {
    return this.#access!.match.status === "MATCH_STATUS_CLOSED";
  }

  #viewers(): Map<string, string> {
    const { match, seat } = this.#access!;
    const isClosed = this.#isClosed;
    const players = (match.players ?? []).filter((player) => isClosed || player.seat === seat);
    const viewers = new Map([["", "A spectator"]]);
    for (const player of players) viewers.set(String(player.seat), player.name!);
    return isClosed ? viewers.set("all", "Every card") : viewers;
  }

  async #lookThrough(eyes: string): Promise<void> {
    const { match, token } = this.#access!;
    const viewer = eyes === "all" ? { all: true } : { seat: Number(eyes) };
    const reel = new Reel({ matchId: this.route.id, token, viewer }, this.signal);
    this.#wantedEyes = eyes;
    await reel.loadEvents();
    if (eyes !== this.#wantedEyes) return;
    const start = reel.events.find(({ kind }) => kind === "EVENT_KIND_STARTED")?.seq ?? 1;
    const spoken = reel.events.filter((event) => event.seq! > start && eventText(event, match));
    this.#stops = [start, ...spoken.map(({ seq }) => seq!)];
    [this.#reel, this.#eyes, this.#races] = [reel, eyes, racesIn(reel.events, match)];
    const frame = await reel.frame(this.#stops[this.#stop]!);
    if (reel !== this.#reel) return;
    this.#frame = frame;
    // The visitor may have stepped on meanwhile.
    this.#seek(this.#stops[this.#stop]!);
  }

  /** Which of the stops is being shown, or fetched. */
  get #stop(): number {
    return Math.max(
      0,
      this.#stops.findLastIndex((seq) => seq <= this.#seq),
    );
  }

  /** While a table is being fetched, a drag only moves the aim. */
  async #seek(seq: number): Promise<void> {
    this.#seq = seq;
    this.redraw();
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    try {
      while (this.#frame?.seq !== this.#seq) {
        const reel = this.#reel!;
        const frame = await reel.frame(this.#seq);
        if (reel === this.#reel) this.#frame = frame;
        this.redraw();
      }
    } catch (error) {
      this.#pause();
      this.notify(problemText(error));
    } finally {
      this.#isSeeking = false;
    }
  }

  #step(by: number): void {
    const last = this.#stops.length - 1;
    const stop = Math.min(Math.max(this.#stop + by, 0), last);
    if (stop === last) this.#pause();
    this.#seek(this.#stops[stop]!);
  }

  #pause(): void {
    clearInterval(this.#player);
    this.#player = 0;
    this.redraw();
  }

  #play(): void {
    this.#player = setInterval(() => this.#isSeeking || this.#step(1), STEP_MS);
    this.#step(this.#stop === this.#stops.length - 1 ? -Infinity : 1);
  }

  #onKey(event: KeyboardEvent): void {
    const by = { ARROWLEFT: -1, ARROWRIGHT: 1, HOME: -Infinity, END: Infinity }[plainKey(event)];
    if (by) this.#step(by);
  }

  protected render(): Child {
    const [game, frame] = [this.#game, this.#frame];
    if (!game || !frame)
      return h("main.page", {}, h("p", { role: "status" }, "Fetching the replay…"));
    const { layout, match, update, seq } = frame;
    const seat = Number(this.#eyes) || 0;
    // Clocks that ran then have nothing to count down to now.
    const prompts = (update.prompts ?? []).map((each) => ({ ...each, deadlineMicros: undefined }));
    const banks = (update.banks ?? []).map((each) => ({ ...each, deadlineMicros: undefined }));
    const verified = this.route.query.get("verified") ?? "";
    const verdict = this.#access!.match.imported && VERDICTS.get(verified);
    const unproved = match.origin && verified === "yes" ? " Its first position is not proved." : "";
    const banner = [
      verdict && h("p.verdict", { "data-verified": verified }, verdict, unproved),
      match.outcome && drawStandings(match, 0),
    ];
    return this.frame({
      game,
      buttons: h("button", { onclick: () => this.#share(game) }, "Share"),
      scene: { layout },
      moment: { match, seat: seat === this.#access!.seat ? seat : 0, prompts, banks },
      banner,
      dock: [
        drawHand({ layout }),
        h("p.caption", { role: "status" }, eventText(update.event ?? {}, match)),
        this.#controls(),
      ],
      side: [
        drawRaces(this.#races, (at) => this.#seek(at)),
        drawLog(this.#reel!.events.slice(0, seq), match, false),
      ],
      sideName: "Moves",
    });
  }

  #controls(): Child {
    const [stop, stops] = [this.#stop, this.#stops];
    const typed = (event: Event) => (event.target as HTMLInputElement).value;
    const step = (label: string, sign: string, by: number) =>
      h("button", { key: label, "aria-label": label, onclick: () => this.#step(by) }, sign);
    const eyes = [...this.#viewers()].map(([value, name]) => h("option", { value }, name));
    const onchange = (event: Event) =>
      this.#lookThrough(typed(event)).catch((error) => this.notify(problemText(error)));
    const { match } = this.#access!;
    return h(
      "div.controls",
      { "data-repeats": true },
      h("input.scrubber", {
        type: "range",
        "aria-label": "Moment of the match",
        max: stops.length - 1,
        value: stop,
        oninput: (event) => this.#seek(stops[Number(typed(event))]!),
      }),
      h("span.position", {}, `${stop + 1} of ${stops.length}`),
      step("Step back", "‹", -1),
      h(
        "button.primary",
        { onclick: () => (this.#player ? this.#pause() : this.#play()) },
        this.#player ? "Pause" : "Play",
      ),
      step("Step forward", "›", 1),
      h("label", {}, "Eyes", h("select", { value: this.#eyes, onchange }, eyes)),
      this.#isClosed && this.#forkButton(),
      !match.outcome &&
        !match.imported &&
        h("a.button", { href: href("match", match.matchId!) }, "Live"),
    );
  }

  #forkButton(): Child {
    const frame = this.#frame!;
    const onclick = () => {
      this.#pause();
      const parent = { matchId: this.route.id, token: this.#access!.token };
      this.attempt("fork", () => playFromHere(this, parent, frame, Number(this.#eyes) || 0));
    };
    const disabled = frame.layout.size === 0 || Boolean(frame.match.outcome?.standings);
    return h("button.fork", { onclick, disabled }, "Play from here");
  }

  #share(game: api.GameInfo): void {
    const { match, token } = this.#access!;
    const matchId = match.matchId!;
    const save = () =>
      this.attempt("download", () => download(matchId, token, `${game.game}-${matchId}.tfm`));
    const link = href("replay", matchId, { at: this.#seq, eyes: this.#eyes });
    dialog("Share this match", [
      linkField(this, "A link to this moment", link),
      this.#isClosed
        ? h("p", {}, h("button", { onclick: save }, "Download the match"))
        : !match.imported &&
          h("p.faint", {}, "Soon after the match ends, it can be downloaded, and every card seen."),
    ]);
  }
}
