import { formatLabelName, labelValue, quote } from "./labels.js";
import { compileRegex } from "./regex.js";
import type { Labels } from "./series.js";

export type MatchOp = "=" | "!=" | "=~" | "!~";

export interface Matcher {
  name: string;
  op: MatchOp;
  value: string;
  test(value: string): boolean;
}

/** Throws a SyntaxError for a bad regular expression. A dot matches a newline only in Prometheus 3. */
export function matcher(name: string, op: MatchOp, value: string, dotAll = true): Matcher {
  const isMatch = op.endsWith("~") ? compileRegex(value, { dotAll }).test : (text: string): boolean => text === value;
  return { name, op, value, test: op.startsWith("!") ? (text) => !isMatch(text) : isMatch };
}

export function matchesAll(matchers: readonly Matcher[], labels: Labels): boolean {
  return matchers.every((each) => each.test(labelValue(labels, each.name)));
}

export function formatMatcher({ name, op, value }: Matcher): string {
  return `${formatLabelName(name)}${op}${quote(value)}`;
}
