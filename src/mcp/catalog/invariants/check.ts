import fc from "fast-check";
import { DIGEST_FIELDS } from "../digest.js";
import type { Case, Invariant } from "./invariant.js";
import { fieldsKept } from "./kept-fields.js";
import { sensitivityInvariants } from "./sensitivity.js";
import { exactInvariant, stabilityInvariants } from "./stability.js";

export interface Options {
  /** The top-level fields of a tool that the digest keeps. Default: those of projection v1. */
  fields?: readonly string[] | undefined;
  /** Also require exactly the digest that mcp-firedrill computes. */
  exact?: boolean | undefined;
  seed?: number;
  /** Generated cases for each invariant, after its examples. Default: 100. */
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
  /** What a program wrote there for these inputs. */
  stderr?: string;
  seed: number;
}

export interface Result {
  name: string;
  about: string;
  /** `skip` means that another failure must be fixed before this invariant can be tested. */
  status: "pass" | "fail" | "skip";
  counterexample?: Counterexample;
  /** The digest ignores these fields of the projection altogether. */
  ignored?: string[];
  /** With `ignored`: the projection that it does keep. */
  fields?: string[];
}

/** Takes the JSON text of `{tools}`. `isFresh` forbids a remembered answer. */
export type DigestText = (input: string, isFresh: boolean) => Promise<string>;

export const DEFAULT_INVARIANT_SEED = 1;
/** Examples that are tried side by side, since a program spends most of its time starting. */
const AT_ONCE = 3;

/** The invariants, each with its examples and its generator. Those about arrays, numbers and types need a structured field. */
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

/**
 * One mistake is one failure. A digest that differs each time, or ignores every field, would pass half of the invariants
 * for no merit. One that lacks a field would fail each invariant that happens to use it.
 */
export async function* checkEach(digest: DigestText, options: Options): AsyncGenerator<Result> {
  const [repeatable, ...asked] = invariantsOf(options) as [Invariant, ...Invariant[]];
  const skipped = ({ name, about }: Invariant): Result => ({ name, about, status: "skip" });
  const first = await checkInvariant(repeatable, digest, options);
  yield first;
  if (first.counterexample && !first.counterexample.error) return yield* asked.map(skipped);

  const { fields = DIGEST_FIELDS, seed = DEFAULT_INVARIANT_SEED } = options;
  const { kept, ignored, evidence } = await fieldsKept(digest, fields);
  const rest = fields.filter((field) => !ignored.includes(field));
  const fitting = ignored.length === 0 ? asked : rest.length > 0 ? invariantsOf({ fields: rest }) : [];
  for (const invariant of asked) {
    const { name, about } = invariant;
    const own = fitting.find((one) => one.name === name);
    if (evidence && name === "kept-fields") {
      const counterexample = { ...evidence, expected: "different", seed };
      yield { name, about, status: "fail", counterexample, ignored, fields: kept };
    } else yield own ? await checkInvariant(own, digest, options) : skipped(invariant);
  }
}

async function checkInvariant(invariant: Invariant, digest: DigestText, options: Options): Promise<Result> {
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

/** `option` writes a projection as its caller would give it. */
export function describeResult(
  result: Result,
  option = (fields: string[]) => `fields: ${JSON.stringify(fields)}`,
): string {
  const { name, about, status, counterexample, ignored, fields = [] } = result;
  const headline = `${status}  ${name}: ${about}`;
  if (!counterexample) return headline;
  const { inputs, digests, expected, error, stderr, seed } = counterexample;
  const demand = { same: "the same digest", different: "different digests" }[expected] ?? expected;
  const visible = (input: string): string =>
    input.replace(/[^ -~]/g, (unit) => (unit < " " ? " " : `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`));
  const shown = inputs.flatMap((input, index) => [visible(input), ...(error ? [] : [`  → ${digests[index]}`])]);
  const meant = fields.length > 0 ? ` If that is meant, use ${option(fields)}` : "";
  return [
    headline,
    ...(ignored ? [`The digest ignores ${ignored.join(", ")}.${meant}`] : []),
    error ? `No digest (seed ${seed}): ${error}` : `Expected ${demand} (seed ${seed}):`,
    ...shown,
    ...(stderr ? [`Its stderr: ${stderr}`] : []),
  ]
    .join("\n")
    .replaceAll("\n", "\n      ");
}
