// What a label's sampled values suggest that it stands for.
import type { Outcome } from "../../mcp/protocol/outcome.js";
import { guessMap } from "./guess-metric.js";

export interface LabelGuess {
  rule: string | Record<string, string>;
  doubt?: string | undefined;
}

const HEALTHY = /^(ok|success(ful)?|succeeded|completed?|allowed|none|pass(ed)?|STATUS_CODE_(OK|UNSET))$/i;
const FAILED = /^(err(or)?(ed)?|fail(ed|ure)?|exception|internal(_error)?|server_error|STATUS_CODE_ERROR)$/i;

const MEANINGS: [RegExp, Outcome[]][] = [
  [/time.?out|timed.?out|deadline/i, ["timeout", "dependency_timeout"]],
  [/unknown.?tool|tool.?not.?found/i, ["unknown_tool"]],
  [/unauth|invalid.?token|expired|^auth/i, ["auth_invalid_token"]],
  [/forbidden|denied|scope/i, ["auth_insufficient_scope", "forbidden"]],
  [/rate.?limit|throttl/i, ["rate_limited"]],
];

const BY_VALUES: [RegExp, string][] = [
  [/^[1-5]xx$/, "$http_class"],
  [/^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/, "$verb"],
  [/^20\d\d-\d\d-\d\d$/, "$protocol"],
];

export interface LabelledMetric {
  name: string;
  layer: string;
  /** It counts only failures. */
  isOfFailures: boolean;
}

export const isToolLabel = (label: string): boolean => /(^|_)tool(_?name)?$/i.test(label);

const isErrorClass = (label: string): boolean => /error|reason|exception|cause/.test(label);

/** Whether the value says how a call ended. */
export function isOutcomeValue(label: string, value: string): boolean {
  return (
    HEALTHY.test(value) ||
    FAILED.test(value) ||
    /^([1-5](\d\d|xx)|true|false)$/i.test(value) ||
    (value === "" && isErrorClass(label))
  );
}

/** `values` are in order of traffic, most first. A failure's value that a healthy sample lacks may be among `inRules`. */
export function guessLabel(
  subject: LabelledMetric,
  label: string,
  values: string[],
  inRules: string[] = [],
): LabelGuess {
  const [busiest] = values as [string];
  const all = (pattern: RegExp): boolean => values.every((value) => pattern.test(value));
  if (all(/^[1-5]\d\d$/)) {
    if (subject.layer === "http" || subject.layer === "edge") return { rule: "$http_status" };
    return outcomeMap(
      subject,
      values,
      values.find((value) => value < "300"),
      values.findLast((value) => value >= "500") ?? "500",
    );
  }
  const field = BY_VALUES.find(([pattern]) => all(pattern))?.[1];
  if (field) return { rule: field };
  if (values.some((value) => /^(tools\/(call|list)|initialize)$/.test(value))) return { rule: "$method" };
  if (isToolLabel(label)) return { rule: "$tool" };
  if (all(/^(true|false)$/i) && /error|fail|success|ok/.test(label)) {
    const [yes, no] = /^[TF]/.test(busiest) ? ["True", "False"] : ["true", "false"];
    return /error|fail/.test(label) ? outcomeMap(subject, values, no, yes) : outcomeMap(subject, values, yes, no);
  }
  const healthy = values.find((value) => HEALTHY.test(value) || (value === "" && isErrorClass(label)));
  const failed = (values.length > 1 ? values : [...values, ...inRules]).find((value) => FAILED.test(value));
  if (healthy !== undefined || failed !== undefined || (subject.isOfFailures && isErrorClass(label))) {
    return outcomeMap(subject, values, healthy, failed);
  }
  const rule = values.find((value) => /mcp/i.test(value)) ?? busiest;
  return { rule, doubt: values.length > 1 ? `all MCP traffic has this one of its ${values.length} values` : undefined };
}

function outcomeMap(
  subject: LabelledMetric,
  values: string[],
  healthy: string | undefined,
  failed: string | undefined,
): LabelGuess {
  const meant = values.flatMap(
    (value) => MEANINGS.find(([pattern]) => pattern.test(value))?.[1].map((outcome) => [outcome, value]) ?? [],
  );
  const unexplained = values.find((value) => value !== healthy && !meant.some(([, taken]) => taken === value));
  const otherwise = failed ?? unexplained ?? "error";
  const base = subject.isOfFailures ? { else: otherwise } : guessMap(subject.name, healthy ?? "success", otherwise);
  const { else: last, ...cases } = { ...base, ...Object.fromEntries(meant) };
  const unseen = Object.values(base).filter((value) => !values.includes(value));
  const doubt =
    unseen.length > 0
      ? `"${unseen[0]}" is not in the sample, so check the server's code`
      : "which outcomes each value stands for";
  return { rule: { ...cases, else: last }, doubt };
}
