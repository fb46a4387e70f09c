import type fc from "fast-check";
import type { Tool } from "../tool.js";

/** Two inputs, each the JSON text of `{tools}`. With one input, `digest` is the only right answer. */
export interface Case {
  inputs: string[];
  digest?: string;
}

export interface Invariant {
  name: string;
  about: string;
  /** What the digests of a case's inputs must be. */
  expects: "same" | "different" | "exact";
  /** The smallest cases for the mistakes that people make. These run first. */
  examples: Case[];
  cases: fc.Arbitrary<Case>;
}

export function makeCase(...catalogs: Tool[][]): Case {
  return { inputs: catalogs.map((tools) => JSON.stringify({ tools })) };
}
