import { ServerClock } from "./clock.js";
import { TablefoldError } from "./errors.js";
import { SignIn } from "./sign-in.js";

/** What calls and the socket share: the servers, who is calling, and how long to wait. */
export class Site {
  readonly clock = new ServerClock();
  signIn = new SignIn();
  readonly #servers: string[];

  constructor(
    servers: readonly string[],
    readonly keys: Record<string, string>,
    readonly retrySeconds: number,
    readonly silenceSeconds: number,
  ) {
    if (servers.length === 0 || !servers.every((each) => /^https?:\/\/[^\s/]\S*$/.test(each))) {
      const given = JSON.stringify(servers);
      const message = `Give one or more addresses like "http://127.0.0.1:8080", not ${given}.`;
      throw new TablefoldError("INVALID_ARGUMENT", message);
    }
    this.#servers = servers.map((each) => new URL(each).href.replace(/\/+$/, ""));
  }

  get server(): string {
    return this.#servers[0]!;
  }

  /** Turns to the next server, unless the fault was the caller's or another failure has done so. */
  leave(failed: string, error: TablefoldError): void {
    if (failed !== this.server || error.reason === "RATE_LIMITED") return;
    this.#servers.push(this.#servers.shift()!);
  }
}
