export { Client, type ClientOptions } from "./client.js";
export { type Code, type Reason, TablefoldError } from "./errors.js";
export type * as api from "./gen/api.js";
export { applyLayout, type Elements } from "./layouts.js";
export { Picker } from "./picker.js";
export type { PlayerToken } from "./sign-in.js";
export type { Offer, Snapshot } from "./snapshot.js";
export type { FollowOptions, Table } from "./table.js";
