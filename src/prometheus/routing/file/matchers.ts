import type { Path } from "../../../base/document.js";
import { CLASSIC_LABEL_NAME } from "../../promql/labels.js";
import { type Matcher, matcher } from "../../promql/matchers.js";
import type { PlacedMatcher } from "../config.js";
import { parseMatchers } from "./matcher-syntax.js";
import { mapAll, placeOf, reject } from "./shape.js";

type Prefix = "" | "source_" | "target_";
type HasMatchers = { [K in `${Prefix}matchers`]?: string[] } & {
  [K in `${Prefix}match${"" | "_re"}`]?: Record<string, string | null>;
};

/** The routes whose last matcher is the operator's own. */
export const namespaced = new WeakSet<object>();

/** The matchers of a route or of one side of an inhibition, from all three of the keys that can hold them. */
export function buildMatchers(raw: HasMatchers, prefix: Prefix = ""): PlacedMatcher[] {
  const placed = (path: Path, parse: () => Matcher[], injected = false): PlacedMatcher[] => {
    try {
      return parse().map((parsed) => ({
        ...parsed,
        injected,
        get place() {
          return injected ? placeOf(raw) : placeOf(raw, ...path);
        },
      }));
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      const next = 'Write a matcher as name="value" or name=~"regex", in RE2 syntax, with each backslash doubled.';
      return reject(raw, path, `invalid matcher: ${error.message}`, next);
    }
  };
  const fromMap = (key: `${Prefix}match${"" | "_re"}`, op: Matcher["op"]): PlacedMatcher[][] =>
    mapAll(Object.entries(raw[key] ?? {}), ([name, value]) => {
      if (!CLASSIC_LABEL_NAME.test(name)) {
        reject(raw, [key, name], `"${name}" is not a label name that ${key} takes`, `Use ${prefix}matchers for it.`);
      }
      if (value === null) reject(raw, [key, name], `${name} has no pattern`, 'Give it one, or "" for a missing label.');
      return placed([key, name], () => [matcher(name, op, value, false)]);
    });
  const key = `${prefix}matchers` as const;
  const lines = raw[key] ?? [];
  return [
    ...fromMap(`${prefix}match`, "="),
    ...fromMap(`${prefix}match_re`, "=~"),
    ...mapAll(lines, (line, i) =>
      placed([key, i], () => parseMatchers(line), namespaced.has(raw) && i === lines.length - 1),
    ),
  ].flat();
}
