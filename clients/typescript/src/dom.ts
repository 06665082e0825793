// Text reaches the page only as text nodes, so a name or a remark is never markup.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  content: string | Node[],
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), { className });
  if (typeof content === "string") made.textContent = content;
  else made.append(...content);
  return made;
}

export function byId<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

export function say(id: string, text: string): void {
  byId(id).textContent = text;
}
