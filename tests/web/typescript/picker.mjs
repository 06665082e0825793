import assert from "node:assert/strict";
import { test } from "node:test";
import { applyLayout, Picker } from "tablefold";

const elements = [
  { id: "a1", pickAs: "ace" },
  { id: "a2", pickAs: "ace" },
  { id: "king" },
  { id: "foe" },
];
const layout = applyLayout(new Map(), { whole: true, elements });
const action = (name, ...picks) => ({ action: { name }, picks });
const inSet = (element) => ({ element, anyOrder: true });
const pair = action("pair", inSet("ace"), inSet("ace"), { choice: "Play" });
const raid = action("raid", inSet("ace"), inSet("king"), { element: "foe" });
const pass = action("pass", { choice: "Pass" });

function offered(actions, ...ids) {
  const picker = new Picker();
  picker.offer({ layout, actions });
  for (const element of ids) assert(picker.pick({ element }));
  return picker;
}
const next = (picker) => [...picker.elements, ...picker.choices];

test("a set is picked in any order, from pieces that are alike, each once", () => {
  const actions = [pair, raid, pass];
  assert.deepEqual(next(offered(actions)), ["a1", "a2", "king", "Pass"]);
  assert.deepEqual(next(offered(actions, "a2")), ["a1", "king"]);
  assert.deepEqual(next(offered(actions, "a2", "a1")), ["Play"]);
  assert.equal(offered(actions, "a2", "king").action, undefined);
  assert.equal(offered(actions, "a2", "king", "foe").action, raid);
  assert.equal(offered(actions, "king", "a1", "foe").action, raid);
});

test("a pick that is not on offer changes nothing, and one that was can be taken back", () => {
  const picker = offered([pair, raid, pass], "a1");
  for (const pick of [
    { element: "a1" },
    { element: "foe" },
    { element: "ace" },
    { choice: "Pass" },
    {},
  ]) {
    assert.equal(picker.pick(pick), false);
  }
  assert.deepEqual(picker.picked, [{ element: "a1" }]);
  picker.back();
  assert(picker.pick({ choice: "Pass" }));
  assert.equal(picker.action, pass);
});

test("a new snapshot keeps the picks that still lead somewhere, and never completes an action", () => {
  const picker = offered([pair, raid], "a1", "king");
  picker.offer({ layout, actions: [pair] });
  assert.deepEqual(picker.picked, [{ element: "a1" }]);
  picker.offer({ layout, actions: [action("discard", { element: "ace" })] });
  assert.deepEqual([picker.picked, picker.action], [[], undefined]);
});

test("changes make a new map, and keep the elements that they don't name", () => {
  const after = applyLayout(layout, { elements: [{ id: "king", title: "K" }], removed: ["foe"] });
  assert.deepEqual([...after.values()], [elements[0], elements[1], { id: "king", title: "K" }]);
  assert.equal(after.get("a1"), layout.get("a1"));
  assert.equal(layout.size, 4);
});
