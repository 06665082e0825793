import type { api } from "tablefold";
import { client } from "../site/server.js";
import { type Child, h } from "../ui/dom.js";
import { clockText } from "../words/phrases.js";

const URGENT_SECONDS = 10;

/** A prompt's or a bank's time. Nothing, if it has none. */
export function clock({ deadlineMicros, leftMicros }: api.Prompt | api.Bank, what: string): Child {
  if (!deadlineMicros && !leftMicros) return undefined;
  const seconds = deadlineMicros ? client.secondsUntil(deadlineMicros) : Number(leftMicros) / 1e6;
  return h(
    "span.clock",
    { key: what, role: "timer", "aria-label": what, "data-deadline": deadlineMicros },
    clockText(seconds),
  );
}

/** Keeps the running clocks right without drawing the table again. */
export function runClocks(signal: AbortSignal): void {
  const timer = setInterval(() => {
    for (const each of document.querySelectorAll<HTMLElement>(".clock")) {
      const { deadline } = each.dataset;
      const seconds = deadline ? client.secondsUntil(deadline) : Infinity;
      each.toggleAttribute("data-urgent", seconds < URGENT_SECONDS);
      if (deadline) each.firstChild!.nodeValue = clockText(seconds);
    }
  }, 200);
  signal.addEventListener("abort", () => clearInterval(timer));
}
