// Prometheus's relabelling, as its configuration reference describes it.
import { createHash } from "node:crypto";
import type { Place } from "../../base/problem.js";
import { dropLabels, keepLabels, labelValue, withLabels } from "../promql/labels.js";
import { compileRegex } from "../promql/regex.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";

export const ACTIONS = [
  "replace",
  "keep",
  "drop",
  "keepequal",
  "dropequal",
  "hashmod",
  "labelmap",
  "labeldrop",
  "labelkeep",
  "lowercase",
  "uppercase",
] as const;

export interface Relabelling {
  place: Place;
  action: (typeof ACTIONS)[number];
  sourceLabels: readonly string[];
  separator: string;
  regex: string;
  targetLabel: string;
  replacement: string;
  modulus: number;
}

/** Undefined if the series is dropped. */
export function relabel(labels: Labels, steps: readonly Relabelling[], major: PrometheusMajor): Labels | undefined {
  return steps.reduce<Labels | undefined>((current, step) => current && apply(step, current, major), labels);
}

function apply(step: Relabelling, labels: Labels, major: PrometheusMajor): Labels | undefined {
  const regex = compileRegex(step.regex, { dotAll: major === 3 });
  const source = step.sourceLabels.map((name) => labelValue(labels, name)).join(step.separator);
  const matchingNames = (): string[] => Object.keys(labels).filter((name) => regex.test(name));
  const setTarget = (value: string): Labels => withLabels(labels, { [step.targetLabel]: value });
  switch (step.action) {
    case "keep":
    case "drop":
      return regex.test(source) === (step.action === "keep") ? labels : undefined;
    case "keepequal":
    case "dropequal":
      return (source === labelValue(labels, step.targetLabel)) === (step.action === "keepequal") ? labels : undefined;
    case "replace": {
      const name = regex.expand(source, step.targetLabel);
      const isName = name && (major === 3 || /^[a-zA-Z_]\w*$/.test(name));
      return isName ? withLabels(labels, { [name]: regex.expand(source, step.replacement)! }) : labels;
    }
    case "lowercase":
      return setTarget(source.toLowerCase());
    case "uppercase":
      return setTarget(source.toUpperCase());
    case "hashmod":
      return setTarget(String(createHash("md5").update(source).digest().readBigUInt64BE(8) % BigInt(step.modulus)));
    case "labelmap": {
      const copies = matchingNames().map((name) => [regex.expand(name, step.replacement), labels[name]]);
      return withLabels(labels, Object.fromEntries(copies));
    }
    case "labeldrop":
      return dropLabels(labels, matchingNames());
    case "labelkeep":
      return keepLabels(labels, matchingNames());
  }
}
