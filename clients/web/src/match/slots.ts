// Buttons keep their places, so that a tap which was meant for one never lands on another.

/** A place stays empty this long before another button may have it. */
const REST_MS = 800;
/** Room for so many is kept where play doesn't wait. More are a list to be read. */
const FEW = 6;

interface Slot {
  text: string;
  /** When its button went, or nothing while it is there. */
  leftMs?: number;
}

export class Slots {
  /** The most places that have been needed. Room is kept for them. */
  most = 1;
  /** Whether buttons may come and go under a finger, in this match. */
  isHurried = false;
  #slots: Slot[] = [];
  #isExpected = false;

  /** The text in each place, or "" for an empty one. */
  arrange(texts: string[]): string[] {
    const now = performance.now();
    const hasRested = ({ leftMs = now }: Slot) => now - leftMs > REST_MS;
    // A long list in its old places would be out of order, and full of gaps.
    const isLong = Math.max(texts.length, this.#slots.length) > FEW;
    if (isLong && !this.isHurried && (this.#isExpected || this.#slots.every(hasRested)))
      this.reset();
    const leaving = this.#isExpected ? -Infinity : now;
    for (const slot of this.#slots) {
      slot.leftMs = texts.includes(slot.text) ? undefined : (slot.leftMs ?? leaving);
    }
    this.#isExpected &&= texts.length > 0;
    for (const text of texts.filter((each) => !this.#slots.some((slot) => slot.text === each))) {
      const free = this.#slots.findIndex(hasRested);
      this.#slots[free < 0 ? this.#slots.length : free] = { text };
    }
    const arranged = this.#slots.map(({ text, leftMs }) => (leftMs === undefined ? text : ""));
    const shown = arranged.slice(0, arranged.findLastIndex(Boolean) + 1);
    this.most = Math.max(this.most, shown.length);
    return shown;
  }

  /** Where play doesn't wait, the hand must not shift to make room for a button. */
  expectHurry(): void {
    this.isHurried = true;
    this.most = Math.max(this.most, FEW);
  }

  /** The person has moved, so the places that this empties can be filled at once. */
  expectChange(): void {
    this.#isExpected = true;
  }

  /** A pick, or a step back, brings buttons of another kind. */
  reset(): void {
    this.#slots = [];
  }
}
