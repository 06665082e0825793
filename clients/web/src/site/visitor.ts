// Who is at this browser: a player of the site's own login, a guest, or nobody in particular.

import type { api } from "tablefold";
import { client, unless } from "./server.js";

const LOGIN = "tablefold.login";
const GUEST = "tablefold.guest";
const NAME = "tablefold.name";

export interface Visitor extends api.WhoAmIResponse {
  /** The login that the site gave them is no longer good. */
  hasLapsed?: boolean;
}

let signedIn: Promise<Visitor> | undefined;
/** The client has one identity, so a sign-in that is under way must not finish after a later one. */
let earlier: Promise<unknown> = Promise.resolve();

export function visitor(): Promise<Visitor> {
  signedIn ??= earlier.then(signIn).catch((error) => {
    signedIn = undefined;
    throw error;
  });
  earlier = signedIn.catch(() => {});
  return signedIn;
}

/** Takes a JWT from the site's login. An empty one signs out. */
export function useLogin(token: string): void {
  localStorage.setItem(LOGIN, token);
  signedIn = undefined;
}

export function savedName(): string {
  return localStorage.getItem(NAME) ?? "";
}

/** As it is typed: the field is drawn from this, and would lose a space between two words. */
export function saveName(name: string): void {
  localStorage.setItem(NAME, name);
}

async function signIn(): Promise<Visitor> {
  const login = localStorage.getItem(LOGIN);
  if (login) {
    // Another tab may have been given a fresh one by the time that this expires.
    client.signIn(() => localStorage.getItem(LOGIN) ?? "");
    const player = await unless(["PLAYER_TOKEN_INVALID"], client.players.whoAmI());
    if (player) return player;
  }
  const hasLapsed = Boolean(login);
  const guest = await unless(["NOT_ALLOWED"], client.signInAsGuest(localStorage.getItem(GUEST)));
  if (!guest) {
    client.signIn();
    return { hasLapsed };
  }
  localStorage.setItem(GUEST, guest.playerToken!);
  return { playerId: guest.playerId, identity: "IDENTITY_GUEST", hasLapsed };
}
