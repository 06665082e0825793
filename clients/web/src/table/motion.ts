// A piece keeps its id when it moves, so it can glide from where it was to where it now is.

const GLIDE = { duration: 280, easing: "ease-out" };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export function withMotion(change: () => void): void {
  if (stillness.matches || document.hidden) {
    change();
    return;
  }
  const before = new Map(measured().map(([piece, box]) => [piece.dataset.id, box]));
  for (const animation of document.getAnimations()) {
    if (animation.id === "glide") animation.cancel();
  }
  change();
  if (before.size === 0) return;
  for (const [piece, box] of measured()) {
    const was = before.get(piece.dataset.id);
    if (!was) {
      piece.animate({ scale: [0.6, 1] }, GLIDE);
    } else if (Math.hypot(was.x - box.x, was.y - box.y) > 2) {
      const from = `translate(${was.x - box.x}px, ${was.y - box.y}px)`;
      piece.animate({ transform: [from, "none"], zIndex: [9, 9] }, { ...GLIDE, id: "glide" });
    }
  }
}

function measured(): [HTMLElement, DOMRect][] {
  const pieces = document.querySelectorAll<HTMLElement>(
    ".piece:is(.playing-card, .card, .token, .die)",
  );
  return [...pieces].map((piece) => [piece, piece.getBoundingClientRect()]);
}
