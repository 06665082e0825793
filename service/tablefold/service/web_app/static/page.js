// src/route.ts
function routeOf(address) {
  const [path = "", query] = new URL(address).hash.slice(1).split("?");
  const [, page = "", id = ""] = path.split("/");
  return { page, id: decoded(id), query: new URLSearchParams(query) };
}
function decoded(id) {
  try {
    return decodeURIComponent(id);
  } catch {
    return id;
  }
}
function href(page, id, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const rest = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${page && `${page}/${encodeURIComponent(id)}`}${rest && `?${rest}`}`;
}
function hideSecret({ page, id, query }, name) {
  if (!query.has(name)) return;
  query.delete(name);
  history.replaceState(null, "", href(page, id, Object.fromEntries(query)));
}

// ../typescript/dist/backoff.js
var FIRST_MS = 100;
var LONGEST_MS = 3e3;
var Backoff = class {
  #failures = 0;
  #sinceMs = 0;
  nextMs() {
    if (this.#failures === 0)
      this.#sinceMs = performance.now();
    const mostMs = Math.min(FIRST_MS * 2 ** this.#failures++, LONGEST_MS);
    return mostMs * (0.5 + Math.random() / 2);
  }
  /** How long ago the run's first failure was. */
  get seconds() {
    return this.#failures && (performance.now() - this.#sinceMs) / 1e3;
  }
  reset() {
    this.#failures = 0;
  }
  pause(signal) {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", end);
        resolve();
      };
      const timer = setTimeout(end, this.nextMs());
      signal?.addEventListener("abort", end);
    });
  }
};

// ../typescript/dist/errors.js
var CODES = [
  "OK",
  "CANCELED",
  "UNKNOWN",
  "INVALID_ARGUMENT",
  "DEADLINE_EXCEEDED",
  "NOT_FOUND",
  "ALREADY_EXISTS",
  "PERMISSION_DENIED",
  "RESOURCE_EXHAUSTED",
  "FAILED_PRECONDITION",
  "ABORTED",
  "OUT_OF_RANGE",
  "UNIMPLEMENTED",
  "INTERNAL",
  "UNAVAILABLE",
  "DATA_LOSS",
  "UNAUTHENTICATED"
];
var TablefoldError = class extends Error {
  code;
  reason;
  name = "TablefoldError";
  constructor(code, message, reason, options) {
    super(message, options);
    this.code = code;
    this.reason = reason;
  }
};
function canPass(error) {
  if (!(error instanceof TablefoldError))
    return false;
  if (error.code === "RESOURCE_EXHAUSTED")
    return error.reason !== void 0;
  return error.code === "UNAVAILABLE" || error.code === "DEADLINE_EXCEEDED";
}
function hasReason(error, reason) {
  return error instanceof TablefoldError && error.reason === reason;
}
function unreachable(server, cause) {
  return new TablefoldError("UNAVAILABLE", `Can't reach ${server}.`, void 0, { cause });
}
function fromFrame({ code = 0, message = "", reason }) {
  const name = reason && String(reason).replace("ERROR_REASON_", "");
  return new TablefoldError(CODES[code] ?? "UNKNOWN", message, name);
}
function fromConnect({ code, message = code, details }) {
  const info = details?.find(({ type }) => type === "google.rpc.ErrorInfo");
  const bytes = info && atob(info.value);
  const reason = bytes?.slice(2, 2 + bytes.charCodeAt(1));
  const known2 = CODES.find((each) => each === code.toUpperCase());
  return new TablefoldError(known2 ?? "UNKNOWN", message, reason);
}
function fromStatus(status, server) {
  const message = `${server} answered with HTTP status ${status}.`;
  if ([408, 429, 502, 503, 504].includes(status))
    return new TablefoldError("UNAVAILABLE", message);
  return new TablefoldError(status === 413 ? "RESOURCE_EXHAUSTED" : "UNKNOWN", message);
}

// ../typescript/dist/connect.js
var HEAD_BYTES = 5;
var END_FLAG = 2;
async function unary(attempt) {
  const exchange = new Exchange(attempt);
  try {
    const response = await exchange.post("application/json", JSON.stringify(attempt.request));
    return JSON.parse(await exchange.wait(response.text()));
  } finally {
    exchange.close();
  }
}
async function* stream(attempt) {
  const exchange = new Exchange(attempt);
  try {
    const json = new TextEncoder().encode(JSON.stringify(attempt.request));
    const head = new DataView(new ArrayBuffer(HEAD_BYTES));
    head.setUint32(1, json.length);
    const response = await exchange.post("application/connect+json", new Blob([head, json]));
    const take = taker(response.body.getReader(), exchange);
    for (; ; ) {
      const head2 = new DataView((await take(HEAD_BYTES)).buffer);
      const message = JSON.parse(new TextDecoder().decode(await take(head2.getUint32(1))));
      if (head2.getUint8(0) & END_FLAG) {
        if (message.error)
          throw fromConnect(message.error);
        return;
      }
      yield message;
    }
  } finally {
    exchange.close();
  }
}
function taker(reader, exchange) {
  let unread = new Uint8Array();
  return async (count) => {
    const taken = new Uint8Array(count);
    for (let filled = 0; filled < count; ) {
      if (unread.length === 0) {
        const { value } = await exchange.wait(reader.read());
        if (!value)
          throw new TablefoldError("UNAVAILABLE", "The stream was cut.");
        unread = value;
      }
      const part = unread.subarray(0, count - filled);
      taken.set(part, filled);
      filled += part.length;
      unread = unread.subarray(part.length);
    }
    return taken;
  };
}
var Exchange = class {
  attempt;
  #abort = new AbortController();
  close = () => {
    this.attempt.signal?.removeEventListener("abort", this.close);
    this.#abort.abort();
  };
  constructor(attempt) {
    this.attempt = attempt;
    attempt.signal?.throwIfAborted();
    attempt.signal?.addEventListener("abort", this.close);
  }
  async post(type, body) {
    const { server, method } = this.attempt;
    const headers = new Headers({ ...this.attempt.headers, "content-type": type });
    const request = { method: "POST", headers, body, signal: this.#abort.signal };
    const response = await this.wait(fetch(`${server}/tablefold.api.v1.${method}`, request));
    const answerType = response.headers.get("content-type") ?? "";
    if (response.ok && answerType.startsWith(type))
      return response;
    const text = await this.wait(response.text());
    const failure2 = answerType.startsWith("application/json") && text ? JSON.parse(text) : void 0;
    throw typeof failure2?.code === "string" ? fromConnect(failure2) : fromStatus(response.status, server);
  }
  async wait(network) {
    const { server, signal, silenceSeconds } = this.attempt;
    const watchdog = silenceSeconds && setTimeout(this.close, silenceSeconds * 1e3);
    try {
      return await network;
    } catch (cause) {
      signal?.throwIfAborted();
      throw unreachable(server, cause);
    } finally {
      clearTimeout(watchdog);
    }
  }
};

// ../typescript/dist/gen/methods.js
var METHODS = {
  "LobbyService": {
    "ListGames": "unary",
    "CreateMatch": "unary",
    "ForkMatch": "unary",
    "JoinMatch": "unary",
    "LeaveMatch": "unary",
    "GetMatch": "unary",
    "ListMatches": "unary",
    "ManageMatch": "unary",
    "DeleteMatch": "unary"
  },
  "AdminService": {
    "ListAllMatches": "unary",
    "AbortMatch": "unary",
    "RemovePlayer": "unary",
    "PurgeMatch": "unary",
    "Backup": "server_streaming",
    "RebuildRatings": "unary"
  },
  "PlayService": {
    "Submit": "unary",
    "CheckMove": "unary",
    "Watch": "server_streaming",
    "ListLegalActions": "unary",
    "WatchMatches": "server_streaming",
    "WatchResults": "server_streaming"
  },
  "PlayerService": {
    "SignInAsGuest": "unary",
    "WhoAmI": "unary",
    "ListMyMatches": "unary",
    "WatchMyMatches": "server_streaming",
    "Queue": "server_streaming",
    "LeaveQueue": "unary",
    "Rematch": "unary",
    "ListRatings": "unary"
  },
  "ReplayService": {
    "ListEvents": "unary",
    "GetView": "unary",
    "ListViews": "unary",
    "ExportMatch": "server_streaming"
  }
};

// ../typescript/dist/ids.js
function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// ../typescript/dist/repeating.js
var withId = (part) => ({
  ...part,
  requestId: part?.requestId || randomId()
});
var withHost = (request) => ({
  ...request,
  hostToken: request.hostToken || randomId()
});
var IDENTIFY = {
  CreateMatch: withHost,
  ForkMatch: withHost,
  JoinMatch: (request) => ({
    ...request,
    token: request.token || randomId()
  }),
  ManageMatch: (request) => ({ ...request, order: withId(request.order) }),
  Submit: (request) => ({ ...request, move: withId(request.move) }),
  Queue: withId,
  AbortMatch: withId,
  RemovePlayer: withId
};
var RESUME = {
  Watch: (request, { deliveries = [] }) => {
    const cursors = /* @__PURE__ */ new Map();
    for (const { subscriptionId = 0, update: update2 } of deliveries) {
      if (update2?.cursor)
        cursors.set(subscriptionId, update2.cursor);
    }
    const subscriptions = request.subscriptions?.map((each) => ({
      ...each,
      after: cursors.get(each.id ?? 0) ?? each.after
    }));
    return { ...request, subscriptions };
  },
  WatchMatches: (request, frame) => ({
    ...request,
    feedCursor: frame.feedCursor ?? request.feedCursor
  }),
  WatchResults: (request, frame) => ({
    ...request,
    resultsCursor: frame.resultsCursor ?? request.resultsCursor
  }),
  WatchMyMatches: (request) => request,
  Queue: (request) => request
};

// ../typescript/dist/calls.js
var PLAYER_HEADER = "tablefold-player-token";
function service(site, name) {
  const methods = Object.entries(METHODS[name]).map(([method, kind]) => [
    method[0].toLowerCase() + method.slice(1),
    (request = {}, { signal } = {}) => {
      const call = new Call(site, name, method, request, signal);
      return kind === "unary" ? call.answer() : call.frames();
    }
  ]);
  return Object.fromEntries(methods);
}
var Call = class {
  site;
  service;
  method;
  signal;
  #backoff = new Backoff();
  #request;
  #hasRenewed = false;
  constructor(site, service2, method, request, signal) {
    this.site = site;
    this.service = service2;
    this.method = method;
    this.signal = signal;
    this.#request = IDENTIFY[method]?.(request) ?? request;
  }
  async answer() {
    for (; ; ) {
      const attempt = await this.#attempt(this.service !== "AdminService");
      try {
        return await unary(attempt);
      } catch (error) {
        await this.#recover(error, attempt, this.site.retrySeconds);
      }
    }
  }
  async *frames() {
    const resume = RESUME[this.method];
    let hasBegun = false;
    for (; ; ) {
      const attempt = await this.#attempt(resume !== void 0);
      let frames = 0;
      try {
        for await (const frame of stream(attempt)) {
          hasBegun = true;
          this.#hasRenewed = false;
          if (++frames > 1)
            this.#backoff.reset();
          this.site.clock.note(frame.serverTimeMicros);
          if (resume)
            this.#request = resume(this.#request, frame);
          yield frame;
        }
        return;
      } catch (error) {
        if (hasBegun && !resume)
          throw error;
        await this.#recover(error, attempt, hasBegun ? Infinity : this.site.retrySeconds);
      }
    }
  }
  async #attempt(isWatched) {
    const { site, signal } = this;
    const token = await site.signIn.token();
    return {
      server: site.server,
      method: `${this.service}/${this.method}`,
      request: this.#request,
      headers: token ? { ...site.keys, [PLAYER_HEADER]: token } : site.keys,
      silenceSeconds: isWatched ? site.silenceSeconds : void 0,
      signal
    };
  }
  /** Returns when it is time to try again, or throws. */
  async #recover(error, attempt, retrySeconds) {
    const token = attempt.headers[PLAYER_HEADER] ?? "";
    if (!this.#hasRenewed && await this.site.signIn.renew(error, token)) {
      this.#hasRenewed = true;
      return;
    }
    if (!canPass(error))
      throw error;
    this.site.leave(attempt.server, error);
    if (this.#backoff.seconds >= retrySeconds)
      throw error;
    await this.#backoff.pause(this.signal);
  }
};

