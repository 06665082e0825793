// What makes each call safe to send again.

import type * as api from "./gen/api.js";
import { randomId } from "./ids.js";

const withId = <Part extends { requestId?: string }>(part?: Part) => ({
  ...part,
  requestId: part?.requestId || randomId(),
});

const withHost = (request: { hostToken?: string }) => ({
  ...request,
  hostToken: request.hostToken || randomId(),
});

/** Fills in the token or id by which the server knows a retry, if the caller gave none. */
export const IDENTIFY: Record<string, (request: never) => object> = {
  CreateMatch: withHost,
  ForkMatch: withHost,
  JoinMatch: (request: api.JoinMatchRequest) => ({
    ...request,
    token: request.token || randomId(),
  }),
  ManageMatch: (request: api.ManageMatchRequest) => ({ ...request, order: withId(request.order) }),
  Submit: (request: api.SubmitRequest) => ({ ...request, move: withId(request.move) }),
  Queue: withId,
  AbortMatch: withId,
  RemovePlayer: withId,
};

/** The request that goes on after a frame. A stream that is not here can't, and has no heartbeat. */
export const RESUME: Record<string, (request: never, frame: never) => object> = {
  Watch: (request: api.WatchRequest, { deliveries = [] }: api.WatchResponse) => {
    const cursors = new Map<number, api.Cursor>();
    for (const { subscriptionId = 0, update } of deliveries) {
      if (update?.cursor) cursors.set(subscriptionId, update.cursor);
    }
    const subscriptions = request.subscriptions?.map((each) => ({
      ...each,
      after: cursors.get(each.id ?? 0) ?? each.after,
    }));
    return { ...request, subscriptions };
  },
  WatchMatches: (request: api.WatchMatchesRequest, frame: api.WatchMatchesResponse) => ({
    ...request,
    feedCursor: frame.feedCursor ?? request.feedCursor,
  }),
  WatchResults: (request: api.WatchResultsRequest, frame: api.WatchResultsResponse) => ({
    ...request,
    resultsCursor: frame.resultsCursor ?? request.resultsCursor,
  }),
  WatchMyMatches: (request: api.WatchMyMatchesRequest) => request,
  Queue: (request: api.QueueRequest) => request,
};
