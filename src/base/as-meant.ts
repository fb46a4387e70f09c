// Where a schema refuses how a value is written and only one meaning is possible, that meaning is taken.
import type { z } from "zod";
import type { Located, Path } from "./document.js";
import { unquoted } from "./quoted.js";
import { correctTypo } from "./suggest.js";

type Issue = z.core.$ZodIssue;

/** The value to have at `path`. Undefined removes the key. */
interface Edit {
  path: Path;
  to: unknown;
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((outer, step) => (outer as Record<PropertyKey, unknown> | undefined)?.[step], value);
}

/** The value with each of the issues mended that can be, or the very same value if none can. */
export function asMeant(located: Located, issues: Issue[]): unknown {
  const editsFor = (issue: Issue, parent: Path): Edit[] => {
    const path = [...parent, ...issue.path];
    if (issue.code === "invalid_union") return issue.errors.flat().flatMap((inner) => editsFor(inner, path));
    const written = valueAt(located.value, path);
    if (issue.code === "unrecognized_keys") {
      // A misspelt key may well have an anchor, and must not be passed over.
      const absent = issue.message.split(" ").filter((key) => valueAt(written, [key]) === undefined);
      const holders = issue.keys.filter((key) => located.holdsAnchors?.([...path, key]) && !correctTypo(key, absent));
      return holders.map((key) => ({ path: [...path, key], to: undefined }));
    }
    const isUnquoted = typeof written === "number" || typeof written === "boolean";
    const to = isUnquoted ? located.typedAt?.(path) : unquoted(written);
    return to !== undefined && wants(issue, to) ? [{ path, to }] : [];
  };
  return issues.flatMap((issue) => editsFor(issue, [])).reduce(edited, located.value);
}

function wants(issue: Issue, value: string | number | boolean): boolean {
  if (issue.code === "invalid_value") return issue.values.includes(value);
  return issue.code === "invalid_type" && issue.expected === typeof value;
}

/** A copy, since aliases share their values. */
function edited(value: unknown, { path: [step, ...rest], to }: Edit): unknown {
  if (step === undefined) return to;
  const inner = edited(valueAt(value, [step]), { path: rest, to });
  if (Array.isArray(value)) return value.with(Number(step), inner);
  const { [step]: _, ...others } = value as Record<PropertyKey, unknown>;
  return inner === undefined ? others : { ...(value as object), [step]: inner };
}
