import type { Place } from "../../base/problem.js";

/** One reason why an alert didn't reach a receiver. */
export interface Loss {
  kind: "misrouted" | "inhibited" | "muted" | "held" | "no-integration" | "unsent";
  message: string;
  place: Place;
  hint: string;
}
