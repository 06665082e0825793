// What is printed on each kind of piece.

import type { api } from "tablefold";
import { type Child, h } from "../ui/dom.js";

const RANKS = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING".split(" ");
const INDEXES = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
// The selector after a sign keeps a phone from drawing it as an emoji.
const SUITS: Partial<Record<api.Suit, string>> = {
  SUIT_CLUBS: "♣\ufe0e",
  SUIT_DIAMONDS: "♦\ufe0e",
  SUIT_HEARTS: "♥\ufe0e",
  SUIT_SPADES: "♠\ufe0e",
};
const COURTS: Record<string, string> = { J: "♞", Q: "♛", K: "♚" };

/** Nothing, for an element that is not a piece. */
export function faceOf(element: api.Element): Child {
  const { title, text, value = 0, max = 0 } = element;
  const caption = title && h("span.title", {}, title);
  switch (element.kind) {
    case "ELEMENT_KIND_PLAYING_CARD":
      return element.card ? playingCard(element.card) : h("span.face.back");
    case "ELEMENT_KIND_CARD": {
      // The title shrinks until its longest word fits.
      const letters = Math.max(1, ...(title ?? "").split(" ").map((word) => word.length));
      return [h("span.title", { vars: { letters } }, title), h("span.text", {}, text)];
    }
    case "ELEMENT_KIND_TOKEN":
      return h("span.face", {}, title);
    case "ELEMENT_KIND_DIE":
      return [caption, h("span.face", {}, value || "?")];
    case "ELEMENT_KIND_COUNTER":
      return [caption, h("span.figure", {}, text)];
    case "ELEMENT_KIND_BAR":
      return [
        caption,
        h("span.gauge", { vars: { share: Math.max(0, value) / (max || 1) } }),
        h("span.figure", {}, `${value}/${max}`),
      ];
    case "ELEMENT_KIND_LABEL":
      return [caption, h("span.text", {}, text)];
    default:
      return undefined;
  }
}

function playingCard({ rank = "RANK_UNSPECIFIED", suit = "SUIT_UNSPECIFIED" }: api.PlayingCard) {
  if (rank === "RANK_JOKER") {
    return h("span.face.joker", {}, h("span.index", {}, "JOKER"), h("span.pip", {}, "★"));
  }
  const index = INDEXES[RANKS.indexOf(rank.replace("RANK_", ""))] ?? "?";
  return h(
    "span.face",
    { class: suit === "SUIT_HEARTS" || suit === "SUIT_DIAMONDS" ? "red-suit" : "" },
    h("span.index", {}, index, h("span", {}, SUITS[suit])),
    h("span.pip", {}, COURTS[index] ?? SUITS[suit]),
  );
}
