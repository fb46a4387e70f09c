import fc from "fast-check";
import { DIGEST_FIELDS } from "../digest.js";
import type { Case, Invariant } from "./invariant.js";
import { sensitivityInvariants } from "./sensitivity.js";
import { exactInvariant, stabilityInvariants } from "./stability.js";

export interface Options {
  /** The projection. Ours by default. */
  fields?: readonly string[];
  /** Also demand the very digest that we compute. */
  exact?: boolean;
  seed?: number;
  /** Generated cases for each invariant, after its examples. */
  runs?: number;
  /** How many smaller cases to try after a failure. */
  shrinks?: number;
}

interface Counterexample {
  /** JSON text, exactly as it was given. */
  inputs: string[];
  digests: string[];
  /** `same`, `different` or the one right digest. */
  expected: string;
  /** Why there was no digest. */
  error?: string;
  seed: number;
}

export interface Result {
  name: string;
  about: string;
  status: "pass" | "fail";
  counterexample?: Counterexample;
}

/** Takes the JSON text of `{tools}`. `isFresh` forbids a remembered answer. */
export type DigestText = (input: string, isFresh: boolean) => Promise<string>;

export const DEFAULT_INVARIANT_SEED = 1;
/** Examples that are tried side by side, since a program spends most of its time starting. */
const AT_ONCE = 3;

export function invariantsOf({ fields = DIGEST_FIELDS, exact = false }: Options = {}): Invariant[] {
  return [...stabilityInvariants(fields), ...sensitivityInvariants(fields), ...(exact ? [exactInvariant(fields)] : [])];
}

type Breach = Omit<Counterexample, "seed">;

export async function findBreach(
  { expects }: Invariant,
  { inputs, digest: right }: Case,
  digest: DigestText,
): Promise<Breach | undefined> {
  const expected = right ?? expects;
  try {
    const digests = await Promise.all(inputs.map((input, index) => digest(input, inputs.indexOf(input) < index)));
    const isSame = digests[0] === (right ?? digests[1]);
    return isSame === (expects !== "different") ? undefined : { inputs, digests, expected };
  } catch (error) {
    return { inputs, digests: [], expected, error: error instanceof Error ? error.message : String(error) };
  }
}

export async function checkInvariant(invariant: Invariant, digest: DigestText, options: Options): Promise<Result> {
  const { name, about, examples, cases } = invariant;
  const { seed = DEFAULT_INVARIANT_SEED, runs = 100 } = options;
  let { shrinks = 2000 } = options;
  let smallest: Breach | undefined;
  const property = fc.asyncProperty(cases, async (sample) => {
    if (smallest && shrinks-- <= 0) return true;
    const breach = await findBreach(invariant, sample, digest);
    smallest = breach ?? smallest;
    return !breach;
  });
  for (let next = 0; next < examples.length && !smallest; next += AT_ONCE) {
    const batch = examples.slice(next, next + AT_ONCE).map((example) => findBreach(invariant, example, digest));
    smallest = (await Promise.all(batch)).find(Boolean);
  }
  if (!smallest) await fc.check(property, { seed, numRuns: runs });
  return smallest
    ? { name, about, status: "fail", counterexample: { ...smallest, seed } }
    : { name, about, status: "pass" };
}

export function describeResult({ name, about, status, counterexample }: Result): string {
  const headline = `${status}  ${name}: ${about}`;
  if (!counterexample) return headline;
  const { inputs, digests, expected, error, seed } = counterexample;
  const demand = { same: "the same digest", different: "different digests" }[expected] ?? expected;
  const visible = (input: string): string =>
    input.replace(/[^ -~]/g, (unit) => (unit < " " ? " " : `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`));
  const shown = inputs.flatMap((input, index) => [visible(input), ...(error ? [] : [`  → ${digests[index]}`])]);
  return [headline, error ? `No digest (seed ${seed}): ${error}` : `Expected ${demand} (seed ${seed}):`, ...shown].join(
    "\n      ",
  );
}
