// What a case expected against what it got. Only what differs is shown, and each line points at its expectation.

import { groupBy } from "../../base/memo.js";
import { ownValue } from "../../base/own-value.js";
import type { Yaml } from "../files/yaml.js";
import { formatFloat } from "../promql/floats.js";
import { formatLabels, formatSeries, quote } from "../promql/labels.js";
import type { Labels } from "../promql/series.js";
import { byName } from "../rules/by-name.js";
import type { Sample } from "../rules/output-series.js";
import type { ExpectedAlert, ExpectedSample } from "./test-file.js";

export interface Difference {
  /** Absent for something that nothing expected. */
  node?: Yaml;
  message: string;
  /** Nothing came near what was expected. */
  isMissing?: boolean;
}

interface FiringAlert {
  labels: Labels;
  annotations: Labels;
}

/** To promtool, an empty value is not the same as none. */
function differingNames(expected: Labels, got: Labels): string[] {
  return Object.keys({ ...expected, ...got }).filter((name) => ownValue(expected, name) !== ownValue(got, name));
}

const identity = (labels: Labels): string => JSON.stringify(byName(labels));

function nearestTo<Got extends { labels: Labels }>(labels: Labels, candidates: Iterable<Got>): Got | undefined {
  let nearest: Got | undefined;
  let least = Infinity;
  for (const candidate of candidates) {
    const distance = differingNames(labels, candidate.labels).length;
    if (distance < least) [nearest, least] = [candidate, distance];
    if (least <= 1) break;
  }
  return nearest;
}

/** Sets the equal ones aside, then pairs each expected one that is left with the nearest that was got. */
function pairUp<Expected extends { labels: Labels }, Got extends { labels: Labels }>(
  expected: Expected[],
  got: Got[],
  isEqual: (expected: Expected, got: Got) => boolean,
): { pairs: [Expected, Got | undefined][]; surplus: Got[] } {
  const byLabels = groupBy(got, ({ labels }) => identity(labels));
  const left = new Set(got);
  const take = (one: Expected, accept: (got: Got) => boolean): Got | undefined => {
    const found = byLabels.get(identity(one.labels))?.find((other) => left.has(other) && accept(other));
    if (found) left.delete(found);
    return found;
  };
  const unequal = expected.filter((one) => !take(one, (other) => isEqual(one, other)));
  const namesakes = unequal.map((one) => take(one, () => true));
  const pairs = unequal.map((one, i): [Expected, Got | undefined] => {
    const nearest = namesakes[i] ?? nearestTo(one.labels, left);
    if (nearest) left.delete(nearest);
    return [one, nearest];
  });
  return { pairs, surplus: [...left] };
}

function describeEntries(noun: string, expected: Labels, got: Labels, nodeOf: (name: string) => Yaml): Difference[] {
  return differingNames(expected, got).map((name) => {
    const [wanted, found] = [ownValue(expected, name), ownValue(got, name)];
    const [left, right] = [wanted, found].map((value) => (value === undefined ? "none" : quote(value))) as [
      string,
      string,
    ];
    const node = nodeOf(name);
    if (left.length + right.length < 60 || !wanted || !found)
      return { node, message: `${noun} ${name}: expected ${left}, got ${right}` };
    const column = [...left].findIndex((character, i) => character !== [...right][i]);
    return {
      node,
      message: `${noun} ${name}:\n  expected ${left}\n  got      ${right}\n           ${"^".padStart(column + 1)}`,
    };
  });
}

export function alertDifferences(expected: ExpectedAlert[], got: FiringAlert[]): Difference[] {
  const { pairs, surplus } = pairUp(expected, got, (a, b) => differingNames(a.annotations, b.annotations).length === 0);
  const shown = ({ labels }: FiringAlert): string => formatLabels({ ...labels, alertname: "" });
  return [
    ...pairs.flatMap(([alert, near]) => {
      const { node } = alert;
      if (!near) return { node, message: `expected, but not firing: ${shown(alert)}`, isMissing: true };
      return [
        ...describeEntries("label", alert.labels, near.labels, (name) => node.at("exp_labels", name)),
        ...describeEntries("annotation", alert.annotations, near.annotations, (name) =>
          node.at("exp_annotations", name),
        ),
      ];
    }),
    ...surplus.map((alert) => ({ message: `firing, but not expected: ${shown(alert)}` })),
  ];
}

/** Whether no float lies between them. */
function areAdjacent(a: number, b: number): boolean {
  const [first, second] = new BigInt64Array(Float64Array.of(a, b).buffer);
  return first! - second! === 1n || second! - first! === 1n;
}

export function sampleDifferences(expected: ExpectedSample[], got: Sample[], fuzzy: boolean): Difference[] {
  const isEqual = (a: Sample, b: Sample): boolean => a.value === b.value || (fuzzy && areAdjacent(a.value, b.value));
  const { pairs, surplus } = pairUp(expected, got, isEqual);
  const shown = ({ labels, value }: Sample): string => `${formatSeries(labels)} ${formatFloat(value)}`;
  return [
    ...pairs.flatMap(([sample, near]) => {
      const { node } = sample;
      if (!near) return { node, message: `expected, but not returned: ${shown(sample)}`, isMissing: true };
      const labels = describeEntries("label", sample.labels, near.labels, () => node.at("labels"));
      if (isEqual(sample, near)) return labels;
      const values = `expected ${formatFloat(sample.value)}, got ${formatFloat(near.value)}`;
      return [
        ...labels,
        {
          node: node.at("value"),
          message: `value of ${formatSeries(near.labels)}: ${values}${adviceOn(sample.value, near.value)}`,
        },
      ];
    }),
    ...surplus.map((sample) => ({ message: `returned, but not expected: ${shown(sample)}` })),
  ];
}

function adviceOn(expected: number, got: number): string {
  if (Number.isNaN(expected) && Number.isNaN(got)) return "\n  NaN equals nothing. Test for it with x != bool x.";
  return areAdjacent(expected, got)
    ? "\n  They differ in the last bit, which fuzzy_compare: true allows in Prometheus 3."
    : "";
}
