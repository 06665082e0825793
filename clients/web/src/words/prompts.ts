import type { api } from "tablefold";
import { listed, nameOf } from "./phrases.js";

/** The seat's prompts that play waits for, or with none of those, the ones that it may answer. */
export function promptsOf(prompts: api.Prompt[], seat: number): api.Prompt[] {
  const own = prompts.filter((prompt) => seat > 0 && prompt.seat === seat);
  const needed = own.filter(({ optional }) => !optional);
  return needed.length > 0 ? needed : own;
}

export function isWaitedFor(prompts: api.Prompt[], seat: number): boolean {
  return promptsOf(prompts, seat).some(({ optional }) => !optional);
}

export function promptText(prompts: api.Prompt[], match: api.MatchInfo, seat: number): string {
  if (match.outcome) return "The match is over.";
  if (match.status === "MATCH_STATUS_PAUSED") return "The host has paused the match.";
  const asked = (of: api.Prompt[]) => [...new Set(of.map(({ text }) => text))].join(", or ");
  const own = promptsOf(prompts, seat);
  if (isWaitedFor(prompts, seat)) return `Your turn: ${asked(own)}.`;
  const needed = prompts.filter((prompt) => prompt.seat && !prompt.optional);
  const names = [...new Set(needed.map((prompt) => nameOf(match, prompt.seat)))];
  const who = names.length > 2 ? `${names.length} players` : listed(names);
  const waiting = who && `Waiting for ${who} to ${asked(needed)}.`;
  if (own.length > 0) return `You may ${asked(own)}. ${who && `Waiting for ${who}.`}`;
  const open = prompts.filter((prompt) => prompt.seat);
  return waiting || (open.length > 0 ? `Players may ${asked(open)}.` : "");
}
