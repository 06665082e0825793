// The services' methods, which try again after a failure that can pass.

import { Backoff } from "./backoff.js";
import { type Attempt, stream, unary } from "./connect.js";
import { canPass } from "./errors.js";
import { METHODS } from "./gen/methods.js";
import { IDENTIFY, RESUME } from "./repeating.js";
import type { Site } from "./site.js";

const PLAYER_HEADER = "tablefold-player-token";

export function service<Service>(site: Site, name: keyof typeof METHODS): Service {
  const methods = Object.entries(METHODS[name]).map(([method, kind]) => [
    method[0]!.toLowerCase() + method.slice(1),
    (request: object = {}, { signal }: { signal?: AbortSignal } = {}) => {
      const call = new Call(site, name, method, request, signal);
      return kind === "unary" ? call.answer() : call.frames();
    },
  ]);
  return Object.fromEntries(methods);
}

class Call {
  readonly #backoff = new Backoff();
  #request: object;
  #hasRenewed = false;

  constructor(
    readonly site: Site,
    readonly service: string,
    readonly method: string,
    request: object,
    readonly signal?: AbortSignal,
  ) {
    this.#request = IDENTIFY[method]?.(request as never) ?? request;
  }

  async answer(): Promise<unknown> {
    for (;;) {
      // An operator's call may have a whole archive to work through.
      const attempt = await this.#attempt(this.service !== "AdminService");
      try {
        return await unary(attempt);
      } catch (error) {
        await this.#recover(error, attempt, this.site.retrySeconds);
      }
    }
  }

  async *frames(): AsyncGenerator<unknown> {
    const resume = RESUME[this.method];
    let hasBegun = false;
    for (;;) {
      const attempt = await this.#attempt(resume !== undefined);
      let frames = 0;
      try {
        for await (const frame of stream(attempt)) {
          hasBegun = true;
          this.#hasRenewed = false;
          // A stream that is about to fail may still send its first heartbeat.
          if (++frames > 1) this.#backoff.reset();
          this.site.clock.note((frame as { serverTimeMicros?: string }).serverTimeMicros);
          if (resume) this.#request = resume(this.#request as never, frame as never);
          yield frame;
        }
        return;
      } catch (error) {
        if (hasBegun && !resume) throw error;
        await this.#recover(error, attempt, hasBegun ? Infinity : this.site.retrySeconds);
      }
    }
  }

  async #attempt(isWatched: boolean): Promise<Attempt> {
    const { site, signal } = this;
    const token = await site.signIn.token();
    return {
      server: site.server,
      method: `${this.service}/${this.method}`,
      request: this.#request,
      headers: token ? { ...site.keys, [PLAYER_HEADER]: token } : site.keys,
      silenceSeconds: isWatched ? site.silenceSeconds : undefined,
      signal,
    };
  }

  /** Returns when it is time to try again, or throws. */
  async #recover(error: unknown, attempt: Attempt, retrySeconds: number): Promise<void> {
    const token = attempt.headers[PLAYER_HEADER] ?? "";
    if (!this.#hasRenewed && (await this.site.signIn.renew(error, token))) {
      this.#hasRenewed = true;
      return;
    }
    if (!canPass(error)) throw error;
    this.site.leave(attempt.server, error);
    if (this.#backoff.seconds >= retrySeconds) throw error;
    await this.#backoff.pause(this.signal);
  }
}
