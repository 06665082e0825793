// A key for each move: digits for the hand from the left, and letters for the rest.

const OFF = "tablefold.no-shortcuts";
const ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

export class Shortcuts {
  /** A word keeps its letter for the whole match, so that a key is safe to press in a hurry. */
  readonly #letters = new Map<string, string>();

  get isOn(): boolean {
    return localStorage.getItem(OFF) === null;
  }

  set isOn(isOn: boolean) {
    if (isOn) localStorage.removeItem(OFF);
    else localStorage.setItem(OFF, "");
  }

  /** The key for a text that starts with this word, or "" if its letters are all taken. */
  letterFor(text: string): string {
    const word = text.split(" ")[0]!.toUpperCase();
    return this.#letter(word, word);
  }

  /** Players' names often start alike, and each needs a key of its own. */
  letterForSeat(id: string, name: string): string {
    return this.#letter(id, name.toUpperCase().charAt(0) + ALPHABET);
  }

  #letter(owner: string, wanted: string): string {
    if (!this.#letters.has(owner)) {
      const taken = new Set(this.#letters.values());
      this.#letters.set(
        owner,
        [...wanted].find((each) => /[A-Z]/.test(each) && !taken.has(each)) ?? "",
      );
    }
    return this.#letters.get(owner)!;
  }
}

/** The key that was pressed, in capitals, or "" if it was meant for something else. */
export function plainKey(event: KeyboardEvent): string {
  const isTyping = (event.target as Element).closest("input, select, dialog");
  return isTyping || event.ctrlKey || event.metaKey || event.altKey ? "" : event.key.toUpperCase();
}
