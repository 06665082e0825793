// Each screen has an address after the "#", which is never sent to a server.

export interface Route {
  page: string;
  id: string;
  query: URLSearchParams;
}

export function routeOf(address: string): Route {
  const [path = "", query] = new URL(address).hash.slice(1).split("?");
  const [, page = "", id = ""] = path.split("/");
  return { page, id: decoded(id), query: new URLSearchParams(query) };
}

/** A file's match may have any text for its id. A link that was cut short names no match. */
function decoded(id: string): string {
  try {
    return decodeURIComponent(id);
  } catch {
    return id;
  }
}

export function href(
  page: string,
  id: string,
  query: Record<string, string | number> = {},
): string {
  const given = Object.entries(query).filter(([, value]) => value);
  const rest = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${page && `${page}/${encodeURIComponent(id)}`}${rest && `?${rest}`}`;
}

/** Takes a secret out of the address, so that it isn't in the history, or shared with the link. */
export function hideSecret({ page, id, query }: Route, name: string): void {
  if (!query.has(name)) return;
  query.delete(name);
  history.replaceState(null, "", href(page, id, Object.fromEntries(query)));
}
