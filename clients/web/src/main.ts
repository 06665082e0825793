import { GameScreen } from "./lobby/game.js";
import { HomeScreen } from "./lobby/home.js";
import { QueueScreen } from "./lobby/queue.js";
import { MatchScreen } from "./match/screen.js";
import { ReplayScreen } from "./replay/screen.js";
import { currentRoute, type Route, takeSecret } from "./route.js";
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

function show(): void {
  const route = currentRoute();
  try {
    if (route.query.has("login")) useLogin(takeSecret(route, "login"));
    if (route.query.has("token")) saveKeys(route.id, { given: takeSecret(route, "token") });
  } catch (error) {
    // Storage is blocked. The screen meets that too, and says so.
    if (!(error instanceof DOMException && error.name === "SecurityError")) throw error;
  }
  screen?.leave();
  screen = new (SCREENS.get(route.page) ?? HomeScreen)(route);
  screen.open();
}

dropDoubleClicks();
addEventListener("hashchange", show);
show();
