import { type Child, h } from "./dom.js";
import type { Screen } from "./screen.js";

export function linkField(screen: Screen, label: string, hash: string): Child {
  const field = h("input", {
    id: "link",
    readonly: true,
    value: new URL(hash, location.href).href,
  });
  return h(
    "div.link",
    {},
    h("label", {}, label, field),
    h("button", { type: "button", onclick: () => copy(screen) }, "Copy"),
  );
}

/** Browsers keep the clipboard from a page that came over plain HTTP. */
async function copy(screen: Screen): Promise<void> {
  const field = document.getElementById("link") as HTMLInputElement;
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    screen.notify("The link is copied.");
  } catch {
    screen.notify("The link is selected, for you to copy.");
  }
}
