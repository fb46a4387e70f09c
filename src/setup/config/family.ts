// Turns one declaration into a family.

import type { BlindSide, Family, LabelRule } from "../../model/metrics/family.js";
import { declare, readsExchanges } from "../../model/metrics/family.js";
import { ANSWERED, FAILURES } from "../../model/metrics/fields.js";
import type { Declaration } from "./declaration.js";
import { LAYERS_OF_KEY, METRIC_KINDS } from "./declaration.js";
import type { DeclarationProblem } from "./sample.js";

/** What Prometheus's client libraries use when they are given none. */
const DEFAULT_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

export function declaredFamily(name: string, declaration: Declaration): Family {
  const { labels = {}, zero, exporter, target, untried } = declaration;
  const common = { name, help: "", labels, zero, target, untried, ...(exporter && { exporter }) };
  const { status, values, constant } = declaration;
  if (constant !== undefined)
    return declare({ ...common, source: "target", measure: "last", levels: [constant, constant] });
  if (status) {
    const levels = values && ([values.failed, values.ok] as const);
    return declare({
      ...common,
      source: "check",
      measure: "last",
      amount: status,
      levels,
      where: whereOf("check", declaration),
    });
  }
  const measure = METRIC_KINDS.find((kind) => declaration[kind]) as "count" | "time" | "size" | "inflight";
  const source = declaration[measure]!;
  const inMilliseconds = (declaration.unit ?? (/_(ms|millis|milliseconds)$/.test(name) ? "ms" : "s")) === "ms";
  const bounds = declaration.buckets ?? DEFAULT_BUCKETS.map((bound) => (inMilliseconds ? bound * 1000 : bound));
  const histogram = (measure === "time" || measure === "size") && { buckets: bounds.map(String), inMilliseconds };
  const blind = blindSidesOf(source, declaration);
  const cancels = declaration.hang_ups === "cancelled" && { endsOnCancel: true };
  return declare({ ...common, source, measure, where: whereOf(source, declaration), blind, ...cancels, ...histogram });
}

function blindSidesOf(source: Family["source"], { is_error, hang_ups, own_answers }: Declaration): Family["blind"] {
  const sees = { is_error: is_error && is_error === "failure", hang_ups: hang_ups && hang_ups === true, own_answers };
  const blind = (Object.keys(sees) as BlindSide[]).filter((key) => LAYERS_OF_KEY[key].includes(source) && !sees[key]);
  return Object.fromEntries(blind.map((key) => [key, sees[key] === undefined ? "default" : "stated"]));
}

/** A team's handler metric wraps its tools: it sees no other method, and no call that the SDK refuses for it. */
function whereOf(source: Family["source"], declaration: Declaration): Family["where"] {
  const { when = {}, labels = {}, inflight } = declaration;
  const where: Family["where"] = { ...when };
  const methods = declaration.methods ?? when.method ?? (source === "handler" ? ["tools/call"] : ["all"]);
  if (!methods.includes("all")) where.method = methods;
  if ((source === "http" || source === "edge") && !inflight) where.http_class ??= ANSWERED;
  if (when.outcome) where.outcome = when.outcome.flatMap((outcome) => (outcome === "failed" ? FAILURES : [outcome]));
  const mapsUnknown = (rule: LabelRule): boolean => typeof rule !== "string" && "unknown_tool" in rule.cases;
  const seesUnknown =
    declaration.unknown_tools ?? (when.outcome?.includes("unknown_tool") || Object.values(labels).some(mapsUnknown));
  if (source === "handler" && !seesUnknown) where.refused ??= ["no"];
  return where;
}

export function faultsOf(family: Family, declaration: Declaration, isSampled: boolean): DeclarationProblem[] {
  const { name, type, measure } = family;
  const faults: DeclarationProblem[] = [];
  const suffix = /_(bucket|sum|count)$/.exec(name)?.[0];
  if (name === "up" || name.trim() === "") {
    faults.push({
      path: [],
      message: `"${name}" can't be declared`,
      next: "Remove it. Every target has its own `up`.",
    });
  }
  if (type === "histogram" && suffix) {
    const next = `Declare ${name.slice(0, -suffix.length)}.`;
    faults.push({ path: [], message: `a histogram is declared without its ${suffix}`, next });
  }
  if (measure === "size" && !declaration.buckets && !isSampled) {
    faults.push({ path: ["size"], message: `${name} has no buckets`, next: "Give its `buckets`, or a `sample`." });
  }
  if (declaration.methods && !readsExchanges(family)) {
    faults.push({
      path: ["methods"],
      message: `${name} sees no requests, so it has no methods`,
      next: "Remove `methods`.",
    });
  }
  return faults;
}
