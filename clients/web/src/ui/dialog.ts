import { type Child, h, patch } from "./dom.js";

/** Shows a modal dialog. It gives the value of the button that closed it, or "". */
export function dialog(
  title: string,
  body: Child,
  buttons: Child = button("Close"),
): Promise<string> {
  const box = document.body.appendChild(document.createElement("dialog"));
  box.setAttribute("aria-label", title);
  patch(
    box,
    h(
      "form",
      { method: "dialog" },
      h("h2", {}, title),
      h("div.dialog-body", { tabindex: 0 }, body),
      h("p.buttons", {}, buttons),
    ),
  );
  box.showModal();
  const closed = new AbortController();
  addEventListener("hashchange", () => box.close(), { signal: closed.signal });
  return new Promise((resolve) => {
    box.onclose = () => {
      closed.abort();
      box.remove();
      resolve(box.returnValue);
    };
  });
}

export async function confirmed(title: string, text: string, yes: string): Promise<boolean> {
  const buttons = [h("button.danger", { value: "yes" }, yes), button("Go back")];
  return (await dialog(title, h("p", {}, text), buttons)) === "yes";
}

function button(text: string): Child {
  return h("button", {}, text);
}
