// Keeps the keyboard's focus, and a small screen's view, on what can be done next.

/** Room for an outline. */
const MARGIN = 5;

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

/** Scrolls the table as little as shows all that is on offer, or if that can't fit, some of it. */
export function showOffered(): void {
  const felt = document.querySelector(".felt");
  const pieces = [...(felt?.querySelectorAll("[data-pick=offered]") ?? [])];
  if (!felt || pieces.length === 0) return;
  const view = felt.getBoundingClientRect();
  // The top of the table may be under its status.
  view.y += Number.parseFloat(getComputedStyle(felt).scrollPaddingTop) || 0;
  view.height = felt.getBoundingClientRect().bottom - view.y;
  const boxes = pieces.map((piece) => piece.getBoundingClientRect());
  const above = Math.min(...boxes.map(({ top }) => top)) - view.top - MARGIN;
  const below = Math.max(...boxes.map(({ bottom }) => bottom)) - view.bottom + MARGIN;
  if (below <= above) felt.scrollBy(0, Math.min(Math.max(below, 0), above));
  else if (!boxes.some(({ top, bottom }) => top >= view.top && bottom <= view.bottom))
    pieces[0]!.scrollIntoView({ block: "center" });
}

/** The result takes the focus, unless something is being typed. */
export function showEnding(): void {
  const ending = document.querySelector<HTMLElement>(".ending");
  if (!document.activeElement?.matches("input")) ending?.focus({ preventScroll: true });
  ending?.scrollIntoView();
}
