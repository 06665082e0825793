const FIRST_MS = 100;
const LONGEST_MS = 3000;

/** The pauses in one run of failures. They grow, and are spread so that a crowd is too. */
export class Backoff {
  #failures = 0;
  #sinceMs = 0;

  nextMs(): number {
    if (this.#failures === 0) this.#sinceMs = performance.now();
    const mostMs = Math.min(FIRST_MS * 2 ** this.#failures++, LONGEST_MS);
    return mostMs * (0.5 + Math.random() / 2);
  }

  /** How long ago the run's first failure was. */
  get seconds(): number {
    return this.#failures && (performance.now() - this.#sinceMs) / 1000;
  }

  reset(): void {
    this.#failures = 0;
  }

  pause(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", end);
        resolve();
      };
      const timer = setTimeout(end, this.nextMs());
      signal?.addEventListener("abort", end);
    });
  }
}
