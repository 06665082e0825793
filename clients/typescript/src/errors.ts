import type * as api from "./gen/api.js";

const CODES = [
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
  "UNAUTHENTICATED",
] as const;

/** A gRPC status code, by name. */
export type Code = (typeof CODES)[number];

type Unprefixed<Name> = Name extends `ERROR_REASON_${infer Rest}` ? Rest : never;
/** One of the reasons in errors.proto, such as "MATCH_FULL". */
export type Reason = Unprefixed<api.ErrorReason>;

/** A failed call, subscription or move. Its message is a sentence that says what to do. */
export class TablefoldError extends Error {
  override readonly name = "TablefoldError";

  constructor(
    readonly code: Code,
    message: string,
    /** Unset if the server gave none, as when it was not reached. */
    readonly reason?: Reason,
    options?: { cause: unknown },
  ) {
    super(message, options);
  }
}

/** Whether the same request could succeed later. */
export function canPass(error: unknown): error is TablefoldError {
  if (!(error instanceof TablefoldError)) return false;
  // With no reason, it is the request that is too large.
  if (error.code === "RESOURCE_EXHAUSTED") return error.reason !== undefined;
  return error.code === "UNAVAILABLE" || error.code === "DEADLINE_EXCEEDED";
}

export function hasReason(error: unknown, reason: Reason): boolean {
  return error instanceof TablefoldError && error.reason === reason;
}

export function unreachable(server: string, cause?: unknown): TablefoldError {
  return new TablefoldError("UNAVAILABLE", `Can't reach ${server}.`, undefined, { cause });
}

export function fromFrame({ code = 0, message = "", reason }: api.Error): TablefoldError {
  const name = reason && (String(reason).replace("ERROR_REASON_", "") as Reason);
  return new TablefoldError(CODES[code] ?? "UNKNOWN", message, name);
}

/** An error in the JSON of the Connect protocol. */
export interface ConnectFailure {
  code: string;
  message?: string;
  details?: { type: string; value: string }[];
}

export function fromConnect({ code, message = code, details }: ConnectFailure): TablefoldError {
  const info = details?.find(({ type }) => type === "google.rpc.ErrorInfo");
  // It is binary protobuf, and starts with the reason: a tag, a byte of length, and the name.
  const bytes = info && atob(info.value);
  const reason = bytes?.slice(2, 2 + bytes.charCodeAt(1)) as Reason | undefined;
  const known = CODES.find((each) => each === code.toUpperCase());
  return new TablefoldError(known ?? "UNKNOWN", message, reason);
}

/** For an answer that is not Connect's, such as a proxy's. */
export function fromStatus(status: number, server: string): TablefoldError {
  const message = `${server} answered with HTTP status ${status}.`;
  if ([408, 429, 502, 503, 504].includes(status)) return new TablefoldError("UNAVAILABLE", message);
  return new TablefoldError(status === 413 ? "RESOURCE_EXHAUSTED" : "UNKNOWN", message);
}
