import type { Span } from "../../prometheus/promql/error.js";

/** Something certain about one part of a rule's expression. */
export interface Flaw {
  at: Span;
  message: string;
  next: string;
}
