// What the lobby's screens share.

import { savedName, saveName, type Visitor } from "../site/visitor.js";
import { type Child, h } from "../ui/dom.js";

export function topBar(...more: Child[]): Child {
  return h(
    "header.top.wide",
    {},
    h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "" }), "Tablefold"),
    more,
  );
}

export function nameField({ name }: Visitor): Child {
  if (name) return h("p.name", {}, "Signed in as ", h("b", {}, name));
  const oninput = (event: Event) => saveName((event.target as HTMLInputElement).value);
  const field = {
    value: savedName(),
    oninput,
    placeholder: "Guest",
    maxlength: 32,
    autocomplete: "nickname",
  };
  return h("label.name", {}, "Your name", h("input", field));
}

export function lapsedNote({ hasLapsed }: Visitor): Child {
  return (
    hasLapsed &&
    h("div.alerts", {}, h("p", {}, "Your sign-in has run out. Sign in on this site again."))
  );
}
