import { service } from "./calls.js";
import { hasReason, type TablefoldError } from "./errors.js";
import type * as api from "./gen/api.js";
import { type PlayerToken, SignIn } from "./sign-in.js";
import { Site } from "./site.js";
import { Socket, type WebSocketClass } from "./socket.js";
import { type FollowOptions, Table } from "./table.js";

export interface ClientOptions {
  /** The server's API key. Keep it out of pages. */
  apiKey?: string;
  /** The operator's key. Keep it out of pages. */
  adminKey?: string;
  /** For Node 20, which has none of its own unless it is run with --experimental-websocket. */
  WebSocket?: WebSocketClass;
  /** How long to retry a call, a move that the server puts off, or a first connection. Default 30. */
  retrySeconds?: number;
  /** A server that is silent for this long is lost. Its heartbeats are 10 apart. Default 25. */
  silenceSeconds?: number;
  /** Told of each failure of the socket that will be retried, and with nothing once that is over. */
  onConnection?: (problem?: TablefoldError) => void;
}

export class Client {
  readonly lobby: api.LobbyService;
  readonly play: api.PlayService;
  readonly players: api.PlayerService;
  readonly replay: api.ReplayService;
  readonly admin: api.AdminService;
  readonly #site: Site;
  readonly #socket: Socket;

  /** Takes the address of a web port, or those of several servers that share a Redis. */
  constructor(servers: string | readonly string[], options: ClientOptions = {}) {
    const { apiKey, adminKey, retrySeconds = 30, silenceSeconds = 25, onConnection } = options;
    const keys = {
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
      ...(adminKey && { "tablefold-admin-key": adminKey }),
    };
    const site = new Site([servers].flat(), keys, retrySeconds, silenceSeconds);
    this.#site = site;
    this.#socket = new Socket(site, options.WebSocket ?? globalThis.WebSocket, onConnection);
    this.lobby = service(site, "LobbyService");
    this.play = service(site, "PlayService");
    this.players = service(site, "PlayerService");
    this.replay = service(site, "ReplayService");
    this.admin = service(site, "AdminService");
  }

  /** Follows a match on the client's one socket: as a seat, or with no right to one as a spectator. */
  follow(options: FollowOptions): Table {
    return new Table(this.#socket, this.play, options);
  }

  /**
   * Signs in with a JWT, or with nothing signs out. A function is asked for one when it is first
   * needed, and again whenever the server turns the last one down.
   */
  signIn(token?: PlayerToken): void {
    this.#site.signIn = new SignIn(token);
    this.#socket.restart();
  }

  /** Signs in as the guest whose `playerToken` you saved, or if that is no good as a new one. */
  async signInAsGuest(saved?: string | null): Promise<api.SignInAsGuestResponse> {
    this.signIn(saved ?? "");
    try {
      const guest = await this.players.signInAsGuest();
      this.signIn(guest.playerToken);
      return guest;
    } catch (error) {
      if (saved && hasReason(error, "PLAYER_TOKEN_INVALID")) return this.signInAsGuest();
      throw error;
    }
  }

  /** The time left before a prompt's or a bank's deadline, by the server's clock. At least zero. */
  secondsUntil(deadlineMicros: string): number {
    return Math.max(0, Number(deadlineMicros) / 1000 - this.#site.clock.nowMs()) / 1000;
  }
}
