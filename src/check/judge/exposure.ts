import type { SecretLocation } from "../../setup/scenario/plan.js";
export type SecretSink = "span" | "label" | "log" | "notification" | "report";

/** Where a secret is, without repeating it. */
export interface Leak {
  carrier: SecretLocation;
  path: string[];
}

/** What one sink got. */
export interface Searched {
  count: number;
  leaks: Leak[];
}

/** What a recording shows of a scenario's secrets. */
export interface Exposure {
  planted: SecretLocation[];
  span: Searched;
  label: Searched;
  log: Searched;
}
