import { GameScreen } from "./lobby/game.js";
import { HomeScreen } from "./lobby/home.js";
import { QueueScreen } from "./lobby/queue.js";
import { MatchScreen } from "./match/screen.js";
import { ReplayScreen } from "./replay/screen.js";
import { hideSecret, type Route, routeOf } from "./route.js";
import { saveKeys } from "./site/keys.js";
import { useLogin } from "./site/visitor.js";
import { dropDoubleClicks } from "./ui/presses.js";
import type { Screen } from "./ui/screen.js";

const SCREENS = new Map<string, new (route: Route) => Screen>([
  ["game", GameScreen],
  ["queue", QueueScreen],
  ["match", MatchScreen],
  ["replay", ReplayScreen],
]);

let screen: Screen | undefined;

function keepSecrets({ id, query }: Route): void {
  try {
    if (query.has("login")) useLogin(query.get("login")!);
    if (query.has("token")) saveKeys(id, { given: query.get("token")! });
  } catch (error) {
    // Storage is blocked. The screen meets that too, and says so.
    if (!(error instanceof DOMException && error.name === "SecurityError")) throw error;
  }
}

function show(address: string): void {
  const route = routeOf(address);
  keepSecrets(route);
  // A busy page can hear of one address when it is already at the next, which has its own event.
  if (address !== location.href) return;
  for (const name of ["login", "token"]) hideSecret(route, name);
  screen?.leave();
  screen = new (SCREENS.get(route.page) ?? HomeScreen)(route);
  screen.open();
}

dropDoubleClicks();
addEventListener("hashchange", (event) => show(event.newURL));
show(location.href);
