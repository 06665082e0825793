import { hasReason } from "./errors.js";

/** A player's JWT, or a function that gives a fresh one. */
export type PlayerToken = string | (() => string | Promise<string>);

/** Keeps a player's JWT until the server turns it down. */
export class SignIn {
  readonly #source: PlayerToken;
  #kept?: Promise<string>;

  constructor(source: PlayerToken = "") {
    this.#source = source;
  }

  /** Empty if nobody is signed in. */
  token(): Promise<string> {
    this.#kept ??= this.#fetch();
    return this.#kept;
  }

  /** Whether `error` was about the token `used`, and there is now another to try. */
  async renew(error: unknown, used: string): Promise<boolean> {
    if (!hasReason(error, "PLAYER_TOKEN_INVALID")) return false;
    // Calls that fail together share one renewal.
    const kept = this.token();
    if ((await kept) === used && kept === this.#kept) this.#kept = undefined;
    return (await this.token()) !== used;
  }

  #fetch(): Promise<string> {
    const source = this.#source;
    const fetched = (async () => (typeof source === "string" ? source : source()))();
    fetched.catch(() => {
      this.#kept = undefined;
    });
    return fetched;
  }
}
