// Turns what a person selects into one legal action.

import { type Offer, Picker, type Snapshot } from "tablefold";
import { everythingIn, type Scene } from "../table/elements.js";
import { partsFor } from "../table/felt.js";
import { Shortcuts } from "./shortcuts.js";
import { Slots } from "./slots.js";

export type Selected = { element: string } | { choice: string };

export interface Button {
  /** Tells it from the others, even if two players have one name. */
  id: string;
  selected: Selected;
  text: string;
  key?: string;
  /** The action that pressing it would complete. */
  completes?: Offer;
}

const CARDS = ["ELEMENT_KIND_PLAYING_CARD", "ELEMENT_KIND_CARD"];
/** With more pieces on offer than this outside the hand, letters would be a puzzle. */
const MOST_LETTERED = 2;

export class Moves {
  readonly shortcuts = new Shortcuts();
  readonly #picker = new Picker();
  readonly slots = new Slots();
  scene: Scene = { layout: new Map() };
  /** In their places, with nothing for an empty one. */
  buttons: (Button | undefined)[] = [];

  constructor(
    readonly act: (offer: Offer, numbers: string[]) => void,
    readonly onChange: () => void,
  ) {}

  get picked() {
    return this.#picker.picked;
  }

  /** An action whose picks are complete, and which waits for its numbers. */
  get awaiting(): Offer | undefined {
    return this.#picker.action;
  }

  offer(snapshot: Snapshot): void {
    this.#picker.offer(snapshot);
    if (snapshot.prompts.some(({ optional }) => optional)) this.slots.expectHurry();
    this.scene = { layout: snapshot.layout };
    this.#refresh();
  }

  /** Picks it, or if it is picked already, takes back that pick and those after it. */
  select(selected: Selected, numbers: string[] = []): boolean {
    const picker = this.#picker;
    const earlier =
      "element" in selected
        ? picker.picked.findIndex(({ element }) =>
            this.#withTwins(element).includes(selected.element),
          )
        : -1;
    if (earlier >= 0) {
      while (picker.picked.length > earlier) picker.back();
    } else if (!picker.pick(selected)) {
      return false;
    }
    if (picker.action && (numbers.length > 0 || !picker.action.ranges)) this.finish(numbers);
    else this.#afterOwnPick();
    return true;
  }

  finish(numbers: string[]): void {
    const action = this.#picker.action!;
    const wasNarrowed = this.picked.length > 1;
    this.#picker.clear();
    if (wasNarrowed) this.slots.reset();
    this.slots.expectChange();
    this.act(action, numbers);
    this.#refresh();
  }

  back(): void {
    if (this.picked.length === 0) return;
    this.#picker.back();
    this.#afterOwnPick();
  }

  /** A card that names a square picks that square, and the other way round, so both are marked. */
  #withTwins(id = ""): string[] {
    const piece = this.scene.layout.get(id);
    if (!piece) return [];
    const twins = [...this.scene.layout.values()].filter(
      (each) => each.kind !== piece.kind && (each.pickAs ?? each.id) === (piece.pickAs ?? id),
    );
    return [id, ...twins.map((each) => each.id!)];
  }

  #afterOwnPick(): void {
    this.slots.reset();
    this.#refresh();
  }

  #refresh(): void {
    const picker = this.#picker;
    const picked = new Set(picker.picked.flatMap((each) => this.#withTwins(each.element)));
    this.scene = { layout: this.scene.layout, pickable: picker.elements, picked };
    const offered = new Map(this.#offeredButtons().map((each) => [each.id, each]));
    this.buttons = this.slots.arrange([...offered.keys()]).map((id) => {
      const button = offered.get(id);
      if (!button) return undefined;
      picker.pick(button.selected);
      const completes = picker.action;
      picker.back();
      return { ...button, completes };
    });
    if (this.shortcuts.isOn) this.#assignKeys();
    this.onChange();
  }

  /** A player's mat is far from the hand, or out of sight, so one on offer has a button too. */
  #offeredButtons(): Button[] {
    const seats = partsFor(this.scene, "ELEMENT_ROLE_PLAYER")
      .filter(({ id }) => this.scene.pickable?.has(id!))
      .map(({ id = "", title, seat }) => {
        return { id: `seat ${id}`, selected: { element: id }, text: title || `Seat ${seat}` };
      });
    const choices = this.#picker.choices.map((text) => {
      return { id: `choice ${text}`, selected: { choice: text }, text };
    });
    return [...choices, ...seats];
  }

  #assignKeys(): void {
    const { layout, pickable = new Set<string>() } = this.scene;
    const hand = partsFor(this.scene, "ELEMENT_ROLE_HAND").flatMap((each) =>
      everythingIn(layout, each),
    );
    const cards = hand.filter(({ kind }) => CARDS.includes(kind!)).slice(0, 10);
    const keys = new Map(cards.map(({ id }, index) => [id!, String((index + 1) % 10)]));
    const used = new Set<string>();
    const letterFor = (text = "") => {
      const letter = this.shortcuts.letterFor(text);
      return letter && !used.has(letter) && used.add(letter) ? letter : undefined;
    };
    // Of two buttons that start alike, the one that makes a move gets the key.
    const buttons = this.buttons.flatMap((each) => each ?? []);
    for (const button of buttons.toSorted((a, b) => Number(!a.completes) - Number(!b.completes))) {
      const isSeat = "element" in button.selected;
      button.key = isSeat
        ? this.shortcuts.letterForSeat(button.id, button.text)
        : letterFor(button.text);
    }
    const keyed = [...hand, ...partsFor(this.scene, "ELEMENT_ROLE_PLAYER")];
    const others = [...pickable].filter((id) => !keyed.some((each) => each.id === id));
    for (const id of others.length <= MOST_LETTERED ? others : []) {
      const letter = letterFor(layout.get(id)!.title);
      if (letter) keys.set(id, letter);
    }
    this.scene.keys = keys;
  }
}
