// Screens describe themselves as trees, and `patch` changes only what differs. A node that stays
// keeps its focus, its scroll position and whatever has been typed in it. Strings become text
// nodes, so nothing that a player writes can become markup.

export type Child = Tree | string | number | false | null | undefined | Child[];

type Handlers = {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void;
};

export interface Props extends Handlers {
  /** Tells a node from its siblings, from one tree to the next. */
  key?: string | number;
  /** Custom properties, which a strict content security policy allows where `style` is not. */
  vars?: Record<string, string | number>;
  [attribute: string]: unknown;
}

export interface Tree {
  tag: string;
  props: Props;
  children: (Tree | string)[];
}

const SVG_TAGS = new Set(["svg", "line"]);
const drawn = new WeakMap<Node, Tree>();

/** `name` is a tag, and then any classes, as in "button.primary". */
export function h(name: string, props: Props = {}, ...children: Child[]): Tree {
  const [tag = "div", ...classes] = name.split(".");
  const className = [...classes, props.class].filter(Boolean).join(" ") || undefined;
  return { tag, props: { ...props, class: className }, children: flat(children) };
}

/** The same elements, hidden from a screen reader. */
export function unspoken(...children: Child[]): Child {
  return flat(children).map((each) =>
    typeof each === "string" ? each : { ...each, props: { ...each.props, "aria-hidden": "true" } },
  );
}

export function patch(parent: Element, ...children: Child[]): void {
  const trees = flat(children);
  const unused = new Map<string, ChildNode[]>();
  for (const node of parent.childNodes) {
    const name = identity(drawn.get(node) ?? "");
    unused
      .set(name, unused.get(name) ?? [])
      .get(name)!
      .push(node);
  }
  const nodes = trees.map((tree) => unused.get(identity(tree))?.shift() ?? create(tree));
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [index, node] of nodes.entries()) {
    update(node, trees[index]!);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function flat(children: Child[]): (Tree | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flat(child);
    return typeof child === "number" ? String(child) : child || [];
  });
}

function identity(tree: Tree | string): string {
  return typeof tree === "string" ? "" : `${tree.tag} ${tree.props.key ?? tree.props.class}`;
}

function create(tree: Tree | string): ChildNode {
  if (typeof tree === "string") return new Text();
  if (SVG_TAGS.has(tree.tag))
    return document.createElementNS("http://www.w3.org/2000/svg", tree.tag);
  return document.createElement(tree.tag);
}

function update(node: ChildNode, tree: Tree | string): void {
  if (typeof tree === "string") {
    if (node.nodeValue !== tree) node.nodeValue = tree;
    return;
  }
  const element = node as HTMLElement;
  const before = drawn.get(node)?.props ?? {};
  drawn.set(node, tree);
  // A list must have its options before it is given a value.
  patch(element, tree.children);
  for (const name of Object.keys({ ...before, ...tree.props })) {
    if (name !== "key" && before[name] !== tree.props[name]) set(element, name, tree.props[name]);
  }
}

function set(element: HTMLElement, name: string, value: unknown): void {
  if (name === "vars") {
    for (const [each, figure] of Object.entries(value ?? {})) {
      element.style.setProperty(`--${each}`, String(figure));
    }
  } else if (name.startsWith("on")) {
    // One that gave false would cancel the event, and with it any link or button inside.
    const handler = value as ((event: Event) => unknown) | undefined;
    Reflect.set(element, name, (event: Event) => void handler?.(event));
  } else if (name === "value" || name === "checked") {
    Reflect.set(element, name, value ?? null);
  } else if (value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : String(value));
  }
}