// ../typescript/dist/sign-in.js
var SignIn = class {
  #source;
  #kept;
  constructor(source = "") {
    this.#source = source;
  }
  /** Empty if nobody is signed in. */
  token() {
    this.#kept ??= this.#fetch();
    return this.#kept;
  }
  /** Whether `error` was about the token `used`, and there is now another to try. */
  async renew(error, used) {
    if (!hasReason(error, "PLAYER_TOKEN_INVALID"))
      return false;
    const kept = this.token();
    if (await kept === used && kept === this.#kept)
      this.#kept = void 0;
    return await this.token() !== used;
  }
  #fetch() {
    const fetched = tokenFrom(this.#source);
    fetched.catch(() => {
      this.#kept = void 0;
    });
    return fetched;
  }
};
async function tokenFrom(source) {
  const token = typeof source === "string" ? source : await source();
  if (/^[\w.-]*$/.test(token))
    return token;
  const message = "The player's token is not a JWT. Sign in again.";
  throw new TablefoldError("UNAUTHENTICATED", message, "PLAYER_TOKEN_INVALID");
}

// ../typescript/dist/clock.js
var SAMPLES_KEPT = 6;
var ServerClock = class {
  #offsetsMs = [];
  note(serverTimeMicros) {
    if (!serverTimeMicros)
      return;
    const offsetMs = Number(serverTimeMicros) / 1e3 - performance.now();
    this.#offsetsMs = [...this.#offsetsMs, offsetMs].slice(-SAMPLES_KEPT);
  }
  nowMs() {
    if (this.#offsetsMs.length === 0)
      return Date.now();
    return performance.now() + Math.max(...this.#offsetsMs);
  }
};

// ../typescript/dist/site.js
var Site = class {
  keys;
  retrySeconds;
  silenceSeconds;
  clock = new ServerClock();
  signIn = new SignIn();
  #servers;
  constructor(servers, keys, retrySeconds, silenceSeconds) {
    this.keys = keys;
    this.retrySeconds = retrySeconds;
    this.silenceSeconds = silenceSeconds;
    if (servers.length === 0 || !servers.every((each) => /^https?:\/\/[^\s/]\S*$/.test(each))) {
      const given = JSON.stringify(servers);
      const message = `Give one or more addresses like "http://127.0.0.1:8080", not ${given}.`;
      throw new TablefoldError("INVALID_ARGUMENT", message);
    }
    this.#servers = servers.map((each) => new URL(each).href.replace(/\/+$/, ""));
  }
  get server() {
    return this.#servers[0];
  }
  /** Turns to the next server, unless the fault was the caller's or another failure has done so. */
  leave(failed, error) {
    if (failed !== this.server || error.reason === "RATE_LIMITED")
      return;
    this.#servers.push(this.#servers.shift());
  }
};

// ../typescript/dist/socket.js
var PATH = "/tablefold.api.v1.PlayService/Play";
var TOO_BIG = 1009;
var SAFE_BYTES = 900;
function isLarge(part) {
  return new TextEncoder().encode(JSON.stringify(part)).length > SAFE_BYTES;
}
var Socket = class {
  site;
  WebSocket;
  onConnection;
  #channels = /* @__PURE__ */ new Set();
  #subscribed = /* @__PURE__ */ new Map();
  #backoff = new Backoff();
  #lastId = 0;
  /** Aborted to end the loop that keeps a connection open. */
  #running;
  #open;
  #hasWorked = false;
  #hasRenewed = false;
  #isTroubled = false;
  constructor(site, WebSocket, onConnection) {
    this.site = site;
    this.WebSocket = WebSocket;
    this.onConnection = onConnection;
  }
  add(channel) {
    if (!this.WebSocket) {
      const message = 'There is no WebSocket here. Give the client one as the option "WebSocket", such as that of the package "ws", or run Node 20 with --experimental-websocket.';
      throw new TablefoldError("FAILED_PRECONDITION", message);
    }
    this.#channels.add(channel);
    if (this.#open)
      channel.onOpen();
    else if (!this.#running)
      this.restart();
  }
  remove(channel) {
    this.#channels.delete(channel);
    if (this.#channels.size > 0)
      return;
    this.restart();
    this.#report();
  }
  /** Drops the connection, and opens another if any channel needs it. */
  restart() {
    this.#running?.abort();
    this.#running = void 0;
    this.#backoff.reset();
    this.#hasRenewed = false;
    if (this.#channels.size === 0)
      return;
    this.#running = new AbortController();
    const { signal } = this.#running;
    this.#keepOpen(signal).catch((error) => {
      if (!signal.aborted)
        for (const channel of [...this.#channels])
          channel.fail(error);
    });
  }
  /** Gives the subscription's id. None is used twice, so a late delivery can't be mistaken. */
  subscribe(channel, subscription) {
    if (!this.#open)
      return void 0;
    const id = ++this.#lastId;
    this.#subscribed.set(id, channel);
    this.#send({ subscribe: [{ ...subscription, id }] });
    return id;
  }
  unsubscribe(id) {
    if (id && this.#subscribed.delete(id))
      this.#send({ unsubscribe: [id] });
  }
  move(id, move) {
    if (id && this.#subscribed.has(id))
      this.#send({ moves: [{ subscriptionId: id, move }] });
  }
  #send(frame) {
    this.#open?.send(JSON.stringify(frame));
  }
  async #keepOpen(signal) {
    const { site } = this;
    while (!signal.aborted) {
      const token = await site.signIn.token();
      if (signal.aborted)
        return;
      const server = site.server;
      const error = await this.#connect(server, token, signal);
      if (!error)
        return;
      if (!this.#hasRenewed && await site.signIn.renew(error, token)) {
        this.#hasRenewed = true;
      } else if (canPass(error)) {
        site.leave(server, error);
        if (!this.#hasWorked && this.#backoff.seconds >= site.retrySeconds)
          throw error;
        if (signal.aborted)
          return;
        this.#report(error);
        await this.#backoff.pause(signal);
      } else if (!this.#isAnsweredFor(error)) {
        throw error;
      }
    }
  }
  /** One unreadable frame ends the whole stream, but should fail only what sent it. */
  #isAnsweredFor(error) {
    if (hasReason(error, "PLAYER_TOKEN_INVALID"))
      return false;
    return ["moves", "subscriptions"].some((suspects) => [...this.#channels].filter((each) => each.answerFor(suspects)).length);
  }
  /** Runs one connection. Gives what ended it, or nothing if `signal` did. */
  #connect(server, token, signal) {
    const protocols = ["tablefold.json", ...token ? [`tablefold.player.${token}`] : []];
    const socket = new this.WebSocket(server.replace(/^http/, "ws") + PATH, protocols);
    return new Promise((resolve) => {
      let isOver = false;
      let watchdog;
      const end = (error) => {
        if (isOver)
          return;
        isOver = true;
        clearTimeout(watchdog);
        signal.removeEventListener("abort", stop);
        this.#open = void 0;
        this.#subscribed.clear();
        socket.close();
        resolve(error);
      };
      const stop = () => end();
      const expectFrame = () => {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => end(unreachable(server)), this.site.silenceSeconds * 1e3);
      };
      expectFrame();
      signal.addEventListener("abort", stop);
      socket.addEventListener("message", ({ data }) => {
        if (isOver)
          return;
        expectFrame();
        const frame = JSON.parse(String(data));
        if (frame.error)
          end(fromFrame(frame.error));
        else
          this.#receive(socket, frame);
      });
      socket.addEventListener("close", ({ code }) => end(code === TOO_BIG ? tooBig() : unreachable(server)));
      socket.addEventListener("error", () => end(unreachable(server)));
    });
  }
  #receive(socket, { deliveries = [], serverTimeMicros }) {
    this.site.clock.note(serverTimeMicros);
    if (!this.#open) {
      this.#open = socket;
      this.#hasWorked = true;
      this.#hasRenewed = false;
      for (const channel of [...this.#channels])
        channel.onOpen();
      this.#report();
    }
    if (deliveries.length > 0)
      this.#backoff.reset();
    for (const delivery of deliveries) {
      this.#subscribed.get(delivery.subscriptionId ?? 0)?.onDelivery(delivery);
    }
  }
  #report(problem) {
    if (!problem && !this.#isTroubled)
      return;
    this.#isTroubled = problem !== void 0;
    queueMicrotask(() => this.onConnection?.(problem));
  }
};
function tooBig() {
  return new TablefoldError("RESOURCE_EXHAUSTED", "That request is larger than the server takes.");
}

// ../typescript/dist/layouts.js
function applyLayout(before, layout) {
  if (!layout)
    return before;
  const after = new Map(layout.whole ? [] : before);
  for (const element of layout.elements ?? [])
    after.set(element.id, element);
  for (const id of layout.removed ?? [])
    after.delete(id);
  return after;
}

// ../typescript/dist/moves.js
var Moves = class {
  bySocket;
  byCall;
  retrySeconds;
  #pending = /* @__PURE__ */ new Map();
  constructor(bySocket, byCall, retrySeconds) {
    this.bySocket = bySocket;
    this.byCall = byCall;
    this.retrySeconds = retrySeconds;
  }
  get areAnswered() {
    return this.#pending.size === 0;
  }
  make(kind) {
    const move = { ...kind, requestId: randomId() };
    return new Promise((resolve, reject) => {
      const pending = { move, resolve, reject, backoff: new Backoff() };
      this.#pending.set(move.requestId, pending);
      if (isLarge(move))
        this.#submit(pending);
      else
        this.bySocket(move);
    }).finally(() => this.#forget(move.requestId));
  }
  sendAgain() {
    for (const { move, retry } of this.#onSocket()) {
      clearTimeout(retry);
      this.bySocket(move);
    }
  }
  /** Takes them all off the socket. Says whether there were any. */
  submitInstead() {
    const moved = this.#onSocket();
    for (const pending of moved)
      this.#submit(pending);
    return moved.length > 0;
  }
  onResult(result) {
    const pending = this.#pending.get(result.requestId ?? "");
    if (!pending)
      return;
    const error = result.error && fromFrame(result.error);
    if (canPass(error) && pending.backoff.seconds < this.retrySeconds) {
      clearTimeout(pending.retry);
      pending.retry = setTimeout(() => this.bySocket(pending.move), pending.backoff.nextMs());
    } else if (error) {
      pending.reject(error);
    } else {
      pending.resolve(result);
    }
  }
  fail(error) {
    for (const { reject } of this.#pending.values())
      reject(error);
  }
  #onSocket() {
    return [...this.#pending.values()].filter(({ isByCall }) => !isByCall);
  }
  #submit(pending) {
    clearTimeout(pending.retry);
    pending.isByCall = true;
    this.byCall(pending.move).then(pending.resolve, pending.reject);
  }
  #forget(requestId) {
    clearTimeout(this.#pending.get(requestId)?.retry);
    this.#pending.delete(requestId);
  }
};

// ../typescript/dist/subscription.js
var Subscription = class {
  socket;
  play;
  asked;
  listener;
  signal;
  #backoff = new Backoff();
  #moves;
  #after;
  #id;
  #retry;
  #isCaughtUp = false;
  /** The server is known to be able to read it. */
  #isReadable = false;
  #isOnTrial = false;
  /** Why it takes no more moves. */
  #over;
  constructor(socket, play, asked, listener, signal) {
    this.socket = socket;
    this.play = play;
    this.asked = asked;
    this.listener = listener;
    this.signal = signal;
    const { matchId, token } = asked;
    this.#after = asked.after;
    this.#moves = new Moves((move) => socket.move(this.#id, move), async (move) => (await play.submit({ matchId, token, move }, { signal })).result, socket.site.retrySeconds);
    socket.add(this);
  }
  async move(kind) {
    if (this.#over)
      throw this.#over;
    try {
      return await this.#moves.make(kind);
    } finally {
      this.#leaveIfDone();
    }
  }
  /** Moves that have no verdict fail with `why`. */
  close(why) {
    this.#over ??= why;
    this.#moves.fail(why);
    this.#leave();
  }
  onOpen() {
    this.#unsubscribe();
    this.#isCaughtUp = false;
    if (!this.#isReadable && isLarge(this.asked))
      this.#tryByCall();
    if (this.#isOnTrial)
      return;
    this.#id = this.socket.subscribe(this, { ...this.asked, after: this.#after });
    this.#moves.sendAgain();
  }
  onDelivery({ update: update2, caughtUp, presence, result, error, ended }) {
    this.#isReadable = true;
    if (update2) {
      this.#backoff.reset();
      this.#after = update2.cursor;
      this.#isCaughtUp ||= caughtUp === true;
      this.listener.onUpdate(update2, this.#isCaughtUp);
    }
    if (presence)
      this.listener.onPresence(presence.seats ?? []);
    if (result)
      this.#moves.onResult(result);
    if (error)
      this.#recover(fromFrame(error));
    if (ended) {
      this.#over ??= new TablefoldError("FAILED_PRECONDITION", "The match is over.", "MATCH_CLOSED");
      this.listener.onEnd();
      this.#leaveIfDone();
    }
  }
  answerFor(suspects) {
    if (suspects === "moves")
      return this.#moves.submitInstead();
    return !this.#isReadable && this.#tryByCall();
  }
  fail(error) {
    this.listener.onEnd(error);
    this.close(error);
  }
  /** Keeps it off the socket until `Watch` has taken it, since a failure there harms no other. */
  #tryByCall() {
    if (this.#isOnTrial)
      return false;
    this.#isOnTrial = true;
    const frames = this.play.watch({ subscriptions: [this.asked] }, { signal: this.signal });
    const pass = () => {
      this.#isReadable = true;
      this.#isOnTrial = false;
      if (!this.#over)
        this.onOpen();
    };
    frames.next().then(() => frames.return(void 0)).then(pass, (error) => hasReason(error, "UNKNOWN_CURSOR") ? pass() : this.fail(error));
    return true;
  }
  #recover(error) {
    this.#unsubscribe();
    if (error.reason === "UNKNOWN_CURSOR" && this.#after?.seq) {
      this.#after = this.asked.after && {};
      this.listener.onRestart();
      this.onOpen();
    } else if (canPass(error)) {
      this.#retry = setTimeout(() => this.onOpen(), this.#backoff.nextMs());
    } else {
      this.fail(error);
    }
  }
  /** A move that crosses the match's close still gets its verdict. */
  #leaveIfDone() {
    if (this.#over && this.#moves.areAnswered)
      this.#leave();
  }
  #leave() {
    this.#unsubscribe();
    this.socket.remove(this);
  }
  #unsubscribe() {
    clearTimeout(this.#retry);
    this.socket.unsubscribe(this.#id);
    this.#id = void 0;
  }
};

// ../typescript/dist/table.js
var ACTIONS_IN_A_PAGE = 2e3;
var Table = class {
  #play;
  #subscription;
  #closing = new AbortController();
  #update = {};
  #receivedMs = 0;
  #match = {};
  #layout = /* @__PURE__ */ new Map();
  #presentSeats;
  #events = [];
  #hasRestarted = false;
  #actionsOnTheirWay = 0;
  /** The event of the last accepted action. Its verdict can come before it does. */
  #actedSeq = 0;
  #isCurrent = false;
  #hasChanged = false;
  #isRead = false;
  #end;
  #wake = () => {
  };
  /** Use `Client.follow`. */
  constructor(socket, play, options) {
    const asked = {
      layout: "LAYOUT_MODE_CHANGES",
      withLegalActions: true,
      ...options
    };
    this.#play = play;
    this.#subscription = new Subscription(socket, play, asked, this.#listener(), this.#closing.signal);
  }
  /** Makes an action, with a number for each of its `ranges`. One left out is the lowest. */
  async act(offer, numbers = []) {
    const move = { seen: offer.seen, action: withNumbers(offer, numbers) };
    if (offer.contested) {
      move.reactionMicros = String(Math.round((performance.now() - offer.receivedMs) * 1e3));
    }
    this.#actionsOnTheirWay++;
    this.#changed();
    try {
      const result = await this.#subscription.move(move);
      this.#actedSeq = Math.max(this.#actedSeq, result.accepted?.seq ?? 0);
      return result;
    } finally {
      this.#actionsOnTheirWay--;
      this.#changed();
    }
  }
  talk(text) {
    return this.#subscription.move({ talk: { text } });
  }
  resign() {
    return this.#subscription.move({ resign: {} });
  }
  /** Takes the seat back from the bot that stands in for its player. */
  comeBack() {
    return this.#subscription.move({ comeBack: {} });
  }
  /** Stops following the match, as leaving the loop does. The seat stays yours. */
  close() {
    const why = new TablefoldError("CANCELED", "The table was closed.");
    this.#closing.abort(why);
    this.#subscription.close(why);
    this.#wake();
  }
  async *[Symbol.asyncIterator]() {
    if (this.#isRead)
      throw new TablefoldError("FAILED_PRECONDITION", "A table has one loop only.");
    this.#isRead = true;
    const { signal } = this.#closing;
    let isMatchClosed = false;
    try {
      while (!signal.aborted) {
        if (this.#hasChanged && this.#isCurrent) {
          const snapshot = await this.#snapshot();
          if (!signal.aborted)
            yield snapshot;
        } else if (this.#end) {
          if (this.#end.failure)
            throw this.#end.failure;
          isMatchClosed = true;
          return;
        } else {
          await new Promise((resolve) => {
            this.#wake = resolve;
          });
        }
      }
    } finally {
      if (!isMatchClosed)
        this.close();
    }
  }
  #listener() {
    return {
      onUpdate: (update2, isCurrent) => {
        if (update2.cursor?.mark !== this.#update.cursor?.mark)
          this.#receivedMs = performance.now();
        if (update2.event)
          this.#events.push(update2.event);
        this.#update = update2;
        this.#isCurrent = isCurrent;
        this.#match = update2.match ?? this.#match;
        this.#layout = applyLayout(this.#layout, update2.layout);
        this.#changed();
      },
      onPresence: (seats) => {
        this.#presentSeats = seats;
        this.#changed();
      },
      onRestart: () => {
        this.#hasRestarted = true;
        this.#isCurrent = false;
        this.#events = [];
        this.#layout = /* @__PURE__ */ new Map();
        this.#actedSeq = 0;
      },
      onEnd: (failure2) => {
        this.#end ??= { failure: failure2 };
        this.#wake();
      }
    };
  }
  #changed() {
    this.#hasChanged = true;
    this.#wake();
  }
  async #snapshot() {
    const { cursor = {}, seat = 0, prompts = [], banks = [], view, legalActions } = this.#update;
    const receivedMs = this.#receivedMs;
    const snapshot = {
      events: this.#events.splice(0),
      restarted: this.#hasRestarted,
      match: this.#match,
      layout: this.#layout,
      presentSeats: this.#presentSeats,
      cursor,
      seat,
      prompts,
      banks,
      view
    };
    this.#hasChanged = this.#hasRestarted = false;
    const mayAct = !this.#end && !this.#actionsOnTheirWay && (cursor.seq ?? 0) >= this.#actedSeq;
    const actions = mayAct ? await this.#allPages(legalActions) : [];
    return { ...snapshot, actions: actions.map((each) => ({ ...each, seen: cursor, receivedMs })) };
  }
  async #allPages(first = {}) {
    const { matchId, token, layout } = this.#subscription.asked;
    const withPicks = layout !== void 0 && layout !== "LAYOUT_MODE_UNSPECIFIED";
    const { signal } = this.#closing;
    let { actions = [], nextPageToken: pageToken } = first;
    try {
      while (pageToken) {
        const request = { matchId, token, pageToken, withPicks, pageSize: ACTIONS_IN_A_PAGE };
        const { legalActions } = await this.#play.listLegalActions(request, { signal });
        actions = actions.concat(legalActions?.actions ?? []);
        pageToken = legalActions?.nextPageToken;
      }
    } catch (error) {
      if (signal.aborted || hasReason(error, "CURSOR_EXPIRED"))
        return [];
      if (!canPass(error))
        throw error;
      this.#hasChanged = true;
      return [];
    }
    return actions;
  }
};
function withNumbers(offer, numbers) {
  const action = { ...offer.action };
  for (const [index, { field = "" }] of (offer.ranges ?? []).entries()) {
    const jsonName = field.replace(/_+(.?)/g, (_, letter) => letter.toUpperCase());
    action[jsonName] = numbers[index] ?? action[jsonName];
  }
  return action;
}

// ../typescript/dist/client.js
var Client = class {
  lobby;
  play;
  players;
  replay;
  admin;
  #site;
  #socket;
  /** Takes the address of a web port, or those of several servers that share a Redis. */
  constructor(servers, options = {}) {
    const { apiKey, adminKey, retrySeconds = 30, silenceSeconds = 25, onConnection } = options;
    const keys = {
      ...apiKey && { authorization: `Bearer ${apiKey}` },
      ...adminKey && { "tablefold-admin-key": adminKey }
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
  follow(options) {
    return new Table(this.#socket, this.play, options);
  }
  /**
   * Signs in with a JWT, or with nothing signs out. A function is asked for one when it is first
   * needed, and again whenever the server turns the last one down.
   */
  signIn(token) {
    this.#site.signIn = new SignIn(token);
    this.#socket.restart();
  }
  /** Signs in as the guest whose `playerToken` you saved, or if that is no good as a new one. */
  async signInAsGuest(saved) {
    this.signIn(saved ?? "");
    try {
      const guest = await this.players.signInAsGuest();
      this.signIn(guest.playerToken);
      return guest;
    } catch (error) {
      if (saved && hasReason(error, "PLAYER_TOKEN_INVALID"))
        return this.signInAsGuest();
      throw error;
    }
  }
  /** The time left before a prompt's or a bank's deadline, by the server's clock. At least zero. */
  secondsUntil(deadlineMicros) {
    return Math.max(0, Number(deadlineMicros) / 1e3 - this.#site.clock.nowMs()) / 1e3;
  }
};

// ../typescript/dist/picker.js
var Picker = class {
  #layout = /* @__PURE__ */ new Map();
  #actions = [];
  #picked = [];
  #fitting = [];
  /** Takes a new snapshot, and keeps as many of the picks so far as still lead somewhere. */
  offer({ layout, actions }) {
    const before = this.action && JSON.stringify(this.action.action);
    this.#layout = layout;
    this.#actions = actions;
    this.#narrow(this.#picked);
    while (this.#picked.length > 0 && this.#fitting.length === 0)
      this.back();
    if (this.action && JSON.stringify(this.action.action) !== before)
      this.clear();
  }
  /** What has been selected so far, in order. */
  get picked() {
    return this.#picked;
  }
  /** The ids of the elements that may be selected next. */
  get elements() {
    const named = /* @__PURE__ */ new Map();
    for (const [id, { pickAs }] of this.#layout) {
      named.set(pickAs || id, [...named.get(pickAs || id) ?? [], id]);
    }
    const ids = this.#fitting.flatMap(({ wanted, spent }) => wanted.flatMap(({ element = "" }) => named.get(element) ?? []).filter((id) => !spent.includes(id)));
    return new Set(ids);
  }
  /** The texts of the buttons that may be selected next. */
  get choices() {
    const texts = this.#fitting.flatMap(({ wanted }) => wanted.flatMap(({ choice }) => choice ?? []));
    return [...new Set(texts)];
  }
  /** The action that the picks mean, once they are complete. Ask for any `ranges`, and make it. */
  get action() {
    if (this.#picked.length === 0)
      return void 0;
    return this.#fitting.find(({ wanted }) => wanted.length === 0)?.action;
  }
  /** Selects an element or a button. If that is not on offer, it changes nothing and gives false. */
  pick(selected) {
    this.#narrow([...this.#picked, selected]);
    if (this.#fitting.length > 0)
      return true;
    this.back();
    return false;
  }
  /** Takes back the last pick. */
  back() {
    this.#narrow(this.#picked.slice(0, -1));
  }
  clear() {
    this.#narrow([]);
  }
  #narrow(picked) {
    this.#picked = picked;
    this.#fitting = this.#actions.flatMap((action) => {
      const progress = this.#progress(action);
      return progress ? { action, ...progress } : [];
    });
  }
  /** Nothing, if the picks so far can't mean this action. */
  #progress(action) {
    const sets = setsOf(action.picks ?? []);
    let progress = { wanted: sets.shift() ?? [], spent: [] };
    for (const { element: id, choice } of this.#picked) {
      const element = id === void 0 ? void 0 : this.#layout.get(id);
      if (id !== void 0 && (!element || progress.spent.includes(id)))
        return void 0;
      const name = element?.pickAs || id;
      const index = progress.wanted.findIndex((each) => each.element === name && each.choice === choice);
      if (index < 0)
        return void 0;
      progress.wanted.splice(index, 1);
      if (id !== void 0)
        progress.spent.push(id);
      if (progress.wanted.length === 0)
        progress = { wanted: sets.shift() ?? [], spent: [] };
    }
    return progress;
  }
};
function setsOf(picks) {
  const sets = [];
  for (const pick of picks) {
    const last2 = sets.at(-1);
    if (pick.anyOrder && last2?.[0]?.anyOrder)
      last2.push(pick);
    else
      sets.push([pick]);
  }
  return sets;
}

// src/site/server.ts
var connection = Object.assign(new EventTarget(), { isLost: false });
var client = new Client(new URL(".", location.href).href, {
  onConnection: (problem) => {
    connection.isLost = problem !== void 0;
    connection.dispatchEvent(new Event("change"));
  }
});
var known = /* @__PURE__ */ new Map();
async function games() {
  if (known.size > 0) return known;
  const pages = await allPages((pageToken) => client.lobby.listGames({ pageToken }));
  for (const game of pages.flatMap((page) => page.games ?? [])) known.set(game.game, game);
  return known;
}
async function gameCalled(id = "") {
  const game = (await games()).get(id);
  if (!game) throw new TablefoldError("NOT_FOUND", "No such game.", "UNKNOWN_GAME");
  return game;
}
async function allPages(fetch2) {
  const pages = [];
  do
    pages.push(await fetch2(pages.at(-1)?.nextPageToken));
  while (pages.at(-1).nextPageToken);
  return pages;
}
function isReason(error, ...reasons) {
  return error instanceof TablefoldError && reasons.includes(error.reason);
}
function unless(reasons, call) {
  return call.catch((error) => {
    if (isReason(error, ...reasons)) return void 0;
    throw error;
  });
}
function randomBytes(count) {
  return btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(count))));
}

// src/site/visitor.ts
var LOGIN = "tablefold.login";
var GUEST = "tablefold.guest";
var NAME = "tablefold.name";
var signedIn;
var earlier = Promise.resolve();
function visitor() {
  signedIn ??= earlier.then(signIn).catch((error) => {
    signedIn = void 0;
    throw error;
  });
  earlier = signedIn.catch(() => {
  });
  return signedIn;
}
function useLogin(token) {
  localStorage.setItem(LOGIN, token);
  signedIn = void 0;
}
function savedName() {
  return localStorage.getItem(NAME) ?? "";
}
function saveName(name) {
  localStorage.setItem(NAME, name);
}
async function signIn() {
  const login = localStorage.getItem(LOGIN);
  if (login) {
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
  localStorage.setItem(GUEST, guest.playerToken);
  return { playerId: guest.playerId, identity: "IDENTITY_GUEST", hasLapsed };
}

// src/ui/dom.ts
var SVG_TAGS = /* @__PURE__ */ new Set(["svg", "line"]);
var drawn = /* @__PURE__ */ new WeakMap();
function h(name, props = {}, ...children) {
  const [tag = "div", ...classes] = name.split(".");
  const className = [...classes, props.class].filter(Boolean).join(" ") || void 0;
  return { tag, props: { ...props, class: className }, children: flat(children) };
}
function unspoken(...children) {
  return flat(children).map(
    (each) => typeof each === "string" ? each : { ...each, props: { ...each.props, "aria-hidden": "true" } }
  );
}
function patch(parent, ...children) {
  const trees = flat(children);
  const unused = /* @__PURE__ */ new Map();
  for (const node of parent.childNodes) {
    const name = identity(drawn.get(node) ?? "");
    unused.set(name, unused.get(name) ?? []).get(name).push(node);
  }
  const nodes = trees.map((tree) => unused.get(identity(tree))?.shift() ?? create(tree));
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [index, node] of nodes.entries()) {
    update(node, trees[index]);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
function flat(children) {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return flat(child);
    return typeof child === "number" ? String(child) : child || [];
  });
}
function identity(tree) {
  return typeof tree === "string" ? "" : `${tree.tag} ${tree.props.key ?? tree.props.class}`;
}
function create(tree) {
  if (typeof tree === "string") return new Text();
  if (SVG_TAGS.has(tree.tag))
    return document.createElementNS("http://www.w3.org/2000/svg", tree.tag);
  return document.createElement(tree.tag);
}
function update(node, tree) {
  if (typeof tree === "string") {
    if (node.nodeValue !== tree) node.nodeValue = tree;
    return;
  }
  const element = node;
  const before = drawn.get(node)?.props ?? {};
  drawn.set(node, tree);
  patch(element, tree.children);
  for (const name of Object.keys({ ...before, ...tree.props })) {
    if (name !== "key" && before[name] !== tree.props[name]) set(element, name, tree.props[name]);
  }
}
function set(element, name, value) {
  if (name === "vars") {
    for (const [each, figure] of Object.entries(value ?? {})) {
      element.style.setProperty(`--${each}`, String(figure));
    }
  } else if (name.startsWith("on")) {
    const handler = value;
    Reflect.set(element, name, (event) => void handler?.(event));
  } else if (name === "value" || name === "checked") {
    Reflect.set(element, name, value ?? null);
  } else if (value === void 0 || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : String(value));
  }
}

// src/words/problems.ts
var BUSY = "The site is too busy just now. Try again in a moment.";
var AWAY = "The site can't be reached just now. Try again in a moment.";
var BROKEN = "Something went wrong on the site. Try again later.";
var NO_MATCH = "There is no such match. It may have been deleted, or the link may be cut short.";
var TEXTS = {
  UNKNOWN_GAME: "This site doesn't have that game.",
  UNKNOWN_MATCH: NO_MATCH,
  TOKEN_MISSING: "This match is not open to spectators.",
  TOKEN_INVALID: "You no longer have a seat in this match.",
  API_KEY_INVALID: "You can't do that here without signing in or being invited by the site.",
  SIGN_IN_REQUIRED: "Sign in on this site first, and then come back.",
  PLAYER_TOKEN_INVALID: "Your sign-in has run out. Sign in on this site again.",
  INVITATION_INVALID: "This table is by invitation. Ask its host for your own link.",
  MATCH_FULL: "Every seat at this table is taken.",
  MATCH_CLOSED: "This match is over.",
  MATCH_NOT_CLOSED: "That has to wait until the match is over.",
  RATE_LIMITED: "That was too much at once. Wait a little, and try again.",
  SERVER_FULL: BUSY,
  STORE_FULL: BUSY,
  NO_DATABASE: "This site doesn't keep that.",
  LOG_DAMAGED: "This match's record is damaged, and can't be shown.",
  NEWER_FORMAT: BROKEN,
  GAME_FAULT: "The game couldn't make that move. Nothing has changed: try another.",
  INTERNAL: BROKEN
};
function problemText(error) {
  if (error instanceof DOMException && error.name === "SecurityError") {
    return "This page keeps your seats in the browser. Allow it to store data, and try again.";
  }
  if (!(error instanceof TablefoldError)) {
    if (!(error instanceof DOMException && error.name === "AbortError")) console.error(error);
    return "Something went wrong in this page. Reload it: your seats are kept.";
  }
  if (error.code === "UNAVAILABLE" || error.code === "DEADLINE_EXCEEDED") return AWAY;
  return TEXTS[error.reason] ?? error.message;
}

// src/ui/screen.ts
var NOTICE_MS = 6e3;
var SLOW_MS = 2e3;
var SLOW = "The site is not answering. Still trying…";
var root = document.getElementById("screen");
var Screen = class {
  #leaving = new AbortController();
  #failure = "";
  #notice = "";
  #noticeTimer = 0;
  #underWay = /* @__PURE__ */ new Set();
  #isDrawDue = false;
  get signal() {
    return this.#leaving.signal;
  }
  open() {
    root.replaceChildren();
    scrollTo(0, 0);
    this.redraw();
    this.run().catch((error) => {
      this.#failure = problemText(error);
      this.redraw();
    });
  }
  leave() {
    this.#leaving.abort();
  }
  /** For work that ends at another address. A visitor who has left meanwhile stays where they are. */
  go(hash) {
    if (!this.signal.aborted) location.hash = hash;
  }
  /** Changes that come together are drawn once. */
  redraw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    queueMicrotask(() => {
      this.#isDrawDue = false;
      if (!this.signal.aborted) this.draw();
    });
  }
  draw() {
    document.title = [this.title(), "Tablefold"].filter(Boolean).join(" · ");
    patch(
      root,
      this.#failure ? failure(this.#failure) : this.render(),
      h("div.notice", { role: "status" }, this.#notice && h("p", {}, this.#notice))
    );
  }
  notify(text) {
    this.#notice = text;
    clearTimeout(this.#noticeTimer);
    if (text) this.#noticeTimer = setTimeout(() => this.notify(""), NOTICE_MS);
    this.redraw();
  }
  /**
   * Does what a button asks, and says why if it fails. Meanwhile a press for the same `task` is
   * ignored. Others are not, since the socket can show what a call did before its answer comes.
   */
  async attempt(task, work) {
    if (this.#underWay.has(task)) return;
    this.#underWay.add(task);
    const reminder = setInterval(
      () => document.querySelector("dialog") || this.notify(SLOW),
      SLOW_MS
    );
    try {
      await work();
    } catch (error) {
      this.notify(problemText(error));
    } finally {
      clearInterval(reminder);
      if (this.#notice === SLOW) this.notify("");
      this.#underWay.delete(task);
      this.redraw();
    }
  }
  /** Runs `look` now, and again after each pause while the tab is in view, until it gives true. */
  async poll(seconds, look) {
    for (let isFirst = true; !this.signal.aborted; isFirst = false) {
      if (isFirst || !document.hidden) {
        const isDone = await look();
        this.redraw();
        if (isDone) return;
      }
      await new Promise((resolve) => setTimeout(resolve, seconds * 1e3));
    }
  }
};
function failure(text) {
  return h(
    "main.page.narrow",
    {},
    h("h1", {}, "Sorry"),
    h("p", { role: "alert" }, text),
    h(
      "p.buttons",
      {},
      h("a.button.primary", { href: "#/" }, "All games"),
      h("button", { onclick: () => location.reload() }, "Try again")
    )
  );
}

// src/words/phrases.ts
var LIST = new Intl.ListFormat("en-GB");
var RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
var DATE = new Intl.DateTimeFormat(void 0, { dateStyle: "medium", timeStyle: "short" });
function listed(items) {
  return LIST.format(items);
}
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
function nameOf(match, seat) {
  return isolated(match.players?.find((player) => player.seat === seat)?.name ?? "The table");
}
function isolated(name) {
  return RIGHT_TO_LEFT.test(name) ? `⁨${name}⁩` : name;
}
function withNamesIsolated(text, { players = [] }) {
  const names = players.map(({ name }) => name).filter((name) => RIGHT_TO_LEFT.test(name));
  return names.toSorted((one, other) => other.length - one.length).reduce((sentence, name) => sentence.replaceAll(name, isolated), text);
}
function dateText(micros = "0") {
  return DATE.format(Number(micros) / 1e3);
}
function clockText(seconds) {
  const whole = Math.ceil(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  if (hours >= 48) return counted(Math.floor(hours / 24), "day");
  if (hours > 0) return `${hours} h ${minutes} min`;
  return `${minutes}:${String(whole % 60).padStart(2, "0")}`;
}
function marginText(micros = "0") {
  const ms = Number(micros) / 1e3;
  if (ms < 1) return "less than a millisecond";
  return ms < 999.5 ? `${Math.round(ms)} ms` : `${(ms / 1e3).toFixed(1)} seconds`;
}
function playersText({ minPlayers, maxPlayers }) {
  return `${minPlayers === maxPlayers ? "" : `${minPlayers}–`}${counted(maxPlayers, "player")}`;
}
function winnersText(match, ownSeat = 0) {
  const first = match.outcome?.standings?.filter(({ rank }) => rank === 1) ?? [];
  const names = first.map(({ seat }) => seat === ownSeat ? "You" : nameOf(match, seat));
  if (first.length === 0) return "No result";
  if (first.length > 1) return `${listed(names)} share first place`;
  return first[0].seat === ownSeat ? "You win" : `${names[0]} wins`;
}

// src/words/rules.ts
function rulesOf(game) {
  const paragraphs = game.rules?.split("\n\n").map((paragraph) => h("p.rule", {}, paragraph));
  return [paragraphs, creditOf(game)];
}
function creditOf({ credit }) {
  return credit && h("p.faint", {}, `Design: ${credit}`);
}

// src/lobby/levels.ts
var LEVELS = {
  // Not "sensible": in a game with no bot of its own, it plays at random.
  BOT_LEVEL_SENSIBLE: "Default bot",
  BOT_LEVEL_SEARCH: "Search bot, which thinks ahead",
  BOT_LEVEL_RANDOM: "Random bot"
};
function levelOptions() {
  return Object.entries(LEVELS).map(([value, text]) => h("option", { value }, text));
}

// src/lobby/options.ts
var CLOCKS = {
  "No clock": {},
  "30 seconds a move": { turnSeconds: 30, outOfTime: "OUT_OF_TIME_STAND_IN" },
  "2 minutes a move": { turnSeconds: 120, outOfTime: "OUT_OF_TIME_STAND_IN" },
  "A day a move": { turnSeconds: 86400, outOfTime: "OUT_OF_TIME_FORFEIT" },
  "10 minutes each, and 5 seconds a turn": {
    bankSeconds: 600,
    incrementSeconds: 5,
    outOfTime: "OUT_OF_TIME_FORFEIT"
  }
};
var AUDIENCES = {
  "Anyone with the link": {},
  "Everyone: list it on this site": { unlisted: false },
  Nobody: { spectators: "SPECTATORS_NOBODY" }
};
var PACES = {
  "Like a person": {},
  Slowly: { reactionSeconds: 2 },
  "At once": { reactionSeconds: 0 }
};
function optionFields(game) {
  const { minPlayers = 1, maxPlayers = 1 } = game;
  const counts = Array.from(
    { length: maxPlayers - minPlayers + 1 },
    (_, n) => String(minPlayers + n)
  );
  const own = settable(game).map(optionField);
  return [
    h("label", {}, "Players", select({ name: "players" }, counts)),
    h("label", {}, "Clock", select({ name: "clock" }, Object.keys(CLOCKS))),
    h("label", {}, "Who can watch", select({ name: "audience" }, Object.keys(AUDIENCES))),
    h("label", {}, "Bots", h("select", { name: "level" }, levelOptions())),
    h("label", {}, "Bots move", select({ name: "pace" }, Object.keys(PACES))),
    own.length > 0 && h("details", {}, h("summary", {}, "The game's options"), own)
  ];
}
function planFrom(game, form) {
  const typed = new FormData(form);
  const field = (name) => String(typed.get(name) ?? "");
  const config = { "@type": `type.googleapis.com/${game.configType}` };
  for (const option of settable(game)) {
    const value = field(`option ${option.name}`);
    if (isSwitch(option)) config[option.name] = value !== "";
    else if (value) config[option.name] = option.choices ? value : Number(value);
  }
  const chosen = { ...CLOCKS[field("clock")], ...AUDIENCES[field("audience")] };
  const settings = { players: Number(field("players")), ...chosen };
  const bot = { ...PACES[field("pace")], level: field("level") };
  return { config, settings, bot };
}
function settable({ options = [] }) {
  return options.filter(
    (each) => isSwitch(each) || each.choices || (each.min ?? each.max) !== void 0
  );
}
function isSwitch({ defaultValue }) {
  return defaultValue === "on" || defaultValue === "off";
}
function optionField(option) {
  const { name: id = "", description, defaultValue, choices, min, max } = option;
  const name = `option ${id}`;
  let input = h("input", {
    name,
    type: "number",
    min,
    max,
    step: "any",
    placeholder: defaultValue && String(Number(defaultValue))
  });
  if (isSwitch(option))
    input = h("input", { name, type: "checkbox", checked: defaultValue === "on" });
  if (choices) {
    input = select(
      { name, value: defaultValue },
      choices,
      (each) => inWords(each.toLowerCase().replace(`${id}_`, ""))
    );
  }
  return h("label", {}, inWords(id), input, h("span.faint", {}, description));
}
function inWords(name) {
  return capitalized(name.replaceAll("_", " "));
}
function select(props, values, textOf = (value) => value) {
  return h(
    "select",
    props,
    values.map((value) => h("option", { value }, textOf(value)))
  );
}

// src/lobby/pages.ts
var WITHHELD = ["API_KEY_INVALID", "SIGN_IN_REQUIRED", "NO_DATABASE"];
var Pages = class {
  constructor(screen2, fetch2) {
    this.screen = screen2;
    this.fetch = fetch2;
  }
  screen;
  fetch;
  /** Nothing until it has been fetched, or if it is withheld. */
  items;
  #wanted = 1;
  #hasMore = false;
  /** Fetches afresh as many pages as have been asked for. True if the list is withheld. */
  async refresh() {
    const items = [];
    let pageToken;
    for (let count = 0; count < this.#wanted && (count === 0 || pageToken); count++) {
      const page = await unless(WITHHELD, this.fetch(pageToken));
      if (!page) return true;
      items.push(...page[0] ?? []);
      pageToken = page[1];
    }
    [this.items, this.#hasMore] = [items, Boolean(pageToken)];
    return false;
  }
  moreButton() {
    const more = () => {
      this.#wanted++;
      return this.refresh();
    };
    return this.#hasMore && h("button.small", { onclick: () => this.screen.attempt("more", more) }, "Show more");
  }
};

// src/lobby/parts.ts
function topBar(...more) {
  return h(
    "header.top.wide",
    {},
    h("a.brand", { href: "#/" }, h("img", { src: "icon.svg", alt: "" }), "Tablefold"),
    more
  );
}
function nameField({ name }) {
  if (name) return h("p.name", {}, "Signed in as ", h("b", {}, name));
  const oninput = (event) => saveName(event.target.value);
  const field = {
    value: savedName(),
    oninput,
    placeholder: "Guest",
    maxlength: 32,
    autocomplete: "nickname"
  };
  return h("label.name", {}, "Your name", h("input", field));
}
function lapsedNote({ hasLapsed }) {
  return hasLapsed && h("div.alerts", {}, h("p", {}, "Your sign-in has run out. Sign in on this site again."));
}

// src/site/keys.ts
var PREFIX = "tablefold.match.";
function keysOf(matchId) {
  return JSON.parse(localStorage.getItem(PREFIX + matchId) ?? "{}");
}
function saveKeys(matchId, keys) {
  localStorage.setItem(PREFIX + matchId, JSON.stringify({ ...keysOf(matchId), ...keys }));
}
function newToken() {
  return randomBytes(24);
}

// src/lobby/starting.ts
var AMONG_PEOPLE = {
  arbitration: "ARBITRATION_REACTION",
  lastWordSeconds: 30
};
async function startMatch(game, opponents, screen2, plan = {}) {
  const withFriends = opponents === "friends";
  const players = plan.settings?.players || (withFriends ? game.maxPlayers : game.minPlayers);
  const amongPeople = { ...AMONG_PEOPLE, hostStarts: true };
  const bots = { bots: players - 1, friends: 0, "only bots": players }[opponents];
  const host = newToken();
  const { match } = await client.lobby.createMatch(
    {
      game: game.game,
      config: plan.config,
      settings: { unlisted: true, ...withFriends && amongPeople, ...plan.settings, players },
      bots: Array.from({ length: bots }, () => plan.bot ?? {}),
      hostToken: host
    },
    { signal: screen2.signal }
  );
  const matchId = match.matchId;
  saveKeys(matchId, { host });
  if (bots < players) await takeSeat(matchId);
  screen2.go(href("match", matchId));
}
async function takeSeat(matchId, invitationCode = "", seat = 0) {
  const { seat: saved } = keysOf(matchId);
  if (saved && await unless(["TOKEN_INVALID"], client.lobby.getMatch({ matchId, token: saved })))
    return;
  const token = newToken();
  saveKeys(matchId, { seat: token });
  const [name, entropy] = [playerName(), randomBytes(32)];
  await client.lobby.joinMatch({ matchId, token, name, seat, invitationCode, entropy });
}
function playerName() {
  return savedName().trim() || "Guest";
}

// src/lobby/game.ts
var GameScreen = class extends Screen {
  constructor(route) {
    super();
    this.route = route;
  }
  route;
  #visitor = {};
  #game;
  #ratings = new Pages(this, async (pageToken) => {
    const page = await client.players.listRatings({ game: this.route.id, pageSize: 20, pageToken });
    return [page.ratings, page.nextPageToken];
  });
  title() {
    return this.#game?.title ?? "";
  }
  async run() {
    [this.#visitor, this.#game] = await Promise.all([visitor(), gameCalled(this.route.id)]);
    this.redraw();
    await this.#ratings.refresh().catch(() => {
    });
    this.redraw();
  }
  render() {
    const game = this.#game;
    if (!game) return topBar();
    return [
      topBar(nameField(this.#visitor)),
      lapsedNote(this.#visitor),
      h(
        "main.page.home",
        {},
        h(
          "div",
          {},
          h("h1", {}, game.title),
          h("p", {}, `${game.summary} For ${playersText(game)}.`),
          h("section.panel", {}, h("h2", {}, "How to play"), rulesOf(game))
        ),
        h("div.lists", {}, this.#form(game), this.#leaderboard())
      )
    ];
  }
  #form(game) {
    const onsubmit = (event) => {
      event.preventDefault();
      const plan = planFrom(game, event.target);
      const way = event.submitter.value;
      if (way === "queue")
        location.hash = href("queue", game.game, { players: plan.settings.players });
      else this.attempt("start", () => this.#start(game, way, plan));
    };
    const canQueue = Boolean(this.#visitor.identity);
    return h(
      "form.panel.options",
      { onsubmit },
      h("h2", {}, "Set up a table"),
      optionFields(game),
      h(
        "p.buttons",
        {},
        h("button.primary", { value: "bots" }, "Play against bots"),
        h("button", { value: "friends" }, "Play with friends"),
        h("button", { value: "only bots" }, "Watch bots play"),
        canQueue && h("button", { value: "queue" }, "Quick match")
      ),
      canQueue && h(
        "p.faint",
        {},
        "A quick match is public, and takes only the number of players from here."
      )
    );
  }
  async #start(game, opponents, plan) {
    try {
      await startMatch(game, opponents, this, plan);
    } catch (error) {
      if (!isReason(error, "MALFORMED_MESSAGE")) throw error;
      this.notify("One of the game's options has a fraction, and needs a whole number.");
    }
  }
  #leaderboard() {
    const ratings = this.#ratings.items;
    if (!ratings) return void 0;
    const headings = ["Rank", "Player", "Rating", "Matches"].map(
      (each) => h("th", { scope: "col" }, each)
    );
    const rows = ratings.map(
      ({ rank, name, rating = 0, matches }) => h(
        "tr",
        {},
        [rank, name, rating.toFixed(1), matches].map((cell) => h("td", {}, cell))
      )
    );
    return h(
      "section.panel",
      { "aria-label": "Leaderboard" },
      h("h2", {}, "Leaderboard"),
      rows.length > 0 ? h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)) : h("p.faint", {}, "Nobody is rated yet. Quick matches among signed-in players count."),
      this.#ratings.moreButton()
    );
  }
};

// src/lobby/match-lists.ts
var REFRESH_SECONDS = 5;
var pageSize = 10;
var MINE = "My matches";
var MatchLists = class {
  constructor(screen2, games2, { identity: identity2 }) {
    this.games = games2;
    const options = { signal: screen2.signal };
    const mine = (closed) => new Pages(screen2, async (pageToken) => {
      const page = await client.players.listMyMatches({ closed, pageSize, pageToken }, options);
      return [page.matches, page.nextPageToken];
    });
    const listedAs = (status, isOpen) => new Pages(screen2, async (pageToken) => {
      const page = await client.lobby.listMatches({ status, pageSize, pageToken }, options);
      const open = page.matches?.filter(({ settings = {} }) => isOpen(settings));
      return [open?.map((match) => ({ match })), page.nextPageToken];
    });
    const toWatch = listedAs(
      "MATCH_STATUS_PLAYING",
      ({ spectators = "SPECTATORS_ANYONE" }) => spectators === "SPECTATORS_ANYONE"
    );
    const toJoin = listedAs("MATCH_STATUS_LOBBY", ({ invitationOnly }) => !invitationOnly);
    this.#lists = [
      ["Open tables", "", toJoin],
      ["Matches to watch", "Nobody is playing in public just now.", toWatch]
    ];
    if (identity2) {
      this.#lists.unshift([MINE, "You have no match in progress.", mine(false)]);
      this.#lists.push(["My finished matches", "", mine(true)]);
    }
    const looks = this.#lists.map(
      ([, , pages]) => new Promise((resolve) => {
        screen2.poll(
          REFRESH_SECONDS,
          () => pages.refresh().catch(() => false).finally(resolve)
        );
      })
    );
    this.fetched = Promise.all(looks);
  }
  games;
  /** Each list has been looked for once. */
  fetched;
  #lists;
  render() {
    return this.#lists.map(([title, whenEmpty, pages]) => {
      const lines = pages.items?.map((each) => this.#line(each));
      if (!lines || lines.length === 0 && !whenEmpty && !pages.moreButton()) return void 0;
      return h(
        "section.panel",
        {
          key: title,
          class: title === MINE && lines.length > 0 && "pressing",
          "aria-label": title
        },
        h("h2", {}, title),
        lines.length > 0 ? h("ul.matches", {}, lines) : h("p.faint", {}, whenEmpty),
        pages.moreButton()
      );
    });
  }
  #line({ match = {}, seat, yourTurn }) {
    const { matchId = "", game = "", players = [], status, outcome, settings } = match;
    const others = players.filter((player) => player.seat !== seat).map(({ name }) => name);
    const filling = status === "MATCH_STATUS_LOBBY" && `${players.length} of ${settings?.players} seated`;
    const state = outcome ? winnersText(match, seat) : filling;
    return h(
      "li",
      { key: matchId },
      h(
        "a",
        { href: href("match", matchId) },
        h("b", {}, this.games.get(game)?.title ?? game),
        yourTurn ? h("span.mark.to-play", {}, "your turn") : state && h("span.mark", {}, state),
        h(
          "span.faint",
          {},
          [listed(others), dateText(match.createdMicros)].filter(Boolean).join(" · ")
        )
      )
    );
  }
};

// src/lobby/home.ts
var COLORS = ["purple", "orange", "blue", "green", "red", "brown"];
var HomeScreen = class extends Screen {
  #visitor = {};
  #games = /* @__PURE__ */ new Map();
  #lists;
  #bot = {};
  title() {
    return "";
  }
  async run() {
    const [who, all] = await Promise.all([visitor(), games()]);
    const lists = new MatchLists(this, all, who);
    await Promise.race([lists.fetched, new Promise((resolve) => setTimeout(resolve, 1e3))]);
    [this.#visitor, this.#games, this.#lists] = [who, all, lists];
    this.redraw();
  }
  render() {
    const cards = [...this.#games.values()].map((game, index) => this.#card(game, index));
    return [
      topBar(this.#lists && nameField(this.#visitor)),
      lapsedNote(this.#visitor),
      h(
        "main.page.home",
        {},
        h("section", {}, this.#heading(), h("div.games", {}, cards)),
        h("div.lists", {}, this.#lists?.render())
      )
    ];
  }
  #heading() {
    const onchange = (event) => {
      this.#bot = { level: event.target.value };
    };
    return h(
      "div.title-row",
      {},
      h("h1", {}, "Pick a game"),
      h("select", { onchange, "aria-label": "The kind of bot" }, levelOptions())
    );
  }
  #card(game, index) {
    const id = game.game;
    const start = (opponents) => () => this.attempt("start", () => startMatch(game, opponents, this, { bot: this.#bot }));
    return h(
      "article.game",
      { key: id, "aria-label": game.title, "data-color": COLORS[index % COLORS.length] },
      h("div.lid", {}, h("h2", {}, game.title), h("span", {}, playersText(game))),
      h("p", {}, game.summary),
      creditOf(game),
      h(
        "p.buttons",
        {},
        h("button.primary", { onclick: start("bots") }, "Play against bots"),
        h("button", { onclick: start("friends") }, "Play with friends"),
        this.#visitor.identity && h("a.button", { href: href("queue", id) }, "Quick match")
      ),
      h("a", { href: href("game", id) }, "Rules, options and leaderboard")
    );
  }
};

// src/lobby/queue.ts
var BOTS_AFTER_SECONDS = 30;
var QueueScreen = class extends Screen {
  constructor(route) {
    super();
    this.route = route;
  }
  route;
  #requestId = randomBytes(18);
  #game;
  #waiting = 1;
  #isWithdrawn = false;
  title() {
    return "Quick match";
  }
  async run() {
    [this.#game] = await Promise.all([gameCalled(this.route.id), visitor()]);
    const ticket = {
      game: this.route.id,
      players: Number(this.route.query.get("players")) || 0,
      name: playerName(),
      requestId: this.#requestId,
      botsAfterSeconds: BOTS_AFTER_SECONDS,
      entropy: randomBytes(32)
    };
    for await (const { waiting = 0, match } of client.players.queue(ticket, {
      signal: this.signal
    })) {
      if (match) return this.#go(match);
      this.#waiting = waiting;
      this.redraw();
    }
    this.#isWithdrawn = true;
    this.redraw();
  }
  /** It takes this screen's place in the history, so that going back doesn't queue again. */
  #go(match) {
    if (!this.signal.aborted) location.replace(match ? href("match", match.matchId) : "#/");
  }
  render() {
    const game = this.#game;
    const stop = async () => this.#go((await client.players.leaveQueue({ requestId: this.#requestId })).match);
    const looking = `Looking for opponents, with ${counted(this.#waiting, "player")} waiting. After ${BOTS_AFTER_SECONDS} seconds, bots take the empty seats.`;
    return [
      topBar(),
      game && h(
        "main.page.narrow",
        {},
        h("h1", {}, `A quick match of ${game.title}`),
        h(
          "section.panel",
          {},
          h(
            "p",
            { role: "status" },
            this.#isWithdrawn ? "You are no longer waiting here. You may have queued in another tab." : looking
          ),
          h(
            "button",
            { onclick: () => this.attempt("stop", stop) },
            this.#isWithdrawn ? "All games" : "Stop looking"
          )
        ),
        h("section.panel", { key: "rules" }, h("h2", {}, "How to play"), rulesOf(game))
      )
    ];
  }
};

// src/site/access.ts
async function accessTo(matchId, signal) {
  await visitor();
  const keys = keysOf(matchId);
  let best;
  for (const name of ["seat", "given", void 0, "host"]) {
    const token = name ? keys[name] : "";
    if (token === void 0) continue;
    const asked = client.lobby.getMatch({ matchId, token }, { signal });
    const found = await unless(["TOKEN_INVALID"], asked);
    if (!found) {
      if (name === "given") saveKeys(matchId, { given: void 0 });
      continue;
    }
    const access = { ...found, match: found.match, token };
    if (found.seat) return access;
    if (!best?.cursor) best = access;
  }
  if (best) return best;
  throw new TablefoldError("PERMISSION_DENIED", "The host has removed you from this table.");
}

// src/table/clocks.ts
var URGENT_SECONDS = 10;
function clock({ deadlineMicros, leftMicros }, what) {
  if (!deadlineMicros && !leftMicros) return void 0;
  const seconds = deadlineMicros ? client.secondsUntil(deadlineMicros) : Number(leftMicros) / 1e6;
  return h(
    "span.clock",
    { key: what, role: "timer", "aria-label": what, "data-deadline": deadlineMicros },
    clockText(seconds)
  );
}
function runClocks(signal) {
  const timer = setInterval(() => {
    for (const each of document.querySelectorAll(".clock")) {
      const { deadline } = each.dataset;
      const seconds = deadline ? client.secondsUntil(deadline) : Infinity;
      each.toggleAttribute("data-urgent", seconds < URGENT_SECONDS);
      if (deadline) each.firstChild.nodeValue = clockText(seconds);
    }
  }, 200);
  signal.addEventListener("abort", () => clearInterval(timer));
}

// src/words/origin.ts
function originNote({ origin }) {
  if (!origin) return void 0;
  const { parentMatchId, cursor, redealt, loadedDice } = origin;
  if (!parentMatchId) {
    const dice = loadedDice ? ", with loaded dice" : "";
    return h("p.origin", {}, `It starts from a position that was given${dice}.`);
  }
  const moment = href("replay", parentMatchId, { at: cursor?.seq ?? 0 });
  return h(
    "p.origin",
    {},
    "A fork of ",
    h("a", { href: moment }, `an earlier match, at event ${cursor?.seq}`),
    redealt ? ", dealt again." : "."
  );
}

// src/words/prompts.ts
function promptsOf(prompts, seat) {
  const own = prompts.filter((prompt) => seat > 0 && prompt.seat === seat);
  const needed = own.filter(({ optional }) => !optional);
  return needed.length > 0 ? needed : own;
}
function isWaitedFor(prompts, seat) {
  return promptsOf(prompts, seat).some(({ optional }) => !optional);
}
function promptText(prompts, match, seat) {
  if (match.outcome) return "The match is over.";
  if (match.status === "MATCH_STATUS_PAUSED") return "The host has paused the match.";
  const asked = (of) => [...new Set(of.map(({ text }) => text))].join(", or ");
  const own = promptsOf(prompts, seat);
  if (isWaitedFor(prompts, seat)) return `Your turn: ${asked(own)}.`;
  const needed = prompts.filter((prompt) => prompt.seat && !prompt.optional);
  const names = [...new Set(needed.map((prompt) => nameOf(match, prompt.seat)))];
  const who = names.length > 2 ? `${names.length} players` : listed(names);
  const waiting = who && `Waiting for ${who} to ${asked(needed)}.`;
  if (own.length > 0) return `You may ${asked(own)}. ${who && `Waiting for ${who}.`}`;
  const open = prompts.filter((prompt) => prompt.seat);
  return waiting || (open.length > 0 ? `Players may ${asked(open)}.` : "");
}

// src/table/faces.ts
var RANKS = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING".split(" ");
var INDEXES = "A 2 3 4 5 6 7 8 9 10 J Q K".split(" ");
var SUITS = {
  SUIT_CLUBS: "♣︎",
  SUIT_DIAMONDS: "♦︎",
  SUIT_HEARTS: "♥︎",
  SUIT_SPADES: "♠︎"
};
var COURTS = { J: "♞", Q: "♛", K: "♚" };
function faceOf(element) {
  const { title, text, value = 0, max = 0 } = element;
  const caption = title && h("span.title", {}, title);
  switch (element.kind) {
    case "ELEMENT_KIND_PLAYING_CARD":
      return element.card ? playingCard(element.card) : h("span.face.back");
    case "ELEMENT_KIND_CARD": {
      const letters = Math.max(1, ...(title ?? "").split(" ").map((word) => word.length));
      return [h("span.title", { vars: { letters } }, title), h("span.text", {}, text)];
    }
    case "ELEMENT_KIND_TOKEN":
      return h("span.face", {}, title);
    case "ELEMENT_KIND_DIE":
      return [caption, h("span.face", {}, value || "?")];
    case "ELEMENT_KIND_COUNTER":
      return [caption, h("span.figure", {}, text)];
    case "ELEMENT_KIND_BAR":
      return [
        caption,
        h("span.gauge", { vars: { share: Math.max(0, value) / (max || 1) } }),
        h("span.figure", {}, `${value}/${max}`)
      ];
    case "ELEMENT_KIND_LABEL":
      return [caption, h("span.text", {}, text)];
    default:
      return void 0;
  }
}
function playingCard({ rank = "RANK_UNSPECIFIED", suit = "SUIT_UNSPECIFIED" }) {
  if (rank === "RANK_JOKER") {
    return h("span.face.joker", {}, h("span.index", {}, "JOKER"), h("span.pip", {}, "★"));
  }
  const index = INDEXES[RANKS.indexOf(rank.replace("RANK_", ""))] ?? "?";
  return h(
    "span.face",
    { class: suit === "SUIT_HEARTS" || suit === "SUIT_DIAMONDS" ? "red-suit" : "" },
    h("span.index", {}, index, h("span", {}, SUITS[suit])),
    h("span.pip", {}, COURTS[index] ?? SUITS[suit])
  );
}

// src/table/map.ts
var SHAPE = 1.3;
var LANE = 2.6;
var PLACE_RADIUS = 13.5;
var PIECE_WIDTH = 6.6;
var NUDGES = 12;
var MOST_NUDGED = 150;
function drawMap(layout, children, draw) {
  const routes = children.filter(({ kind }) => kind === "ELEMENT_KIND_ROUTE");
  const places = children.filter(({ kind }) => kind !== "ELEMENT_KIND_ROUTE");
  const pieces = routes.flatMap(
    (route) => (route.children ?? []).map((id) => {
      const piece = layout.get(id);
      return { piece, at: pointOn(layout, route, (piece.step ?? 0) / (route.max || 1)) };
    })
  );
  if (pieces.length <= MOST_NUDGED)
    spread(
      pieces.map(({ at }) => at),
      places.map(pointOf)
    );
  return h(
    "div.contents",
    {},
    h(
      "div.chart",
      {},
      h(
        "svg",
        { "aria-hidden": "true" },
        routes.map((route) => line(layout, route))
      ),
      routes.map((route) => {
        const vars = inPercent(pointOn(layout, route, 0.5));
        return h(
          "span.length",
          { key: route.id, role: "img", "aria-label": route.label || `${route.max} steps`, vars },
          route.max
        );
      }),
      places.map((place) => draw(place, inPercent(pointOf(place)))),
      pieces.map(({ piece, at }) => draw(piece, inPercent(at)))
    )
  );
}
function line(layout, route) {
  const [from, to] = [inPercent(pointOn(layout, route, 0)), inPercent(pointOn(layout, route, 1))];
  const color = route.color?.replace("ELEMENT_COLOR_", "").toLowerCase();
  const ends = { x1: `${from.x}%`, y1: `${from.y}%`, x2: `${to.x}%`, y2: `${to.y}%` };
  return h("line", { key: route.id, "data-color": color, ...ends });
}
function pointOf({ x = 0, y = 0 } = {}) {
  return { x: x * SHAPE, y };
}
function inPercent(at) {
  return { ...at, x: at.x / SHAPE };
}
function pointOn(layout, route, share) {
  const [start, end] = [pointOf(layout.get(route.start)), pointOf(layout.get(route.end))];
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const heading = Math.atan2(end.y - start.y, end.x - start.x);
  const [dx, dy] = [Math.cos(heading), Math.sin(heading)];
  const margin = Math.min(PLACE_RADIUS, length / 4);
  const along = margin + share * (length - 2 * margin);
  return { x: start.x + dx * along - dy * LANE, y: start.y + dy * along + dx * LANE, heading };
}
function spread(pieces, places) {
  for (let round = 0; round < NUDGES; round++) {
    for (const [index, piece] of pieces.entries()) {
      for (const other of pieces) if (other !== piece) push(piece, other, PIECE_WIDTH, index);
      for (const place of places) push(piece, place, PLACE_RADIUS, index);
    }
  }
}
function push(piece, from, apart, angleIfOnTop) {
  const distance = Math.hypot(piece.x - from.x, piece.y - from.y);
  if (distance >= apart) return;
  const angle = distance ? Math.atan2(piece.y - from.y, piece.x - from.x) : angleIfOnTop;
  piece.x += Math.cos(angle) * (apart - distance) / 2;
  piece.y += Math.sin(angle) * (apart - distance) / 2;
}

// src/table/elements.ts
function childrenOf(layout, element) {
  return (element?.children ?? []).flatMap((id) => layout.get(id) ?? []);
}
function everythingIn(layout, element) {
  return [element, ...childrenOf(layout, element).flatMap((each) => everythingIn(layout, each))];
}
function spoken({ label, title, text }) {
  return label || [title, text].filter(Boolean).join(": ");
}
function drawElement(scene, element, { marks, vars } = {}) {
  const { id = "", title, text, badges = [] } = element;
  const face = faceOf(element);
  const tags = badges.length > 0 && h("span.badges", {}, badges.map(badge));
  const key = scene.pickable?.has(id) && scene.keys?.get(id);
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  const props = {
    ...commonProps(scene, element, face !== void 0),
    vars: vars ?? shapeOf(element)
  };
  const print = face ? [face, tags] : [
    (title || marks || tags) && h("div.heading", {}, title && h("span.title", {}, title), marks, tags),
    text && h("span.text", {}, text)
  ];
  const words = props.role === "button" ? [unspoken(print), h("span.unseen", {}, spoken(element))] : print;
  return h(
    face ? "div.piece" : "div.holder",
    props,
    words,
    !face && contents(scene, element),
    hint
  );
}
function badge(text) {
  return h("span.badge", {}, text);
}
function commonProps(scene, element, isPiece) {
  const { id = "", kind, color, role, states = [] } = element;
  const [isPickable, isPicked] = [scene.pickable?.has(id), scene.picked?.has(id)];
  const isLive = isPickable || isPicked;
  const isButton = isLive && !everythingIn(scene.layout, element).some(
    (each) => each !== element && (scene.pickable?.has(each.id) || scene.picked?.has(each.id))
  );
  const words = spoken(element);
  const isText = kind === "ELEMENT_KIND_LABEL" && !isLive;
  const plainRole = isPiece ? "img" : "group";
  return {
    key: id,
    class: [...[kind, ...states].map(cssName), partOf(scene.layout, element)].join(" "),
    "data-id": id,
    "data-color": color && cssName(color),
    "data-role": role && cssName(role),
    "data-pick": isPicked ? "picked" : isPickable && "offered",
    role: isButton ? "button" : words && !isText ? plainRole : void 0,
    "aria-label": !isText && !isButton && words || void 0,
    "aria-pressed": isButton && String(Boolean(isPicked)),
    "aria-keyshortcuts": isPickable && scene.keys?.get(id),
    // It can keep the focus while it is not on offer.
    tabindex: isLive ? 0 : -1
  };
}
function partOf(layout, element) {
  if (element.role === "ELEMENT_ROLE_PLAYER") return "mat";
  const isOfSquares = element.kind === "ELEMENT_KIND_GRID" && childrenOf(layout, element)[0]?.kind === "ELEMENT_KIND_PLACE";
  return isOfSquares || element.kind === "ELEMENT_KIND_MAP" ? "board" : "";
}
function shapeOf({ kind, columns = 1, children = [] }) {
  if (kind !== "ELEMENT_KIND_GRID") return void 0;
  return { columns, shape: columns / Math.ceil(children.length / columns) };
}
function cssName(name = "") {
  return name.split("_").slice(2).join("-").toLowerCase();
}
function contents(scene, element) {
  const children = childrenOf(scene.layout, element);
  const draw = (child) => drawElement(scene, child);
  switch (element.kind) {
    case "ELEMENT_KIND_MAP":
      return drawMap(scene.layout, children, (child, vars) => drawElement(scene, child, { vars }));
    case "ELEMENT_KIND_PILE": {
      const { value = 0 } = element;
      const bottom = h(value > 0 ? "span.blank.back" : "span.blank");
      const stack = children.length > 0 ? children.map(draw) : bottom;
      return h("div.contents", { "data-deep": value > 1 }, stack, h("span.count", {}, value));
    }
    case "ELEMENT_KIND_FAN":
      return h(
        "div.contents",
        {},
        children.map((child) => h("div.slot", { key: child.id }, draw(child)))
      );
    default:
      return h("div.contents", {}, children.map(draw));
  }
}

// src/table/width.ts
var wide = matchMedia("(width >= 900px) and (height >= 480px)");

// src/table/felt.ts
function partsFor(scene, ...roles) {
  const parts = childrenOf(scene.layout, scene.layout.get("table"));
  return parts.filter(({ role }) => roles.includes(role));
}
function drawFelt(scene, moment, banner) {
  const draw = (element) => drawElement(scene, element);
  const timers = moment.prompts.filter(
    (each) => !each.seat && (each.deadlineMicros || each.leftMicros)
  );
  return h(
    "section.felt",
    { "aria-label": "The table", tabindex: 0 },
    h("div.banner", {}, originNote(moment.match), banner),
    h(
      "div.status",
      {},
      partsFor(scene, "ELEMENT_ROLE_STATUS").map(draw),
      timers.map((each) => h("span.timer", {}, each.text, " ", clock(each, "Time left")))
    ),
    h("div.boards", {}, partsFor(scene, "ELEMENT_ROLE_BOARD", void 0).map(draw)),
    !wide.matches && drawPlayers(scene, moment)
  );
}
function drawHand(scene) {
  const hands = partsFor(scene, "ELEMENT_ROLE_HAND");
  return hands.length > 0 && h(
    "div.hand",
    {},
    hands.map((each) => drawElement(scene, each))
  );
}
function drawPlayers(scene, moment) {
  const areas = partsFor(scene, "ELEMENT_ROLE_PLAYER");
  const { players = [] } = moment.match;
  const missing = players.filter(({ seat }) => !areas.some((area) => area.seat === seat)).map(({ seat, name }) => {
    return { id: `player:${seat}`, role: "ELEMENT_ROLE_PLAYER", seat, title: name };
  });
  const mats = [...areas, ...missing].map((area) => {
    const player = players.find(({ seat }) => seat === area.seat);
    return drawElement(scene, area, { marks: player && seatMarks(player, moment) });
  });
  return h(
    "div.players",
    { role: "group", "aria-label": "The players", tabindex: wide.matches && 0 },
    mats
  );
}
function seatMarks(player, moment) {
  const seat = player.seat;
  const timed = promptsOf(moment.prompts, seat).find(
    (each) => each.deadlineMicros || each.leftMicros
  );
  const bank = moment.banks.find((each) => each.seat === seat);
  return [
    seat === moment.seat && h("span.mark.own", {}, "you"),
    presenceMark(player, seat === moment.seat ? void 0 : moment.presentSeats),
    h(
      "span.turn",
      {},
      isWaitedFor(moment.prompts, seat) && h("span.mark.to-play", {}, "▶︎ to play"),
      timed && !isSameTime(timed, bank) && clock(timed, "Time for this move")
    ),
    bank && h("span.mark", {}, "bank ", clock({ leftMicros: "0", ...bank }, "Time for the match"))
  ];
}
function isSameTime(prompt, bank) {
  if (prompt.deadlineMicros) return prompt.deadlineMicros === bank?.deadlineMicros;
  return prompt.leftMicros === bank?.leftMicros;
}
function presenceMark(player, presentSeats) {
  if (player.resigned) return h("span.mark", {}, "left");
  if (player.bot) return h("span.mark", {}, "bot");
  if (player.stoodIn) return h("span.mark.away", {}, "a bot stands in");
  if (!presentSeats) return void 0;
  return presentSeats.includes(player.seat) ? h("span.mark.here", {}, "● here") : h("span.mark.away", {}, "○ away");
}

// src/words/events.ts
var UNSPOKEN = /* @__PURE__ */ new Set([
  "EVENT_KIND_CREATED",
  "EVENT_KIND_TOKEN_REPLACED",
  "EVENT_KIND_CLAIM",
  "EVENT_KIND_VOID",
  "EVENT_KIND_CLOSED"
]);
function factOf(event, name) {
  const fact = event.facts?.find((each) => each["@type"].endsWith(`/tablefold.api.v1.${name}`));
  return fact;
}
function eventText(event, match) {
  const lost = factOf(event, "RaceLost");
  if (lost) return raceText(lost, match);
  if (event.kind === "EVENT_KIND_OUTAGE") return "The site was away, so the clocks stood still.";
  return UNSPOKEN.has(event.kind) ? "" : withNamesIsolated(event.text ?? "", match);
}
function raceText(lost, match) {
  const [loser, margin] = [nameOf(match, lost.seat), marginText(lost.marginMicros)];
  if (!lost.winningSeat) return `${loser} was too late, by ${margin}.`;
  return `${nameOf(match, lost.winningSeat)} beat ${loser} to it, by ${margin}.`;
}
function verdictText({ raceLost, refused }, match) {
  if (refused?.reason === "NOT_SEEN" || refused?.reason === "NOT_ASKED") {
    return "The table changed before your move got there.";
  }
  if (!raceLost) return refused?.message ?? "";
  const margin = marginText(raceLost.marginMicros);
  if (!raceLost.winningSeat) return `You were too late, by ${margin}.`;
  return `${nameOf(match, raceLost.winningSeat)} beat you to it, by ${margin}.`;
}

// src/table/log.ts
var LINES_SHOWN = 300;
function drawLog(events, match, isSpoken) {
  const lines = events.slice(-LINES_SHOWN).map((event) => {
    const said = factOf(event, "PlayerTalked");
    const text = said ? [h("b", {}, h("bdi", {}, said.name), ": "), h("bdi", {}, said.text)] : eventText(event, match);
    return text && h(said ? "p.talk" : "p", { key: event.seq }, text);
  });
  const live = isSpoken ? "polite" : "off";
  return h(
    "div.log",
    { role: "log", "aria-label": "Moves and talk", "aria-live": live, tabindex: 0 },
    lines
  );
}
function lastLine(events, match) {
  const last2 = events.findLast((event) => eventText(event, match));
  return last2 ? eventText(last2, match) : "";
}

// src/ui/dialog.ts
function dialog(title, body, buttons = button("Close")) {
  const box = document.body.appendChild(document.createElement("dialog"));
  box.setAttribute("aria-label", title);
  patch(
    box,
    h(
      "form",
      { method: "dialog" },
      h("h2", {}, title),
      h("div.dialog-body", { tabindex: 0 }, body),
      h("p.buttons", {}, buttons)
    )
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
async function confirmed(title, text, yes) {
  const buttons = [h("button.danger", { value: "yes" }, yes), button("Go back")];
  return await dialog(title, h("p", {}, text), buttons) === "yes";
}
function button(text) {
  return h("button", {}, text);
}

// src/table/motion.ts
var GLIDE = { duration: 280, easing: "ease-out" };
var stillness = matchMedia("(prefers-reduced-motion: reduce)");
function withMotion(change) {
  if (stillness.matches || document.hidden) {
    change();
    return;
  }
  const before = new Map(measured().map(([piece, box]) => [piece.dataset.id, box]));
  for (const animation of document.getAnimations()) {
    if (animation.id === "glide") animation.cancel();
  }
  change();
  if (before.size === 0) return;
  for (const [piece, box] of measured()) {
    const was = before.get(piece.dataset.id);
    if (!was) {
      piece.animate({ scale: [0.6, 1] }, GLIDE);
    } else if (Math.hypot(was.x - box.x, was.y - box.y) > 2) {
      const from = `translate(${was.x - box.x}px, ${was.y - box.y}px)`;
      piece.animate({ transform: [from, "none"], zIndex: [9, 9] }, { ...GLIDE, id: "glide" });
    }
  }
}
function measured() {
  const pieces = document.querySelectorAll(
    ".piece:is(.playing-card, .card, .token, .die)"
  );
  return [...pieces].map((piece) => [piece, piece.getBoundingClientRect()]);
}

// src/table/reader.ts
var READING_MS = 5e3;
var Reader = class {
  constructor(onChange) {
    this.onChange = onChange;
  }
  onChange;
  #id = "";
  #timer = 0;
  /** For the element that holds the table and the hand. */
  get handlers() {
    return {
      onclick: (event) => this.read(event),
      onpointerover: (event) => event.pointerType === "mouse" && this.read(event),
      onpointerleave: (event) => event.pointerType === "mouse" && this.#show(""),
      onfocusin: (event) => event.target.matches(":focus-visible") && this.read(event),
      oncontextmenu: (event) => this.read(event) && event.preventDefault()
    };
  }
  read(event) {
    const target = event.target;
    const piece = target.closest(".grid .place") ?? target.closest(".piece:not(.label), .place, .pile");
    this.#show(piece?.dataset.id ?? "");
    return piece !== null;
  }
  render(layout) {
    const element = layout.get(this.#id);
    return element && h("p.reading", { "aria-hidden": "true" }, spoken(element));
  }
  #show(id) {
    clearTimeout(this.#timer);
    if (id) this.#timer = setTimeout(() => this.#show(""), READING_MS);
    if (id === this.#id) return;
    this.#id = id;
    this.onChange();
  }
};

// src/table/screen.ts
var TableScreen = class extends Screen {
  reader = new Reader(() => this.redraw());
  isSideOpen = false;
  #drawnLayout;
  open() {
    wide.addEventListener("change", () => this.redraw(), { signal: this.signal });
    super.open();
  }
  draw() {
    const list = document.querySelector(".log");
    const isAtEnd = !list || list.scrollHeight - list.scrollTop - list.clientHeight < 40;
    if (this.layout === this.#drawnLayout) super.draw();
    else withMotion(() => super.draw());
    this.#drawnLayout = this.layout;
    if (isAtEnd) document.querySelector(".log")?.scrollTo(0, 1e9);
  }
  frame(parts) {
    const { game, buttons, scene, moment, banner, dock, side, sideName, handlers } = parts;
    const toggle = () => {
      this.isSideOpen = !this.isSideOpen;
      this.redraw();
    };
    return h(
      "div.frame",
      { "data-side-open": this.isSideOpen, ...this.reader.handlers, ...handlers },
      h(
        "header.top",
        {},
        h("a.home", { href: "#/", "aria-label": "All games" }, "‹"),
        h("h1", {}, game.title),
        h("button", { onclick: () => dialog(`How to play ${game.title}`, rulesOf(game)) }, "Rules"),
        h(
          "button.side-toggle",
          { onclick: toggle, "aria-expanded": String(this.isSideOpen) },
          sideName
        ),
        buttons
      ),
      h(
        "main.table",
        {},
        drawFelt(scene, moment, banner),
        h("div.dock", {}, this.reader.render(this.layout), dock)
      ),
      h(
        "aside.side",
        { "aria-label": "Beside the table" },
        wide.matches && drawPlayers(scene, moment),
        side
      )
    );
  }
};

// src/table/standings.ts
function drawStandings(match, ownSeat, ...more) {
  const { text, standings = [] } = match.outcome;
  const rows = standings.toSorted((one, other) => one.rank - other.rank).map(
    ({ seat, rank, score = "0" }) => h(
      "tr",
      { class: rank === 1 ? "first" : "" },
      h("td", {}, rank),
      h("td", {}, nameOf(match, seat), seat === ownSeat && h("span.mark.own", {}, "you")),
      h("td", {}, Number(score).toLocaleString("en"))
    )
  );
  const headings = ["Place", "Player", "Score"].map((each) => h("th", { scope: "col" }, each));
  return h(
    "section.ending",
    { "aria-label": "The result", tabindex: -1 },
    h("h2", {}, winnersText(match, ownSeat)),
    h("p", {}, text),
    rows.length > 0 && h("table", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, rows)),
    more
  );
}

// src/match/attention.ts
var MARGIN = 5;
function keepingFocus(change) {
  const before = document.activeElement;
  const wasAtTable = before?.closest(".table, .players");
  change();
  if (!wasAtTable || document.activeElement !== document.body) return;
  const id = before?.dataset.id;
  const same = id && document.querySelector(`[data-id="${CSS.escape(id)}"]`);
  (same || document.querySelector(".choices"))?.focus({ preventScroll: true });
}
function showOffered() {
  const felt = document.querySelector(".felt");
  const pieces = [...felt?.querySelectorAll("[data-pick=offered]") ?? []];
  if (!felt || pieces.length === 0) return;
  const view = felt.getBoundingClientRect();
  view.y += Number.parseFloat(getComputedStyle(felt).scrollPaddingTop) || 0;
  view.height = felt.getBoundingClientRect().bottom - view.y;
  const boxes = pieces.map((piece) => piece.getBoundingClientRect());
  const above = Math.min(...boxes.map(({ top }) => top)) - view.top - MARGIN;
  const below = Math.max(...boxes.map(({ bottom }) => bottom)) - view.bottom + MARGIN;
  if (below <= above) felt.scrollBy(0, Math.min(Math.max(below, 0), above));
  else if (!boxes.some(({ top, bottom }) => top >= view.top && bottom <= view.bottom))
    pieces[0].scrollIntoView({ block: "center" });
}
function showEnding() {
  const ending = document.querySelector(".ending");
  if (!document.activeElement?.matches("input")) ending?.focus({ preventScroll: true });
  ending?.scrollIntoView();
}

// src/match/host.ts
var Host = class _Host {
  constructor(matchId) {
    this.matchId = matchId;
  }
  matchId;
  /** Nothing, unless this browser made the match. */
  static of(matchId) {
    return keysOf(matchId).host ? new _Host(matchId) : void 0;
  }
  order(order) {
    const { matchId } = this;
    return client.lobby.manageMatch({ matchId, token: keysOf(matchId).host, order });
  }
  async remove({ seat, name }) {
    if (await confirmed(`Remove ${name}?`, "They lose their seat.", "Remove")) {
      await this.order({ remove: { seat } });
    }
  }
  async cancel() {
    if (await confirmed("Cancel the match?", "It ends for everyone, with no result.", "Cancel it")) {
      await this.order({ abort: {} });
    }
  }
};

// src/match/menu.ts
var HELP = "Pick a piece that is outlined, or a button under the table. To read a piece, point at it or hold it. On a keyboard, Tab and the arrows go from move to move, Enter picks, and Escape takes a pick back.";
async function showMenu({ match, seat }, table, shortcuts) {
  const { matchId = "", players = [], outcome, settings } = match;
  const items = /* @__PURE__ */ new Map();
  items.set(outcome ? "Watch the replay" : "Look back over the match", () => {
    location.hash = href("replay", matchId);
  });
  const inPlay = outcome ? [] : players.filter(({ resigned }) => !resigned);
  if (inPlay.some((player) => player.seat === seat)) {
    items.set(`Turn single-key moves ${shortcuts.isOn ? "off" : "on"}`, () => {
      shortcuts.isOn = !shortcuts.isOn;
    });
    items.set("Resign", async () => {
      if (await confirmed("Resign?", "You leave the match, and finish last.", "Resign"))
        await table.resign();
    });
  }
  const host = Host.of(matchId);
  if (host && !outcome && !settings?.rated) {
    if (match.status === "MATCH_STATUS_PAUSED")
      items.set("Resume the match", () => host.order({ resume: {} }));
    else items.set("Pause the match", () => host.order({ pause: {} }));
    for (const player of inPlay.filter((each) => each.seat !== seat && !each.bot)) {
      const order = { [player.muted ? "unmute" : "mute"]: { seat: player.seat } };
      items.set(`${player.muted ? "Unmute" : "Mute"} ${player.name}`, () => host.order(order));
      items.set(`Remove ${player.name}`, () => host.remove(player));
    }
    items.set("Cancel the match", () => host.cancel());
  }
  const buttons = [...items.keys()].map((text) => h("button", { value: text }, text));
  const chosen = await dialog("This match", [h("div.menu", {}, buttons), h("p.faint", {}, HELP)]);
  await items.get(chosen)?.();
}

// src/match/shortcuts.ts
var OFF = "tablefold.no-shortcuts";
var ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
var Shortcuts = class {
  /** A word keeps its letter for the whole match, so that a key is safe to press in a hurry. */
  #letters = /* @__PURE__ */ new Map();
  get isOn() {
    return localStorage.getItem(OFF) === null;
  }
  set isOn(isOn) {
    if (isOn) localStorage.removeItem(OFF);
    else localStorage.setItem(OFF, "");
  }
  /** The key for a text that starts with this word, or "" if its letters are all taken. */
  letterFor(text) {
    const word = text.split(" ")[0].toUpperCase();
    return this.#letter(word, word);
  }
  /** Players' names often start alike, and each needs a key of its own. */
  letterForSeat(id, name) {
    return this.#letter(id, name.toUpperCase().charAt(0) + ALPHABET);
  }
  #letter(owner, wanted) {
    if (!this.#letters.has(owner)) {
      const taken = new Set(this.#letters.values());
      this.#letters.set(
        owner,
        [...wanted].find((each) => /[A-Z]/.test(each) && !taken.has(each)) ?? ""
      );
    }
    return this.#letters.get(owner);
  }
};
function plainKey(event) {
  const isTyping = event.target.closest("input, select, dialog");
  return isTyping || event.ctrlKey || event.metaKey || event.altKey ? "" : event.key.toUpperCase();
}

// src/match/move-bar.ts
var MOST_ROWS = 4;
var SCROLLED_ROWS = 3.5;
function drawButtons(moves) {
  const { awaiting } = moves;
  const buttons = awaiting ? withNumbers2(awaiting, h("button.choice", {}, "Confirm"), (numbers) => moves.finish(numbers)) : moves.buttons.map((button2) => button2 ? drawButton(moves, button2) : h("span.gap"));
  const across = wide.matches ? 6 : 3;
  const rows = Math.ceil(moves.slots.most / across);
  const mayScroll = rows > MOST_ROWS;
  const vars = { across, rows: mayScroll ? SCROLLED_ROWS : rows };
  const hasMore = !awaiting && moves.buttons.length > across * Math.floor(SCROLLED_ROWS);
  const count = moves.buttons.filter(Boolean).length;
  return [
    h(
      "div.choices",
      {
        vars,
        "data-hurried": moves.slots.isHurried,
        role: "group",
        "aria-label": "Your moves",
        tabindex: -1
      },
      buttons
    ),
    mayScroll && h("p.more-choices", {}, hasMore && `Scroll to see all ${count} choices`)
  ];
}
function pickedText({ picked, scene, buttons, awaiting }) {
  const names = picked.map(({ element, choice }) => {
    const piece = scene.layout.get(element ?? "");
    return choice ?? (piece && (piece.title || spoken(piece)));
  });
  const ways = [scene.pickable?.size && "pick an outlined piece", buttons.length && "choose below"];
  return `${names.join(" → ")}. Now ${awaiting ? "give a number" : ways.filter(Boolean).join(" or ")}.`;
}
function drawButton(moves, { id, selected, text, key, completes }) {
  const select2 = (numbers) => moves.select(selected, numbers);
  const label = [h("span", {}, text), key && h("kbd", { "aria-hidden": "true" }, key)];
  const props = { key: id, "aria-keyshortcuts": key, vars: { letters: text.length } };
  if (completes?.ranges)
    return withNumbers2(completes, h("button.choice", props, label), select2, id);
  if (!completes?.contested)
    return h("button.choice", { ...props, onclick: () => select2() }, label);
  const onpointerdown = (event) => event.button === 0 && select2();
  const onclick = (event) => event.detail === 0 && select2();
  return h("button.choice.racing", { ...props, onpointerdown, onclick }, label);
}
function withNumbers2(action, button2, submit, key = "") {
  const fields = action.ranges.map(({ field = "", min = "0", max = "0" }) => {
    const name = field.replaceAll("_", " ");
    const limits = { type: "number", min, max, step: 1, required: true, value: min };
    return h(
      "label",
      {},
      name,
      h("input", { name: "number", title: `${min} to ${max}`, ...limits })
    );
  });
  const onsubmit = (event) => {
    event.preventDefault();
    submit(
      new FormData(event.target).getAll("number").map((each) => String(Number(each)))
    );
  };
  return h("form.numbers", { key, onsubmit }, button2, fields);
}
function pickAt(moves, target) {
  const element = target.closest("[data-pick]")?.dataset.id;
  return element !== void 0 && moves.select({ element });
}
function onKey(event, moves) {
  const key = plainKey(event);
  const target = event.target;
  if (key === "ESCAPE" || key === "BACKSPACE") {
    moves.back();
  } else if (event.repeat && !key.startsWith("ARROW")) {
    if (key === "ENTER") event.preventDefault();
  } else if ((key === "ENTER" || key === " ") && target.dataset.pick) {
    event.preventDefault();
    pickAt(moves, target);
  } else if (key.startsWith("ARROW") && target.matches(`${OFFERED}, [data-id], .choices`)) {
    event.preventDefault();
    const all = offered();
    const step = key === "ARROWLEFT" || key === "ARROWUP" ? -1 : 1;
    all.at((all.indexOf(target) + step) % all.length)?.focus();
  } else if (/^[A-Z0-9]$/.test(key)) {
    document.querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
  }
}
var OFFERED = "[data-pick], .choice";
function offered() {
  return [...document.querySelectorAll(OFFERED)];
}

// src/match/slots.ts
var REST_MS = 800;
var FEW = 6;
var Slots = class {
  /** The most places that have been needed. Room is kept for them. */
  most = 1;
  /** Whether buttons may come and go under a finger, in this match. */
  isHurried = false;
  #slots = [];
  #isExpected = false;
  /** The text in each place, or "" for an empty one. */
  arrange(texts) {
    const now = performance.now();
    const hasRested = ({ leftMs = now }) => now - leftMs > REST_MS;
    const isLong = Math.max(texts.length, this.#slots.length) > FEW;
    if (isLong && !this.isHurried && (this.#isExpected || this.#slots.every(hasRested)))
      this.reset();
    const leaving = this.#isExpected ? -Infinity : now;
    for (const slot of this.#slots) {
      slot.leftMs = texts.includes(slot.text) ? void 0 : slot.leftMs ?? leaving;
    }
    this.#isExpected &&= texts.length > 0;
    for (const text of texts.filter((each) => !this.#slots.some((slot) => slot.text === each))) {
      const free = this.#slots.findIndex(hasRested);
      this.#slots[free < 0 ? this.#slots.length : free] = { text };
    }
    const arranged = this.#slots.map(({ text, leftMs }) => leftMs === void 0 ? text : "");
    const shown = arranged.slice(0, arranged.findLastIndex(Boolean) + 1);
    this.most = Math.max(this.most, shown.length);
    return shown;
  }
  /** Where play doesn't wait, the hand must not shift to make room for a button. */
  expectHurry() {
    this.isHurried = true;
    this.most = Math.max(this.most, FEW);
  }
  /** The person has moved, so the places that this empties can be filled at once. */
  expectChange() {
    this.#isExpected = true;
  }
  /** A pick, or a step back, brings buttons of another kind. */
  reset() {
    this.#slots = [];
  }
};

// src/match/moves.ts
var CARDS = ["ELEMENT_KIND_PLAYING_CARD", "ELEMENT_KIND_CARD"];
var MOST_LETTERED = 2;
var Moves2 = class {
  constructor(act, onChange) {
    this.act = act;
    this.onChange = onChange;
  }
  act;
  onChange;
  shortcuts = new Shortcuts();
  #picker = new Picker();
  slots = new Slots();
  scene = { layout: /* @__PURE__ */ new Map() };
  /** In their places, with nothing for an empty one. */
  buttons = [];
  get picked() {
    return this.#picker.picked;
  }
  /** An action whose picks are complete, and which waits for its numbers. */
  get awaiting() {
    return this.#picker.action;
  }
  offer(snapshot) {
    this.#picker.offer(snapshot);
    if (snapshot.prompts.some(({ optional }) => optional)) this.slots.expectHurry();
    this.scene = { layout: snapshot.layout };
    this.#refresh();
  }
  /** Picks it, or if it is picked already, takes back that pick and those after it. */
  select(selected, numbers = []) {
    const picker = this.#picker;
    const earlier2 = "element" in selected ? picker.picked.findIndex(
      ({ element }) => this.#withTwins(element).includes(selected.element)
    ) : -1;
    if (earlier2 >= 0) {
      while (picker.picked.length > earlier2) picker.back();
    } else if (!picker.pick(selected)) {
      return false;
    }
    if (picker.action && (numbers.length > 0 || !picker.action.ranges)) this.finish(numbers);
    else this.#afterOwnPick();
    return true;
  }
  finish(numbers) {
    const action = this.#picker.action;
    const wasNarrowed = this.picked.length > 1;
    this.#picker.clear();
    if (wasNarrowed) this.slots.reset();
    this.slots.expectChange();
    this.act(action, numbers);
    this.#refresh();
  }
  back() {
    if (this.picked.length === 0) return;
    this.#picker.back();
    this.#afterOwnPick();
  }
  /** A card that names a square picks that square, and the other way round, so both are marked. */
  #withTwins(id = "") {
    const piece = this.scene.layout.get(id);
    if (!piece) return [];
    const twins = [...this.scene.layout.values()].filter(
      (each) => each.kind !== piece.kind && (each.pickAs ?? each.id) === (piece.pickAs ?? id)
    );
    return [id, ...twins.map((each) => each.id)];
  }
  #afterOwnPick() {
    this.slots.reset();
    this.#refresh();
  }
  #refresh() {
    const picker = this.#picker;
    const picked = new Set(picker.picked.flatMap((each) => this.#withTwins(each.element)));
    this.scene = { layout: this.scene.layout, pickable: picker.elements, picked };
    const offered2 = new Map(this.#offeredButtons().map((each) => [each.id, each]));
    this.buttons = this.slots.arrange([...offered2.keys()]).map((id) => {
      const button2 = offered2.get(id);
      if (!button2) return void 0;
      picker.pick(button2.selected);
      const completes = picker.action;
      picker.back();
      return { ...button2, completes };
    });
    if (this.shortcuts.isOn) this.#assignKeys();
    this.onChange();
  }
  /** A player's mat is far from the hand, or out of sight, so one on offer has a button too. */
  #offeredButtons() {
    const seats = partsFor(this.scene, "ELEMENT_ROLE_PLAYER").filter(({ id }) => this.scene.pickable?.has(id)).map(({ id = "", title, seat }) => {
      return { id: `seat ${id}`, selected: { element: id }, text: title || `Seat ${seat}` };
    });
    const choices = this.#picker.choices.map((text) => {
      return { id: `choice ${text}`, selected: { choice: text }, text };
    });
    return [...choices, ...seats];
  }
  #assignKeys() {
    const { layout, pickable = /* @__PURE__ */ new Set() } = this.scene;
    const hand = partsFor(this.scene, "ELEMENT_ROLE_HAND").flatMap(
      (each) => everythingIn(layout, each)
    );
    const cards = hand.filter(({ kind }) => CARDS.includes(kind)).slice(0, 10);
    const keys = new Map(cards.map(({ id }, index) => [id, String((index + 1) % 10)]));
    const used = /* @__PURE__ */ new Set();
    const letterFor = (text = "") => {
      const letter = this.shortcuts.letterFor(text);
      return letter && !used.has(letter) && used.add(letter) ? letter : void 0;
    };
    const buttons = this.buttons.flatMap((each) => each ?? []);
    for (const button2 of buttons.toSorted((a, b) => Number(!a.completes) - Number(!b.completes))) {
      const isSeat = "element" in button2.selected;
      button2.key = isSeat ? this.shortcuts.letterForSeat(button2.id, button2.text) : letterFor(button2.text);
    }
    const keyed = [...hand, ...partsFor(this.scene, "ELEMENT_ROLE_PLAYER")];
    const others = [...pickable].filter((id) => !keyed.some((each) => each.id === id));
    for (const id of others.length <= MOST_LETTERED ? others : []) {
      const letter = letterFor(layout.get(id).title);
      if (letter) keys.set(id, letter);
    }
    this.scene.keys = keys;
  }
};

// src/match/rematch.ts
var Rematch = class {
  constructor(screen2, matchId, token) {
    this.screen = screen2;
    this.matchId = matchId;
    this.token = token;
    screen2.poll(1.5, () => this.#answer()).catch(() => {
    });
  }
  screen;
  matchId;
  token;
  #stands = {};
  #lastCall = Promise.resolve();
  /** Calls take turns, so that a slow look can't put what it saw over a later answer. */
  #answer(answer) {
    const call = this.#lastCall.then(() => this.#call(answer));
    this.#lastCall = call.catch(() => {
    });
    return call;
  }
  /** True once there is nothing more to learn. */
  async #call(answer) {
    const { matchId, token, screen: screen2 } = this;
    const request = { matchId, token, answer, entropy: answer && randomBytes(32) };
    const stands = await client.players.rematch(request, { signal: screen2.signal });
    const wasWaiting = answer !== void 0 || this.#stands.seat !== void 0;
    this.#stands = stands;
    const { match, seat } = stands;
    if (!match) return false;
    if (seat) saveKeys(match.matchId, keysOf(matchId));
    if (match.status === "MATCH_STATUS_LOBBY") return false;
    if (seat && wasWaiting && !match.outcome) screen2.go(href("match", match.matchId));
    return true;
  }
  render() {
    const { match, seat } = this.#stands;
    const answer = (name, text, answer2) => h(
      name,
      { key: text, onclick: () => this.screen.attempt(text, () => this.#answer(answer2)) },
      text
    );
    if (!match)
      return { note: "", buttons: answer("button.primary", "Rematch", "REMATCH_ANSWER_AGREE") };
    const people = (match.players ?? []).filter(({ bot }) => !bot).map(({ name }) => name);
    if (match.status !== "MATCH_STATUS_LOBBY") {
      if (match.outcome && !match.outcome.standings)
        return { note: "There will be no rematch.", buttons: [] };
      return {
        note: "",
        buttons: h(
          "a.button.primary",
          { href: href("match", match.matchId) },
          "Go to the rematch"
        )
      };
    }
    const decline = answer("button", seat ? "Withdraw" : "No thanks", "REMATCH_ANSWER_DECLINE");
    if (seat) return { note: "Waiting for the others to agree to a rematch.", buttons: decline };
    return {
      note: `${listed(people)} would like a rematch.`,
      buttons: [answer("button.primary", "Rematch", "REMATCH_ANSWER_AGREE"), decline]
    };
  }
};

// src/match/talk.ts
function talkForm(screen2, table, match, seat) {
  const isMuted = match.players?.some((player) => player.seat === seat && player.muted);
  if (!seat || match.settings?.noTalk || match.status === "MATCH_STATUS_CLOSED") return void 0;
  if (isMuted) return h("p.faint", {}, "The host has muted you.");
  const onsubmit = async (event) => {
    event.preventDefault();
    const field2 = event.target.querySelector("input");
    const text = field2.value.trim();
    if (!text) return;
    field2.value = "";
    const failure2 = await table.talk(text).then(({ refused }) => refused?.message, problemText);
    if (!failure2) return;
    screen2.notify(failure2);
    field2.value ||= text;
  };
  const field = {
    "aria-label": "Say something",
    placeholder: "Say something",
    autocomplete: "off"
  };
  return h("form.link", { onsubmit }, h("input", field), h("button", {}, "Send"));
}

// src/ui/link.ts
function linkField(screen2, label, hash) {
  const field = h("input", {
    id: "link",
    readonly: true,
    value: new URL(hash, location.href).href
  });
  return h(
    "div.link",
    {},
    h("label", {}, label, field),
    h("button", { type: "button", onclick: () => copy(screen2) }, "Copy")
  );
}
async function copy(screen2) {
  const field = document.getElementById("link");
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    screen2.notify("The link is copied.");
  } catch {
    screen2.notify("The link is selected, for you to copy.");
  }
}

// src/match/waiting-room.ts
function drawWaitingRoom(room) {
  const { screen: screen2, game, match, seat } = room;
  const { matchId = "", players = [], settings = {} } = match;
  const host = Host.of(matchId);
  const free = settings.players - players.length;
  const button2 = (name, text, work, disabled = false) => h(name, { key: text, disabled, onclick: () => screen2.attempt(text, work) }, text);
  const isShort = players.length < (match.origin ? settings.players : game.minPlayers);
  const waiting = free > 0 && (isShort || !settings.hostStarts) ? "Waiting for more players." : "Waiting for the host to start.";
  return [
    topBar(),
    h(
      "main.page.narrow",
      {},
      h("h1", {}, `A table for ${game.title}`),
      originNote(match),
      !seat && (free > 0 ? joinForm(room) : h("p", {}, "Every seat is taken.")),
      h(
        "section.panel",
        {},
        !settings.invitationOnly && linkField(screen2, "Send this link to your friends", href("match", matchId)),
        h(
          "p.faint",
          { role: "status" },
          host && !isShort ? `You can start with ${counted(players.length, "player")}.` : waiting
        ),
        h(
          "p.buttons",
          {},
          host && [
            button2("button.primary", "Start", () => host.order({ start: {} }), isShort),
            button2("button", "Cancel the table", () => host.cancel())
          ],
          !host && seat > 0 && button2("button", "Leave the table", room.leave)
        ),
        host && free > 0 && botForm(screen2, host),
        // They come last, since ten seats would push the buttons off a phone's screen.
        h("h2", {}, "Players"),
        h(
          "ol.seats",
          {},
          players.map((player) => seatLine(room, player, host)),
          Array.from({ length: free }, () => h("li.faint", {}, "Free seat"))
        )
      ),
      h("section.panel", { key: "rules" }, h("h2", {}, "How to play"), rulesOf(game))
    )
  ];
}
function joinForm({ screen: screen2, visitor: visitor2, join }) {
  const onsubmit = (event) => {
    event.preventDefault();
    screen2.attempt("join", join);
  };
  return h(
    "form.panel.link",
    { onsubmit },
    nameField(visitor2),
    h("button.primary", {}, "Take a seat")
  );
}
function botForm(screen2, host) {
  const onsubmit = (event) => {
    event.preventDefault();
    const level = new FormData(event.target).get("level");
    screen2.attempt("add a bot", () => host.order({ addBot: { level } }));
  };
  return h(
    "form.add-bot",
    { onsubmit },
    h("select", { name: "level", "aria-label": "The kind of bot" }, levelOptions()),
    h("button", {}, "Add a bot")
  );
}
function seatLine({ screen: screen2, seat, presentSeats }, player, host) {
  const isOwn = player.seat === seat;
  const remove = {
    "aria-label": `Remove ${player.name}`,
    onclick: () => screen2.attempt(`remove ${player.seat}`, () => host.remove(player))
  };
  return h(
    "li",
    { key: player.seat },
    h("b", {}, player.name),
    isOwn && h("span.mark.own", {}, "you"),
    presenceMark(player, presentSeats),
    host && !isOwn && h("button.small", remove, "Remove")
  );
}

// src/match/screen.ts
var MatchScreen = class extends TableScreen {
  constructor(route) {
    super();
    this.route = route;
  }
  route;
  #moves = new Moves2(
    (offer, numbers) => this.#act(offer, numbers),
    () => this.redraw()
  );
  #visitor = {};
  #game;
  #access;
  #table;
  #now;
  #events = [];
  #unreadTalk = 0;
  #rematch;
  #wasRemoved = false;
  #shownOffers = "";
  get layout() {
    return this.#moves.scene.layout;
  }
  title() {
    const isOwnTurn = this.#now && isWaitedFor(this.#now.prompts, this.#now.seat);
    return `${isOwnTurn ? "Your turn · " : ""}${this.#game?.title ?? "A match"}`;
  }
  async run() {
    const { signal } = this;
    runClocks(signal);
    addEventListener("keydown", (event) => onKey(event, this.#moves), { signal });
    connection.addEventListener("change", () => this.redraw(), { signal });
    signal.addEventListener("abort", () => this.#table?.close());
    this.#visitor = await visitor();
    await this.poll(0, async () => {
      this.#access = await accessTo(this.route.id, signal);
      this.#game = await gameCalled(this.#access.match.game);
      const { cursor, match } = this.#access;
      if (cursor || match.status !== "MATCH_STATUS_LOBBY") return this.#follow(this.#access);
      this.#now = void 0;
      this.redraw();
      await new Promise((resolve) => setTimeout(resolve, 700));
      return false;
    });
  }
  /** True if the match has closed. */
  async #follow({ token, seat }) {
    const matchId = this.route.id;
    if (this.signal.aborted) return true;
    this.#table = client.follow({ matchId, token, after: {}, withPresence: true });
    this.#events = [];
    let isFirst = true;
    try {
      for await (const snapshot of this.#table) {
        this.#take(snapshot, isFirst);
        isFirst = false;
        if (snapshot.match.outcome?.standings && snapshot.seat) {
          this.#rematch ??= new Rematch(this, matchId, token);
        }
      }
    } catch (error) {
      if (!seat || !isReason(error, "TOKEN_INVALID", "NOT_ALLOWED")) throw error;
      this.#wasRemoved = true;
      return false;
    }
    return this.#now?.match.status === "MATCH_STATUS_CLOSED";
  }
  #take(snapshot, isHistory) {
    const { events, match, seat } = snapshot;
    this.#now = snapshot;
    this.#events = [...snapshot.restarted ? [] : this.#events, ...events].slice(-LINES_SHOWN);
    for (const event of isHistory ? [] : events) {
      if (event.kind === "EVENT_KIND_TALK" && event.seat !== seat) this.#unreadTalk++;
      const raceLost = factOf(event, "RaceLost");
      const result = raceLost?.seat === seat ? { raceLost } : factOf(event, "ClaimDropped")?.result;
      if (result) this.notify(verdictText(result, match));
    }
    this.#moves.offer(snapshot);
  }
  async #act(offer, numbers) {
    const told = (result) => verdictText(result, this.#now.match);
    const text = await this.#table.act(offer, numbers).then(told, problemText);
    if (text) this.notify(text);
  }
  draw() {
    if (this.isSideOpen) this.#unreadTalk = 0;
    const hadEnded = document.querySelector(".ending") !== null;
    keepingFocus(() => super.draw());
    const offers = [...this.#moves.scene.pickable ?? []].join();
    if (offers !== this.#shownOffers) showOffered();
    this.#shownOffers = offers;
    if (!hadEnded) showEnding();
  }
  render() {
    const [game, now] = [this.#game, this.#now];
    const { match, seat = 0 } = now ?? this.#access ?? {};
    if (game && match?.status === "MATCH_STATUS_LOBBY") {
      const seating = { join: () => this.#join(), leave: () => this.#leave() };
      const room = {
        screen: this,
        game,
        match,
        seat,
        presentSeats: now?.presentSeats,
        visitor: this.#visitor
      };
      return [this.#alerts(), drawWaitingRoom({ ...room, ...seating })];
    }
    if (!game || !now) return h("main.page", {}, h("p", { role: "status" }, "Finding the table…"));
    const [moves, table] = [this.#moves, this.#table];
    const menu = () => this.attempt(
      "menu",
      () => showMenu(now, table, moves.shortcuts).then(() => moves.offer(this.#now))
    );
    return this.frame({
      game,
      buttons: h("button", { onclick: menu }, "Menu"),
      scene: moves.scene,
      moment: now,
      banner: now.match.outcome && this.#ending(now),
      dock: [
        this.#alerts(),
        drawHand(moves.scene),
        this.#prompt(now),
        seat > 0 && !now.match.outcome && drawButtons(moves)
      ],
      side: [drawLog(this.#events, now.match, true), talkForm(this, table, now.match, seat)],
      sideName: this.#unreadTalk ? `Talk (${this.#unreadTalk})` : "Talk",
      handlers: { onclick: (event) => pickAt(moves, event.target) || this.reader.read(event) }
    });
  }
  async #join() {
    await takeSeat(this.route.id, this.route.query.get("invitation") ?? "");
    this.#wasRemoved = false;
    this.#table?.close();
  }
  async #leave() {
    await client.lobby.leaveMatch({ matchId: this.route.id, token: this.#access.token });
    this.go("#/");
  }
  #alerts() {
    const { match, seat } = this.#now ?? {};
    const own = match?.players?.find((player) => player.seat === seat);
    const comeBack = () => this.attempt("come back", () => this.#table.comeBack());
    return h(
      "div.alerts",
      { role: "alert" },
      connection.isLost && h("p", {}, "The connection is lost. Your seat is safe. Reconnecting…"),
      this.#wasRemoved && !seat && h("p", {}, "You no longer have a seat at this table."),
      own?.stoodIn && !match?.outcome && h(
        "p",
        {},
        "A bot is playing for you. ",
        h("button.small", { onclick: comeBack }, "Take over")
      )
    );
  }
  #prompt({ prompts, match, seat }) {
    const moves = this.#moves;
    const isPicking = moves.picked.length > 0;
    const timed = promptsOf(prompts, seat).find((each) => each.deadlineMicros);
    return [
      h("p.ticker", { "aria-hidden": "true" }, lastLine(this.#events, match)),
      h(
        "div.prompt",
        { "data-own-turn": isWaitedFor(prompts, seat) },
        h(
          "p",
          { role: "status" },
          isPicking ? pickedText(moves) : promptText(prompts, match, seat)
        ),
        timed && clock(timed, "Your time for this move"),
        isPicking && h("button.small", { onclick: () => moves.back() }, "Back")
      )
    ];
  }
  #ending({ match, seat }) {
    const { note, buttons } = this.#rematch?.render() ?? {};
    return drawStandings(
      match,
      seat,
      h("p", { role: "status" }, note),
      h(
        "p.buttons",
        {},
        buttons,
        this.layout.size > 0 && h("a.button", { href: href("replay", match.matchId) }, "Replay"),
        h("a.button", { key: "home", href: "#/" }, "All games")
      )
    );
  }
};

// src/replay/download.ts
async function download(matchId, token, name) {
  const chunks = [];
  for await (const { chunk = "" } of client.replay.exportMatch({ matchId, token })) {
    chunks.push(Uint8Array.from(atob(chunk), (character) => character.charCodeAt(0)));
  }
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(chunks));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

// src/replay/fork.ts
var [ME, FRIEND] = ["me", "friend"];
async function playFromHere(screen2, parent, frame, eyes) {
  const players = (frame.match.players ?? []).filter(({ resigned }) => !resigned);
  const chosen = await askWhoPlays(players, suggestedSeat(players, frame, eyes));
  if (!chosen) return;
  const seats = players.map(({ seat }) => ({ seat, who: chosen.get(`seat ${seat}`) }));
  const own = seats.find(({ who }) => who === ME)?.seat;
  const withFriends = seats.some(({ who }) => who === FRIEND);
  const host = newToken();
  const { match } = await client.lobby.forkMatch({
    ...parent,
    seq: frame.seq,
    redeal: chosen.has("redeal"),
    settings: { unlisted: true, ...withFriends && AMONG_PEOPLE },
    bots: seats.filter(({ who }) => who !== ME && who !== FRIEND).map(({ seat, who }) => ({ seat, level: who })),
    hostToken: host
  });
  const matchId = match.matchId;
  saveKeys(matchId, { host });
  if (match.players?.some(({ seat }) => seat === own)) {
    await new Host(matchId).order({ abort: {} });
    throw new TablefoldError("INVALID_ARGUMENT", `Seat ${own} is out of play. Choose another.`);
  }
  if (own) await takeSeat(matchId, "", own);
  screen2.go(href("match", matchId));
}
function suggestedSeat(players, { update: update2 }, eyes) {
  const playing = players.map(({ seat }) => seat);
  const asked = (update2.prompts ?? []).filter(({ optional }) => !optional).map(({ seat }) => seat);
  return [eyes, ...asked, ...playing].find((seat) => playing.includes(seat)) ?? 0;
}
async function askWhoPlays(players, own) {
  let chosen;
  const onclick = (event) => {
    chosen = new FormData(event.target.form);
  };
  await dialog(
    "Play from here",
    [
      h("p.faint", {}, "A new match starts from this moment, with no clock. Who takes each seat?"),
      players.map((player) => seatField(player, player.seat === own)),
      h(
        "label.switch",
        {},
        h("input", { name: "redeal", type: "checkbox" }),
        "Deal the hidden cards again"
      )
    ],
    [h("button.primary", { onclick }, "Start"), h("button", {}, "Go back")]
  );
  return chosen;
}
function seatField({ seat, name }, isOwn) {
  const value = isOwn ? ME : "BOT_LEVEL_SENSIBLE";
  return h(
    "label",
    {},
    `Seat ${seat}, in place of ${name}`,
    h(
      "select",
      { name: `seat ${seat}`, value, onchange: leaveOtherSeat },
      h("option", { value: ME }, "Me"),
      h("option", { value: FRIEND }, "A friend"),
      levelOptions()
    )
  );
}
function leaveOtherSeat(event) {
  const changed = event.target;
  if (changed.value !== ME) return;
  for (const other of changed.form.querySelectorAll("select")) {
    if (other !== changed && other.value === ME) other.value = "BOT_LEVEL_SENSIBLE";
  }
}

// src/replay/races.ts
function racesIn(events, match) {
  const losses = /* @__PURE__ */ new Map();
  for (const lost of events.flatMap((event) => factOf(event, "RaceLost") ?? [])) {
    losses.set(lost.winningSeq, [...losses.get(lost.winningSeq) ?? [], lost]);
  }
  return [...losses].map(([seq, all]) => {
    const losers = all.map(
      (lost) => `${nameOf(match, lost.seat)} by ${marginText(lost.marginMicros)}`
    );
    const { winningSeat } = all[0];
    return {
      seq,
      text: `${winningSeat ? nameOf(match, winningSeat) : "The clock"} beat ${listed(losers)}`
    };
  });
}
function drawRaces(races, seek) {
  const lines = races.map(
    ({ seq, text }) => h("li", {}, h("button.plain", { onclick: () => seek(seq) }, text))
  );
  return lines.length > 0 && h("section.races", {}, h("h2", {}, "Races"), h("ul", {}, lines));
}

// src/replay/reel.ts
var STRETCH = 100;
var STRETCHES_KEPT = 20;
var Reel = class {
  constructor(asked, signal) {
    this.asked = asked;
    this.signal = signal;
  }
  asked;
  signal;
  events = [];
  #stretches = /* @__PURE__ */ new Map();
  async loadEvents() {
    const { asked, signal } = this;
    const pages = await allPages(
      (pageToken) => client.replay.listEvents({ ...asked, pageSize: 1e3, pageToken }, { signal })
    );
    this.events = pages.flatMap((page) => page.events ?? []);
  }
  async frame(seq) {
    const afterSeq = Math.floor((seq - 1) / STRETCH) * STRETCH;
    const stretch = this.#stretches.get(afterSeq) ?? this.#fetch(afterSeq);
    this.#stretches.delete(afterSeq);
    const updates = await stretch;
    this.#stretches.set(afterSeq, stretch);
    if (this.#stretches.size > STRETCHES_KEPT)
      this.#stretches.delete(this.#stretches.keys().next().value);
    const frame = { seq, update: {}, match: {}, layout: /* @__PURE__ */ new Map() };
    for (const update2 of updates.slice(0, seq - afterSeq)) {
      frame.update = update2;
      frame.match = update2.match ?? frame.match;
      frame.layout = applyLayout(frame.layout, update2.layout);
    }
    return frame;
  }
  async #fetch(afterSeq) {
    const { asked, signal } = this;
    const throughSeq = Math.min(afterSeq + STRETCH, this.events.length);
    const range = { afterSeq, throughSeq, layout: "LAYOUT_MODE_CHANGES" };
    const pages = await allPages(
      (pageToken) => client.replay.listViews({ ...asked, ...range, pageToken }, { signal })
    );
    return pages.flatMap((page) => page.updates ?? []);
  }
};

// src/replay/screen.ts
var STEP_MS = 800;
var NO_LAYOUT = /* @__PURE__ */ new Map();
var VERDICTS = /* @__PURE__ */ new Map([
  ["yes", "✓ This file verifies: every move, shuffle and result in it follows from the rules."],
  ["no", "✗ This file does not verify, so don't trust what it shows."]
]);
var ReplayScreen = class extends TableScreen {
  constructor(route) {
    super();
    this.route = route;
  }
  route;
  #game;
  #access;
  #reel;
  #races = [];
  /** The events that are worth stopping at. */
  #stops = [];
  /** "" for a spectator's, "all", or a seat's number. */
  #eyes = "";
  /** The eyes that were last asked for, which may still be on their way. */
  #wantedEyes = "";
  #seq = 0;
  #frame;
  #isSeeking = false;
  #player = 0;
  get layout() {
    return this.#frame?.layout ?? NO_LAYOUT;
  }
  title() {
    return `Replay${this.#game ? ` of ${this.#game.title}` : ""}`;
  }
  async run() {
    const { signal } = this;
    const { id, query } = this.route;
    this.#access = await accessTo(id, signal);
    this.#game = await gameCalled(this.#access.match.game);
    this.#seq = Math.floor(Number(query.get("at"))) || 0;
    const eyes = query.get("eyes") ?? String(this.#access.seat ?? "");
    await this.#lookThrough(this.#viewers().has(eyes) ? eyes : "");
    addEventListener("keydown", (event) => this.#onKey(event), { signal });
    signal.addEventListener("abort", () => clearInterval(this.#player));
    const { outcome, imported } = this.#access.match;
    if (outcome && !imported) await this.poll(2, () => this.#openUp());
  }
  /** A match that is over opens its secrets when it closes, after any last word. */
  async #openUp() {
    if (this.#isClosed) return true;
    const access = await accessTo(this.route.id, this.signal).catch(() => void 0);
    if (access?.match.status !== "MATCH_STATUS_CLOSED") return false;
    this.#access = access;
    await this.#lookThrough(this.#wantedEyes);
    return true;
  }
  get #isClosed() {
    return this.#access.match.status === "MATCH_STATUS_CLOSED";
  }
  #viewers() {
    const { match, seat } = this.#access;
    const isClosed = this.#isClosed;
    const players = (match.players ?? []).filter((player) => isClosed || player.seat === seat);
    const viewers = /* @__PURE__ */ new Map([["", "A spectator"]]);
    for (const player of players) viewers.set(String(player.seat), player.name);
    return isClosed ? viewers.set("all", "Every card") : viewers;
  }
  async #lookThrough(eyes) {
    const { match, token } = this.#access;
    const viewer = eyes === "all" ? { all: true } : { seat: Number(eyes) };
    const reel = new Reel({ matchId: this.route.id, token, viewer }, this.signal);
    this.#wantedEyes = eyes;
    await reel.loadEvents();
    if (eyes !== this.#wantedEyes) return;
    const start = reel.events.find(({ kind }) => kind === "EVENT_KIND_STARTED")?.seq ?? 1;
    const spoken2 = reel.events.filter((event) => event.seq > start && eventText(event, match));
    this.#stops = [start, ...spoken2.map(({ seq }) => seq)];
    [this.#reel, this.#eyes, this.#races] = [reel, eyes, racesIn(reel.events, match)];
    const frame = await reel.frame(this.#stops[this.#stop]);
    if (reel !== this.#reel) return;
    this.#frame = frame;
    this.#seek(this.#stops[this.#stop]);
  }
  /** Which of the stops is being shown, or fetched. */
  get #stop() {
    return Math.max(
      0,
      this.#stops.findLastIndex((seq) => seq <= this.#seq)
    );
  }
  /** While a table is being fetched, a drag only moves the aim. */
  async #seek(seq) {
    this.#seq = seq;
    this.redraw();
    if (this.#isSeeking) return;
    this.#isSeeking = true;
    try {
      while (this.#frame?.seq !== this.#seq) {
        const reel = this.#reel;
        const frame = await reel.frame(this.#seq);
        if (reel === this.#reel) this.#frame = frame;
        this.redraw();
      }
    } catch (error) {
      this.#pause();
      this.notify(problemText(error));
    } finally {
      this.#isSeeking = false;
    }
  }
  #step(by) {
    const last2 = this.#stops.length - 1;
    const stop = Math.min(Math.max(this.#stop + by, 0), last2);
    if (stop === last2) this.#pause();
    this.#seek(this.#stops[stop]);
  }
  #pause() {
    clearInterval(this.#player);
    this.#player = 0;
    this.redraw();
  }
  #play() {
    this.#player = setInterval(() => this.#isSeeking || this.#step(1), STEP_MS);
    this.#step(this.#stop === this.#stops.length - 1 ? -Infinity : 1);
  }
  #onKey(event) {
    const by = { ARROWLEFT: -1, ARROWRIGHT: 1, HOME: -Infinity, END: Infinity }[plainKey(event)];
    if (by) this.#step(by);
  }
  render() {
    const [game, frame] = [this.#game, this.#frame];
    if (!game || !frame)
      return h("main.page", {}, h("p", { role: "status" }, "Fetching the replay…"));
    const { layout, match, update: update2, seq } = frame;
    const seat = Number(this.#eyes) || 0;
    const prompts = (update2.prompts ?? []).map((each) => ({ ...each, deadlineMicros: void 0 }));
    const banks = (update2.banks ?? []).map((each) => ({ ...each, deadlineMicros: void 0 }));
    const verified = this.route.query.get("verified") ?? "";
    const verdict = this.#access.match.imported && VERDICTS.get(verified);
    const unproved = match.origin && verified === "yes" ? " Its first position is not proved." : "";
    const banner = [
      verdict && h("p.verdict", { "data-verified": verified }, verdict, unproved),
      match.outcome && drawStandings(match, 0)
    ];
    return this.frame({
      game,
      buttons: h("button", { onclick: () => this.#share(game) }, "Share"),
      scene: { layout },
      moment: { match, seat: seat === this.#access.seat ? seat : 0, prompts, banks },
      banner,
      dock: [
        drawHand({ layout }),
        h("p.caption", { role: "status" }, eventText(update2.event ?? {}, match)),
        this.#controls()
      ],
      side: [
        drawRaces(this.#races, (at) => this.#seek(at)),
        drawLog(this.#reel.events.slice(0, seq), match, false)
      ],
      sideName: "Moves"
    });
  }
  #controls() {
    const [stop, stops] = [this.#stop, this.#stops];
    const typed = (event) => event.target.value;
    const step = (label, sign, by) => h("button", { key: label, "aria-label": label, onclick: () => this.#step(by) }, sign);
    const eyes = [...this.#viewers()].map(([value, name]) => h("option", { value }, name));
    const onchange = (event) => this.#lookThrough(typed(event)).catch((error) => this.notify(problemText(error)));
    const { match } = this.#access;
    return h(
      "div.controls",
      { "data-repeats": true },
      h("input.scrubber", {
        type: "range",
        "aria-label": "Moment of the match",
        max: stops.length - 1,
        value: stop,
        oninput: (event) => this.#seek(stops[Number(typed(event))])
      }),
      h("span.position", {}, `${stop + 1} of ${stops.length}`),
      step("Step back", "‹", -1),
      h(
        "button.primary",
        { onclick: () => this.#player ? this.#pause() : this.#play() },
        this.#player ? "Pause" : "Play"
      ),
      step("Step forward", "›", 1),
      h("label", {}, "Eyes", h("select", { value: this.#eyes, onchange }, eyes)),
      this.#isClosed && this.#forkButton(),
      !match.outcome && !match.imported && h("a.button", { href: href("match", match.matchId) }, "Live")
    );
  }
  #forkButton() {
    const frame = this.#frame;
    const onclick = () => {
      this.#pause();
      const parent = { matchId: this.route.id, token: this.#access.token };
      this.attempt("fork", () => playFromHere(this, parent, frame, Number(this.#eyes) || 0));
    };
    const disabled = frame.layout.size === 0 || Boolean(frame.match.outcome?.standings);
    return h("button.fork", { onclick, disabled }, "Play from here");
  }
  #share(game) {
    const { match, token } = this.#access;
    const matchId = match.matchId;
    const save = () => this.attempt("download", () => download(matchId, token, `${game.game}-${matchId}.tfm`));
    const link = href("replay", matchId, { at: this.#seq, eyes: this.#eyes });
    dialog("Share this match", [
      linkField(this, "A link to this moment", link),
      this.#isClosed ? h("p", {}, h("button", { onclick: save }, "Download the match")) : !match.imported && h("p.faint", {}, "Soon after the match ends, it can be downloaded, and every card seen.")
    ]);
  }
};

// src/ui/presses.ts
var DOUBLE_MS = 350;
var DOUBLE_PIXELS = 16;
var last;
var isRepeat = false;
function dropDoubleClicks() {
  const stop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onPress = (event) => {
    const { timeStamp: time, clientX: x, clientY: y } = event;
    const mayRepeat = event.target.closest("input, select, [data-repeats], .racing");
    isRepeat = !mayRepeat && last !== void 0 && time - last.time < DOUBLE_MS && Math.hypot(x - last.x, y - last.y) < DOUBLE_PIXELS;
    if (isRepeat) stop(event);
    else last = { time, x, y };
  };
  addEventListener("pointerdown", onPress, true);
  addEventListener("click", (event) => isRepeat && event.detail > 0 && stop(event), true);
}

// src/main.ts
var SCREENS = /* @__PURE__ */ new Map([
  ["game", GameScreen],
  ["queue", QueueScreen],
  ["match", MatchScreen],
  ["replay", ReplayScreen]
]);
var screen;
function keepSecrets({ id, query }) {
  try {
    if (query.has("login")) useLogin(query.get("login"));
    if (query.has("token")) saveKeys(id, { given: query.get("token") });
  } catch (error) {
    if (!(error instanceof DOMException && error.name === "SecurityError")) throw error;
  }
}
function show(address) {
  const route = routeOf(address);
  keepSecrets(route);
  if (address !== location.href) return;
  for (const name of ["login", "token"]) hideSecret(route, name);
  screen?.leave();
  screen = new (SCREENS.get(route.page) ?? HomeScreen)(route);
  screen.open();
}
dropDoubleClicks();
addEventListener("hashchange", (event) => show(event.newURL));
show(location.href);
