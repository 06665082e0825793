const SAMPLES_KEPT = 6;

/** The server's time, since a player's own clock may be wrong. */
export class ServerClock {
  #offsetsMs: number[] = [];

  note(serverTimeMicros: string | undefined): void {
    if (!serverTimeMicros) return;
    const offsetMs = Number(serverTimeMicros) / 1000 - performance.now();
    this.#offsetsMs = [...this.#offsetsMs, offsetMs].slice(-SAMPLES_KEPT);
  }

  nowMs(): number {
    if (this.#offsetsMs.length === 0) return Date.now();
    // Every heartbeat comes late, so the largest offset is the truest.
    return performance.now() + Math.max(...this.#offsetsMs);
  }
}
