// Drawing a view: Takeover's from its generated code, and any other game's from the server's descriptors.

import { createFileRegistry, type JsonValue, toJson } from "@bufbuild/protobuf";
import { type Any, anyUnpack } from "@bufbuild/protobuf/wkt";
import { element } from "./dom";
import { ViewSchema } from "./gen/tablefold/api/takeover/v1/takeover_pb";
import { type PlayingCard, Rank, Suit } from "./gen/tablefold/api/v1/cards_pb";
import type { GameInfo } from "./gen/tablefold/api/v1/lobby_pb";

type Draw = (view: Any, mySeat: number, nameOf: (seat: number) => string) => Node[];

const RANKS = ["", "A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K"];
const SUITS = ["", "♣", "♦", "♥", "♠"];

function card({ rank, suit }: PlayingCard): Node {
  if (rank === Rank.JOKER) return element("span", "card joker", "Joker");
  const isRed = suit === Suit.DIAMONDS || suit === Suit.HEARTS;
  return element("span", isRed ? "card red" : "card", `${RANKS[rank]}${SUITS[suit]}`);
}

export const takeoverTable: Draw = (packed, mySeat, nameOf) => {
  const view = anyUnpack(packed, ViewSchema)!;
  const seats = view.seats.map(({ seat, handSize, spoilsSize, resigned }) =>
    element("div", `seat ${seat === mySeat ? "mine" : ""} ${resigned ? "out" : ""}`, [
      element("b", "", nameOf(seat)),
      element("small", "", `${spoilsSize} spoils · ${handSize} in hand`),
    ]),
  );
  const deck = element("span", "card back", `${view.deckSize}`);
  const offer = view.treaty ? ` · ${nameOf(view.treaty.proposer)} offers a treaty` : "";
  const hand = view.seats.find(({ seat }) => seat === mySeat)?.hand;
  return [
    element("div", "row", seats),
    element("small", "", `Deck and Battlefield${offer}`),
    element("div", "row cards", [deck, ...view.battlefield.map(card)]),
    element("small", "", hand ? "Your hand" : "You are watching."),
    element("div", "row cards hand", hand?.map(card) ?? []),
  ];
};

/** Needs no code for the game, so it draws games that were written after this page. */
export function anyTable(game: GameInfo): Draw {
  const registry = createFileRegistry(game.descriptors!);
  const schema = registry.getMessage(game.viewType)!;
  return (packed) => [
    outline(toJson(schema, anyUnpack(packed, schema)!, { registry, useProtoFieldName: true })),
  ];
}

function outline(value: JsonValue): Node {
  if (Array.isArray(value)) return element("div", "row", value.map(outline));
  if (value === null || typeof value !== "object") return element("span", "", `${value}`);
  const fields = Object.entries(value).flatMap(([name, inner]) => [
    element("dt", "", name.replaceAll("_", " ")),
    element("dd", "", [outline(inner)]),
  ]);
  return element("dl", "", fields);
}
