import type { Place } from "../../base/problem.js";

/** Something in firedrill.yaml that nobody has confirmed. `unborn` is a family of which the sample has no series. */
export type Guess = { place: Place } & (
  | { about: "family" | "unborn"; family: string }
  | { about: "job" | "target" | "left_out" | "traffic" | "platform" }
);
