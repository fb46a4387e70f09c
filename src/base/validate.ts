import { z } from "zod";
import { asMeant, valueAt } from "./as-meant.js";
import type { Located, Path } from "./document.js";
import { parseDuration } from "./duration.js";
import { InputError, type Problem } from "./problem.js";
import { didYouMean } from "./suggest.js";

const NOT_A_DURATION = "expected a duration with its unit, such as 90s or 1h30m";

/** A duration as people type it, in milliseconds. A bare number other than 0 is ambiguous, so it is refused. */
export const duration = z.union([z.string(), z.literal(0)], NOT_A_DURATION).transform((text, context) => {
  const ms = parseDuration(String(text).replaceAll(" ", ""));
  if (ms === undefined) context.addIssue(`${NOT_A_DURATION}, not "${text}"`);
  return ms ?? z.NEVER;
});

/** The optional `format` key of every file that users store. */
export const formatKey = z
  .number()
  .refine((format) => format === 1, "this release reads format 1 only: upgrade mcp-firedrill")
  .optional()
  .describe("The version of the file format: 1.");

/** A value is mended at most this often: once for its type, and again for what that lets the schema reach. */
const MOST_ROUNDS = 3;
const MOST_PROBLEMS = 100;

/** Checks the part of a document at `base` against a schema, and reports every problem at its line. */
export function validate<T>(located: Located, schema: z.ZodType<T>, base: Path = []): Located<T> {
  const part: Required<Located> = {
    value: valueAt(located.value, base),
    placeOf: (path) => located.placeOf([...base, ...path]),
    typedAt: (path) => located.typedAt?.([...base, ...path]),
    holdsAnchors: (path) => located.holdsAnchors?.([...base, ...path]) ?? false,
  };
  for (let round = 0; ; round++) {
    // Most schemas are used a few times, which doesn't repay compiling them.
    const result = schema.safeParse(part.value, { reportInput: true, error: explainUnknownKeys, jitless: true });
    if (result.success) return { ...part, value: result.data };
    const meant = round < MOST_ROUNDS ? asMeant(part, result.error.issues) : part.value;
    if (Object.is(meant, part.value)) {
      const problems = result.error.issues.flatMap((issue) => describe(issue, [])).slice(0, MOST_PROBLEMS);
      throw new InputError(problems.map(({ path, ...problem }) => ({ ...part.placeOf(path), ...problem })));
    }
    part.value = meant;
  }
}

/** Only an error map can see the object's schema, so it passes the known keys on in the message. */
const explainUnknownKeys: z.core.$ZodErrorMap = (issue) =>
  issue.code === "unrecognized_keys" && issue.inst instanceof z.ZodObject
    ? Object.keys(issue.inst.shape).join(" ")
    : undefined;

function describe(issue: z.core.$ZodIssue, parent: Path): (Problem & { path: Path })[] {
  const path = [...parent, ...issue.path];
  const name = path.length > 0 ? z.core.toDotPath([...path]) : "this file";
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown key "${key}"`,
      next: didYouMean(key, issue.message.split(" ")),
    }));
  }
  if (issue.code === "invalid_key") return [{ path, message: `${name}: ${issue.issues[0]!.message}` }];
  if (issue.input === undefined && issue.code !== "custom") {
    return [{ path, message: `${name} is missing`, next: `Add "${String(path.at(-1))}".` }];
  }
  if (issue.input === null && issue.code !== "custom" && path.length > 0) {
    return [{ path, message: `${name} is blank`, next: "Give it a value, or remove it if you mean to go without." }];
  }
  if (issue.code === "invalid_value") {
    const next = didYouMean(String(issue.input), issue.values.map(String));
    return [{ path, message: `${name} cannot be ${JSON.stringify(issue.input)}`, next }];
  }
  if (issue.code === "invalid_union" && issue.message === "Invalid input") {
    const isOtherType = (inner: z.core.$ZodIssue): boolean =>
      inner.path.length === 0 &&
      (inner.code === "invalid_type" ||
        (inner.code === "invalid_value" && inner.values.every((value) => typeof value !== typeof issue.input)));
    const [closest] = issue.errors.filter((branch) => !branch.some(isOtherType)).sort((a, b) => a.length - b.length);
    const issues = closest ?? issue.errors[0];
    if (issues) return issues.flatMap((inner) => describe(inner, path));
  }
  return [{ path, message: `${name}: ${issue.message.replace(/^Invalid input: /, "")}` }];
}
