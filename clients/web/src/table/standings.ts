import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";
import { nameOf, winnersText } from "../words/phrases.js";

export function drawStandings(match: api.MatchInfo, ownSeat: number, ...more: Child[]): Child {
  const { text, standings = [] } = match.outcome!;
  const rows = standings
    .toSorted((one, other) => one.rank! - other.rank!)
    .map(({ seat, rank, score = "0" }) =>
      h(
        "tr",
        { class: rank === 1 ? "first" : "" },
        h("td", {}, rank),
        h("td", {}, nameOf(match, seat), seat === ownSeat && h("span.mark.own", {}, "you")),
        h("td", {}, Number(score).toLocaleString("en")),
      ),
    );
  const headings = ["Place", "Player", "Score"].map((each) => h("th", { scope: "col" }, each));
  return h(
    "section.ending",
    { "aria-label": "The result", tabindex: -1 },
    h("h2", {}, winnersText(match, ownSeat)),
    h("p", {}, text),
    rows.length > 0 && h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)),
    more,
  );
}
