// mcp-firedrill/invariants: property tests for a digest function, in any test runner.
import fc from "fast-check";
import type { Tool } from "../tool.js";
import {
  checkEach,
  type DigestText,
  describeResult,
  findBreach,
  invariantsOf,
  type Options,
  type Result,
} from "./check.js";
import type { Case, Invariant } from "./invariant.js";

export { digestOf } from "../digest.js";
export { catalogs, tools } from "./generators.js";
export { type Case, type Invariant, invariantsOf, type Options, type Result, type Tool };

export type Digest = (tools: Tool[]) => string | Promise<string>;

function onText(digest: Digest): DigestText {
  return async (input) => {
    const answer = await digest(JSON.parse(input).tools);
    if (typeof answer !== "string" || answer === "")
      throw new Error("the function must return a string that isn't empty");
    return answer;
  };
}

/** One result for each invariant. */
export async function checkInvariants(digest: Digest, options: Options = {}): Promise<Result[]> {
  const results: Result[] = [];
  for await (const result of checkEach(onText(digest), options)) results.push(result);
  return results;
}

/** Rejects with the smallest counterexample of each invariant that fails. */
export async function assertInvariants(digest: Digest, options: Options = {}): Promise<void> {
  const failures = (await checkInvariants(digest, options)).filter(({ status }) => status === "fail");
  if (failures.length > 0) throw new Error(failures.map((failure) => describeResult(failure)).join("\n"));
}

/** One invariant as a fast-check property, over its examples and its generated cases. */
export function propertyOf(invariant: Invariant, digest: Digest): fc.IAsyncProperty<[Case]> {
  const cases = fc.oneof(
    invariant.cases,
    ...(invariant.examples.length > 0 ? [fc.constantFrom(...invariant.examples)] : []),
  );
  return fc.asyncProperty(cases, async (sample) => !(await findBreach(invariant, sample, onText(digest))));
}
