import type * as api from "./gen/api.js";

/** A layout's elements, by id. The root's is "table". */
export type Elements = ReadonlyMap<string, api.Element>;

/** The elements after a layout, whole or of changes. One that has not changed is the same object. */
export function applyLayout(before: Elements, layout: api.Layout | undefined): Elements {
  if (!layout) return before;
  const after = new Map(layout.whole ? [] : before);
  for (const element of layout.elements ?? []) after.set(element.id!, element);
  for (const id of layout.removed ?? []) after.delete(id);
  return after;
}
