// A promtool unit-test file, as data.
import { MINUTE, SECOND } from "../../base/duration.js";
import { InputError } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { durationField, flag, float, items, onlyKeys, refuse, refuseQuoted, text, textMap } from "../files/fields.js";
import { parseDocuments, type Yaml } from "../files/yaml.js";
import { PromqlError } from "../promql/error.js";
import { withLabels } from "../promql/labels.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { readMetric } from "./notation.js";

export interface ExpectedAlert {
  node: Yaml;
  labels: Labels;
  annotations: Labels;
}

export interface ExpectedSample {
  node: Yaml;
  labels: Labels;
  value: number;
}

interface Case<Expected> {
  node: Yaml;
  /** Milliseconds from the test's start. */
  time: number;
  expected: Expected[];
}

export type AlertCase = Case<ExpectedAlert> & { name: string };
export type QueryCase = Case<ExpectedSample>;

export interface Test {
  node: Yaml;
  name: string;
  start: number;
  /** Between the values of its input series. */
  interval: number;
  externalLabels: Labels;
  externalUrl: string;
  alerts: AlertCase[];
  queries: QueryCase[];
}

export interface TestFile {
  ruleFiles: Yaml[];
  evaluationInterval: number;
  groupOrder: string[];
  fuzzy: boolean;
  tests: Test[];
}

const FILE_KEYS = ["rule_files", "evaluation_interval", "group_eval_order", "tests", "fuzzy_compare"];
const TEST_KEYS = [
  "name",
  "interval",
  "input_series",
  "alert_rule_test",
  "promql_expr_test",
  "external_labels",
  "external_url",
  "start_timestamp",
];

export function readTestFile(source: Source, major: PrometheusMajor): TestFile {
  const [root] = parseDocuments(source);
  if (!root) return { ruleFiles: [], evaluationInterval: MINUTE, groupOrder: [], fuzzy: false, tests: [] };
  if (root.at("groups").value !== undefined) {
    refuse(
      root.at("groups"),
      "this is a rule file, not a test file",
      'Pass the file that has "rule_files" and "tests".',
    );
  }
  onlyKeys(root, FILE_KEYS);
  const evaluationInterval = durationField(root.at("evaluation_interval")) || MINUTE;
  const order = items(root.at("group_eval_order"));
  const groupOrder = order.map(text);
  const repeated = order.find((node, i) => groupOrder.indexOf(text(node)) < i);
  if (repeated) refuse(repeated, `"${text(repeated)}" is in group_eval_order twice`, "Remove one.");
  return {
    ruleFiles: items(root.at("rule_files")),
    evaluationInterval,
    groupOrder,
    fuzzy: flag(since3(root.at("fuzzy_compare"), major)) ?? false,
    tests: items(root.at("tests")).map((node) => readTest(node, evaluationInterval, major)),
  };
}

function since3(node: Yaml, major: PrometheusMajor): Yaml {
  if (major === 3 || node.value === undefined) return node;
  return refuse(node, `${String(node.path.at(-1))} needs Prometheus 3`, "Remove it, or use --prometheus 3.");
}

function readTest(node: Yaml, evaluationInterval: number, major: PrometheusMajor): Test {
  onlyKeys(node, TEST_KEYS);
  return {
    node,
    name: text(node.at("name")),
    start: readStart(since3(node.at("start_timestamp"), major)),
    interval: durationField(node.at("interval")) || evaluationInterval,
    externalLabels: textMap(node.at("external_labels")),
    externalUrl: text(node.at("external_url")),
    alerts: items(node.at("alert_rule_test")).map(readAlertCase),
    queries: items(node.at("promql_expr_test")).map((query) => readQueryCase(query, major)),
  };
}

function readStart(node: Yaml): number {
  const typed = text(node);
  const start = /^\d{4}-\d\d-\d\dT.*(Z|[-+]\d\d:\d\d)$/.test(typed)
    ? Date.parse(typed)
    : Math.floor(Number(typed) * SECOND);
  return Number.isFinite(start)
    ? start
    : refuse(node, `"${typed}" is not a time`, "Write Unix seconds, or a time such as 2027-01-01T00:00:00Z.");
}

function readAlertCase(node: Yaml): AlertCase {
  onlyKeys(node, ["eval_time", "alertname", "exp_alerts"]);
  const name = text(node.at("alertname")) || refuse(node, "this case names no alert", 'Add "alertname".');
  const expected = items(node.at("exp_alerts")).map((alert) => {
    onlyKeys(alert, ["exp_labels", "exp_annotations"]);
    return {
      node: alert,
      labels: { ...textMap(alert.at("exp_labels")), alertname: name },
      annotations: textMap(alert.at("exp_annotations")),
    };
  });
  return { node, name, time: durationField(node.at("eval_time")) ?? 0, expected };
}

function readQueryCase(node: Yaml, major: PrometheusMajor): QueryCase {
  onlyKeys(node, ["eval_time", "expr", "exp_samples"]);
  const expected = items(node.at("exp_samples")).map((sample) => {
    onlyKeys(sample, ["labels", "value", "histogram"]);
    if (text(sample.at("histogram")))
      refuse(sample.at("histogram"), "native histograms are not supported", "Run this file with promtool.");
    return {
      node: sample,
      labels: readLabels(sample.at("labels"), major),
      value: float(refuseQuoted(sample.at("value"))) ?? 0,
    };
  });
  return { node, time: durationField(node.at("eval_time")) ?? 0, expected };
}

function readLabels(node: Yaml, major: PrometheusMajor): Labels {
  const typed = text(node).trimEnd();
  try {
    const { labels, end } = readMetric(typed, major);
    if (end < typed.length) throw new PromqlError(`unexpected ${typed.slice(end)}`, { from: end, to: typed.length });
    return withLabels(labels, {});
  } catch (error) {
    if (!(error instanceof PromqlError)) throw error;
    throw new InputError({
      ...node.placeIn(error.from, error.to),
      message: `invalid labels: ${error.message}`,
      next: `Write them as 'name{label="value"}'.`,
    });
  }
}
