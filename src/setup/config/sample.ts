// The scrape is the truth: a shipped family is cut to fit it, and a declaration that contradicts it is refused.
import { SECOND } from "../../base/duration.js";
import { formatPlace, type Problem } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { didYouMean, nearest } from "../../base/suggest.js";
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import { type Family, type LabelRule, labelChoices } from "../../model/metrics/family.js";
import { fieldNamedBy } from "../../model/metrics/fields.js";
import {
  type Exposition,
  parseExposition,
  type SampledFamily,
  sampledBuckets,
  sampledLabelValues,
} from "../../prometheus/scrape/exposition.js";
import type { Declaration } from "./declaration.js";

/** A problem with a declaration, at `path` inside it. */
export type DeclarationProblem = Problem & { path: string[] };

export function readSamples(paths: string[]): Exposition {
  const merged = new Map<string, SampledFamily>();
  for (const family of paths.flatMap((path) => [...parseExposition(readSource(path)).values()])) {
    const known = merged.get(family.name);
    merged.set(family.name, known ? { ...known, series: [...known.series, ...family.series] } : family);
  }
  return merged;
}

function isOfType(family: Family, { type }: SampledFamily): boolean {
  const hasParts = type === "histogram" || type === "summary";
  return family.type === "histogram" ? hasParts : type === family.type || type === "unknown";
}

/** Undefined if the sample doesn't have the family. A label that has one value in the sample is a constant. */
export function fitToSample(family: Family, sample: Exposition, isOwn: boolean): Family | undefined {
  const sampled = sample.get(family.name);
  if (!sampled || !isOfType(family, sampled)) return undefined;
  const type = sampled.type === "summary" ? "summary" : family.type;
  if (sampled.series.length === 0) return { ...family, type, zero: false };
  const values = sampledLabelValues(sampled);
  const kept = Object.entries(family.labels).filter(([name]) => isOwn || values.has(name));
  // A team's own metric may share a shipped family's name and a label, and mean something else by them.
  const isOther = ([name, rule]: [string, LabelRule]): boolean => {
    const [field, named] = typeof rule === "string" ? [rule, []] : [rule.else, Object.values(rule.cases)];
    const others = values.get(name)!.filter((value) => !named.includes(value));
    return field.startsWith("$") && wrongValue(field, others) !== undefined;
  };
  if (!isOwn && kept.some(isOther)) return undefined;
  const labels = Object.fromEntries([
    ...[...values].map(([name, [first]]): [string, LabelRule] => [name, first!]),
    // A shipped family's constants are only its guesses.
    ...kept.filter(([, rule]) => isOwn || typeof rule !== "string" || fieldNamedBy(rule)),
  ]);
  const { hasAssumedBuckets: _, ...known } = family;
  return { ...known, type, labels, buckets: type === "histogram" ? sampledBuckets(sampled) : undefined };
}

export function contradictions(family: Family, declaration: Declaration, sample: Exposition): DeclarationProblem[] {
  const { name } = family;
  const sampled = sample.get(name);
  if (!sampled) {
    const next = nearest(name, sample.keys(), 1).length > 0 ? `${didYouMean(name, sample.keys())} ` : "";
    const unborn = "If it appears only after a failure, make one call fail and scrape again.";
    return [{ path: [], message: `the sample has no metric ${name}`, next: `${next}${unborn}` }];
  }
  const there = formatPlace(sampled.place);
  if (!isOfType(family, sampled)) {
    const kinds = {
      counter: "count",
      gauge: "inflight, status or constant",
      histogram: "time or size",
      summary: "time or size",
      unknown: "count, inflight, status or constant",
    };
    const message = `${name} is declared as a ${family.type}, but the sample has it as ${sampled.type} (${there})`;
    return [{ path: [], message, next: `Declare it with ${kinds[sampled.type]}.` }];
  }
  if (sampled.series.length === 0) return [];
  const faults = labelFaults(family, sampledLabelValues(sampled), there);
  const bounds = sampledBuckets(sampled).map(Number).join(", ");
  if (declaration.buckets && declaration.buckets.join(", ") !== bounds) {
    const message = `the sample has ${bounds ? `the buckets ${bounds}` : "no buckets"} for ${name} (${there})`;
    faults.push({ path: ["buckets"], message, next: "Remove `buckets`: the sample's are used." });
  }
  return faults;
}

function labelFaults({ name, labels }: Family, values: Map<string, string[]>, there: string): DeclarationProblem[] {
  const undeclared = [...values].filter(([label, seen]) => !Object.hasOwn(labels, label) && seen.length > 1);
  const declared = Object.entries(labels).flatMap(([label, rule]): DeclarationProblem[] => {
    const path = ["labels", label];
    const seen = values.get(label);
    const choices = labelChoices(rule);
    // A label that only failures carry is rightly absent from a healthy scrape.
    const isOfFailures =
      typeof rule === "string" ? rule === "$error_type" || rule === "$error_code" : choices.includes("");
    if (!seen) {
      const message = `the sample has no label "${label}" on ${name} (${there})`;
      return isOfFailures ? [] : [{ path, message, next: didYouMean(label, values.keys()) }];
    }
    const unseen = wrongValue(rule, seen);
    if (unseen === undefined) return [];
    const message = `in the sample, "${label}" of ${name} is ${listSome(seen)}, and never ${unseen} (${there})`;
    return [
      {
        path,
        message,
        next: "Use the sample's values. If this one appears only after a failure, cause one and scrape again.",
      },
    ];
  });
  return [
    ...declared,
    ...undeclared.map(([label, seen]) => ({
      path: ["labels"],
      message: `the sample has the label "${label}" on ${name}, which is ${listSome(seen)} (${there})`,
      next: "Say under `labels` what it stands for: a constant, a $field or a map from the outcome.",
    })),
  ];
}

const SHAPES = {
  $http_status: /^\d{3}$/,
  $http_class: /^\dxx$/,
  $verb: /^[A-Z_]+$/,
  $outcome: new RegExp(`^(${OUTCOMES.join("|")})$`),
};

/** The failures' values may be unborn in a healthy scrape, unless it has some other value that nothing explains. */
function wrongValue(rule: LabelRule, seen: string[]): string | undefined {
  const choices = labelChoices(rule);
  if (typeof rule === "string" && Object.hasOwn(SHAPES, rule)) {
    return seen.some((value) => SHAPES[rule as keyof typeof SHAPES].test(value)) ? undefined : `a value of ${rule}`;
  }
  if (choices.some(fieldNamedBy) || seen.every((value) => choices.includes(value))) return undefined;
  const unseen = choices.find((value) => !seen.includes(value));
  return unseen === undefined ? undefined : JSON.stringify(unseen);
}

export function listSome(values: readonly string[]): string {
  const shown = values.slice(0, 8).map((value) => JSON.stringify(value));
  if (values.length > shown.length) return `${shown.join(", ")} or ${values.length - shown.length} more`;
  return shown.length > 1 ? `${shown.slice(0, -1).join(", ")} or ${shown.at(-1)}` : shown.join();
}

/** A scrape doesn't say for how long its process has run. The calls that it counted do, at the config's rate. */
export function sampleAge(sample: Exposition, families: readonly Family[], rate: number): number | undefined {
  const calls = families
    .filter(({ source, measure }) => source === "handler" && (measure === "count" || measure === "time"))
    .map(({ name }) => (sample.get(name)?.series ?? []).filter((one) => [name, `${name}_count`].includes(one.name)))
    .map((series) => series.reduce((sum, { value }) => sum + value, 0));
  return (Math.max(0, ...calls) / rate) * SECOND || undefined;
}
