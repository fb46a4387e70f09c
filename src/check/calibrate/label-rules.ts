// From the values that labels had, and the requests that were counted at all, to `labels` and `when`.

import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import { CAUSES, type Field } from "../../model/metrics/fields.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { REPLICA } from "./experiment.js";

/** As firedrill.yaml has them. */
export type WrittenRule = string | Record<string, string>;
export type WrittenWhen = string | string[] | Record<string, string[]>;

/** One kind of request: its fields, and the labels that it was counted under, if it was. */
export interface Example {
  fields: Labels;
  labels: Labels | undefined;
}

const COPIED: Field[] = ["tool", "method", "http_status", "http_class", "verb", "protocol", "error_code"];
export const EXAMPLE_FIELDS: Field[] = [...COPIED, "outcome", "cause"];

type Pair = [fields: Labels, value: string];

export function fitLabels(examples: Example[], isHttp: boolean): Record<string, WrittenRule> | undefined {
  const counted = examples.filter(({ labels }) => labels);
  const names = [...new Set(counted.flatMap(({ labels }) => Object.keys(labels!)))];
  const rules = names.map((name) => [
    name,
    fitRule(
      counted.map(({ fields, labels }) => [fields, labelValue(labels!, name)]),
      isHttp,
    ),
  ]);
  return rules.every(([, rule]) => rule !== undefined) ? Object.fromEntries(rules) : undefined;
}

/** The plainest rule that gives each value: a field, a constant, a field with exceptions, or a map. */
function fitRule(pairs: Pair[], isHttp: boolean): WrittenRule | undefined {
  const holds = (field: Field): Pair[] => pairs.filter(([fields, value]) => fields[field] === value);
  const distinct = new Set(pairs.map(([, value]) => value));
  const copied = COPIED.find((field) => holds(field).length === pairs.length);
  if (copied) return `$${copied}`;
  if (distinct.size === 1) return distinct.has(REPLICA) ? "$replica" : pairs[0]![1];
  if (distinct.size > 2 && holds("outcome").length === pairs.length) return "$outcome";

  for (const field of COPIED.filter((one) => holds(one).some(([, value]) => value !== ""))) {
    for (const of of isHttp ? (["http_status", "outcome"] as const) : (["outcome", "cause"] as const)) {
      const choices = pairs.map(([fields, value]): Pair => [fields, fields[field] === value ? `$${field}` : value]);
      const map = mapOf(of, choices, `$${field}`);
      if (map) return map;
    }
  }
  const valueAt = (field: Field, key: string): string | undefined =>
    pairs.find(([fields]) => fields[field] === key)?.[1];
  // An HTTP status stands for the others. Of a tool's failures, a raised error stands for those that we can't cause.
  const failure = isHttp
    ? (valueAt("http_class", "5xx") ?? valueAt("http_status", "400") ?? valueAt("http_class", "4xx"))
    : (valueAt("cause", "tool_error") ?? valueAt("outcome", "transport_error") ?? valueAt("outcome", "tool_error"));
  const usual = valueAt("outcome", "ok") ?? pairs[0]![1];
  const namesTool = pairs.every(([{ tool }, value]) => value.includes(tool!));
  const isRefusal = ([{ http_status }]: Pair): boolean => ["400", "401", "403"].includes(http_status!);
  const call = valueAt("method", "tools/call") ?? usual;
  return (
    (namesTool ? mapOf("tool", pairs, call) : undefined) ??
    (isHttp && !pairs.some(isRefusal) ? mapOf("outcome", pairs, usual) : undefined) ??
    mapOf("outcome", pairs, failure ?? usual) ??
    mapOf("cause", pairs, failure ?? usual) ??
    mapOf("method", pairs, valueAt("method", "tools/list") ?? call)
  );
}

/** Undefined if one value of the field went with two of the label. */
function mapOf(field: Field, pairs: Pair[], otherwise: string): Record<string, string> | undefined {
  const cases = new Map(pairs.map(([fields, value]) => [fields[field]!, value]));
  if (pairs.some(([fields, value]) => cases.get(fields[field]!) !== value)) return undefined;
  const special = [...cases].filter(([, value]) => value !== otherwise);
  return { ...(field !== "outcome" && { of: `$${field}` }), ...Object.fromEntries(special), else: otherwise };
}

/** A family that skips one of these skips the other. */
const AUTH = ["auth_invalid_token", "auth_insufficient_scope"];

/** `{}` if it counted every example. Undefined if no outcome tells the counted ones from the others. */
export function fitWhen(examples: Example[], isHttp: boolean): { when?: WrittenWhen } | undefined {
  if (examples.every(({ labels }) => labels)) return {};
  for (const field of ["outcome", "cause"] as const) {
    const valuesOf = (isCounted: boolean): string[] => [
      ...new Set(examples.filter(({ labels }) => !!labels === isCounted).map(({ fields }) => fields[field]!)),
    ];
    const [seen, missed] = [valuesOf(true), valuesOf(false)];
    if (seen.some((value) => missed.includes(value))) continue;
    const isGeneral = isHttp
      ? !missed.includes("protocol_error") &&
        (seen.includes("ok") || (seen.includes("protocol_error") && seen.length > 1))
      : seen.includes("tool_error") ||
        seen.includes("transport_error") ||
        (seen.includes("ok") && !missed.includes("tool_error"));
    const skipped = missed.some((value) => AUTH.includes(value)) ? [...missed, ...AUTH] : missed;
    const all: readonly string[] = field === "cause" ? CAUSES : OUTCOMES;
    const values = isGeneral ? all.filter((value) => !skipped.includes(value)) : seen;
    if (field === "cause") return { when: { cause: values } };
    if (isGeneral && missed.join() === "ok") return { when: "failed" };
    return { when: values.length === 1 ? values[0]! : values };
  }
  // A body parser's count of its own errors.
  const isUnparsed = ({ fields }: Example): boolean => fields.verb === "POST" && fields.method === "";
  const isParsers = isHttp && examples.every((one) => !!one.labels === isUnparsed(one));
  return isParsers ? { when: { verb: ["POST"], method: [""] } } : undefined;
}
