// Keeps the keyboard's focus, and a small screen's view, on what can be done next.

import { offered } from "./move-bar.js";

/** If the piece or button with the focus goes, the focus stays at the table. */
export function keepingFocus(change: () => void): void {
  const before = document.activeElement as HTMLElement | null;
  const wasAtTable = before?.closest(".table, .players");
  change();
  if (!wasAtTable || document.activeElement !== document.body) return;
  // Not on another move, which a second press of the key would make.
  const id = before?.dataset.id;
  const same = id && document.querySelector<HTMLElement>(`[data-id="${CSS.escape(id)}"]`);
  (same || document.querySelector<HTMLElement>(".choices"))?.focus({ preventScroll: true });
}

/** Scrolls to the pieces on offer, if none of them is in view. */
export function showOffered(): void {
  const felt = document.querySelector(".felt")?.getBoundingClientRect();
  const pieces = offered().filter((each) => each.dataset.pick === "offered");
  const isInView = (piece: HTMLElement) => {
    const { top, bottom } = piece.getBoundingClientRect();
    const middle = (top + bottom) / 2;
    return !piece.closest(".felt") || (felt && middle > felt.top && middle < felt.bottom);
  };
  if (!pieces.some(isInView)) pieces[0]?.scrollIntoView({ block: "center" });
}

/** The result takes the focus, unless something is being typed. */
export function showEnding(): void {
  const ending = document.querySelector<HTMLElement>(".ending");
  if (!document.activeElement?.matches("input")) ending?.focus({ preventScroll: true });
  ending?.scrollIntoView();
}
