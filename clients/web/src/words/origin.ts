import type { api } from "tablefold";
import { href } from "../route.js";
import { type Child, h } from "../ui/dom.js";

/** Says that a match did not start from a deal. Nothing, if it did. */
export function originNote({ origin }: api.MatchInfo): Child {
  if (!origin) return undefined;
  const { parentMatchId, cursor, redealt, loadedDice } = origin;
  if (!parentMatchId) {
    const dice = loadedDice ? ", with loaded dice" : "";
    return h("p.origin", {}, `It starts from a position that was given${dice}.`);
  }
  const moment = href("replay", parentMatchId, { at: cursor?.seq ?? 0 });
  return h(
    "p.origin",
    {},
    "A fork of ",
    h("a", { href: moment }, `an earlier match, at event ${cursor?.seq}`),
    redealt ? ", dealt again." : ".",
  );
}
