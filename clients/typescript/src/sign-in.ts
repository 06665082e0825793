import { hasReason, TablefoldError } from "./errors.js";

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
    const fetched = tokenFrom(this.#source);
    fetched.catch(() => {
      this.#kept = undefined;
    });
    return fetched;
  }
}

async function tokenFrom(source: PlayerToken): Promise<string> {
  const token = typeof source === "string" ? source : await source();
  // Any other character can't go in a header or a subprotocol, so the server could not say this.
  if (/^[\w.-]*$/.test(token)) return token;
  const message = "The player's token is not a JWT. Sign in again.";
  throw new TablefoldError("UNAUTHENTICATED", message, "PLAYER_TOKEN_INVALID");
}
