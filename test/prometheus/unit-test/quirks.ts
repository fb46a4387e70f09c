// Corners of promtool's file format and of rule evaluation. Each verdict is checked against the real program too.
import { join } from "node:path";
import { folderWith } from "../../support/cli.js";

const series = (values, name = "a") => `input_series: [{series: '${name}', values: ${values}}]`;
const expects = (expr, samples, time = "0m") =>
  `promql_expr_test: [{expr: '${expr}', eval_time: ${time}, exp_samples: [${samples}]}]`;
const valueAt = (values, time, value) =>
  `${series(values)}, ${expects("a", value === undefined ? "" : `{labels: a, value: ${value}}`, time)}`;
const fires = (alerts, time = "0m") => `alert_rule_test: [{alertname: A, eval_time: ${time}, exp_alerts: [${alerts}]}]`;
const group = (rules, more = "") => `groups: [{name: g, ${more} rules: [${rules}]}]`;
const alert = (more = "") => group(`{alert: A, expr: a, ${more}}`);
const ONE = series("1x9");

/** [name, verdict (or one for each major), test, rule file, more keys of the test file] */
export const CASES = [
  ["a run of gaps", "pass", valueAt("_x3 7", "3m", 7)],
  ["a falling run", "pass", valueAt("-1-2x3", "3m", -7)],
  ["repeated addition", "pass", valueAt("0+0.1x3", "3m", "0.30000000000000004")],
  ["0x10 as a run", "pass", valueAt("0x10", "10m", 0)],
  ["an octal value", "pass", valueAt("010", "0m", 8)],
  ["exponents", "pass", valueAt("1e3+1e-1x1", "1m", "1000.1")],
  ["infinity", "pass", valueAt("+Inf -inf", "1m", "-.inf")],
  ["NaN, which equals nothing", "fail", valueAt("NaN", "0m", ".nan")],
  ["a run of NaN", "fail", valueAt("NaNx3", "9m")],
  ["a staleness marker", "pass", valueAt("1 stale", "1m")],
  ["no values", "pass", valueAt("''", "0m")],
  ["a step without a count", "fail", valueAt("1+1", "9m")],
  ["commas", "fail", valueAt("'1, 2'", "9m")],
  ["values on two lines", "fail", valueAt('"1\\n2"', "9m")],
  ["a sample after the last evaluation", "pass", `interval: 30s, ${valueAt("1 2", "45s", 1)}`],
  ["the end of the lookback", ["pass", "fail"], valueAt("1", "5m", 1)],
  ["a time without a unit", "fail", valueAt("1", "60", 1)],
  ["a time of 0", "pass", valueAt("1", "0", 1)],
  [
    "a blank line, which ends the input",
    "pass",
    `input_series: [{series: b, values: "1\\n"}, {series: a, values: 1}], ${expects("a", "")}`,
  ],
  [
    "a series given twice",
    "pass",
    `input_series: [{series: a, values: 1}, {series: a, values: _ 2}], ${expects("a", "")}`,
  ],
  [
    "loose spelling",
    "pass",
    `${series("1", 'a{ b = `c` , d="", }')}, ${expects("a", `{labels: '{__name__="a",b="c"}', value: 1}`)}`,
  ],
  ["a space before the labels", "fail", `${series("1", 'a {b="c"}')}, ${expects("b", "")}`],
  ["a label given twice", "fail", `${series("1", 'a{b="c",b="d"}')}, ${expects("b", "")}`],
  ["a name given twice", "pass", `${series("1", 'a{__name__="b"}')}, ${expects("a", "{labels: 'a {}', value: 1}")}`],
  ["a value in quotes", "fail", valueAt("1", "0m", "'1'")],
  ["a value that is quoted elsewhere", "pass", valueAt("'1'", "0m", 1)],
  ["a limit in quotes", "fail", fires(""), group("", "limit: '1',")],
  ["a matcher as a series", "fail", `${series("1", 'a{b=~"c"}')}, ${expects("b", "")}`],
  ["an unquoted label value", "fail", `${series("1", "a{b=c}")}, ${expects("b", "")}`],
  ["a quoted name", ["fail", "pass"], `${series("1", '{"a.b", "c.d"="e"}')}, ${expects("b", "")}`],
  [
    "a series without a name",
    "pass",
    `${series("1", '{b="c"}')}, ${expects('{b="c"}', `{labels: '{b="c"}', value: 1}`)}`,
  ],
  ["an empty label in a sample", "pass", `${ONE}, ${expects("a", `{labels: 'a{b=""}', value: 1}`)}`],
  ["a scalar, with no labels or value", "pass", expects("0", "{}")],
  ["a range", "fail", expects("a[1m]", "")],
  ["the last bit", "fail", expects("0.1 + 0.2", "{value: 0.3}")],
  ["fuzzy_compare", ["fail", "pass"], expects("0.1 + 0.2", "{value: 0.3}"), "", "fuzzy_compare: true"],
  ["an unknown key", "fail", "promql_expr_tests: []"],
  ["a misspelt alert", "pass", `${ONE}, ${fires("")}`, group("{alert: B, expr: a}")],
  [
    "scalars as typed",
    "pass",
    `${ONE}, ${fires("{exp_labels: {a: '1.0', b: 'on', c: 007}}")}`,
    alert("labels: {a: 1.0, b: on, c: '007', d: }"),
  ],
  ["an empty annotation left out", "fail", `${ONE}, ${fires("{}")}`, alert("annotations: {a: '{{ $labels.a }}'}")],
  [
    "an empty annotation",
    "pass",
    `${ONE}, ${fires("{exp_annotations: {a: }}")}`,
    alert("annotations: {a: '{{ $labels.a }}'}"),
  ],
  ["an empty label", "fail", `${ONE}, ${fires("{exp_labels: {a: ''}}")}`, alert()],
  ["an empty expected alert", "pass", `${ONE}, ${fires("~")}`, alert()],
  ["an empty rule", "pass", `${ONE}, ${fires("{}")}`, group("~, {alert: A, expr: a}")],
  ["a time between evaluations", "pass", `${ONE}, ${fires("", "119s")}`, alert("for: 90s")],
  [
    "a group's interval, which is ignored",
    "pass",
    `${ONE}, ${fires("{}", "1m")}`,
    group("{alert: A, expr: a, for: 1m}", "interval: 1h,"),
  ],
  [
    "a group's labels",
    ["fail", "pass"],
    `${ONE}, ${fires("{exp_labels: {a: b, c: e}}")}`,
    group("{alert: A, expr: a, labels: {c: e}}", "labels: {a: b, c: d},"),
  ],
  ["a scalar rule", "pass", fires("{}"), group("{alert: A, expr: 0}")],
  ["a rule that is a range", "fail", `${ONE}, ${fires("")}`, group("{alert: A, expr: 'a[1m]'}")],
  ["a rule that is an empty range", "fail", fires(""), group("{alert: A, expr: 'a[1m]'}")],
  [
    "two alerts of one name",
    "pass",
    `${ONE}, ${fires("{}, {}", "1m")}`,
    group("{alert: A, expr: a}, {alert: A, expr: a}"),
  ],
  [
    "two that begin apart",
    "fail",
    `${series("1 2")}, ${fires("{}, {}", "1m")}`,
    group("{alert: A, expr: a}, {alert: A, expr: a > 1}"),
  ],
  ["two rules writing one series", "fail", expects("b", ""), group("{record: r, expr: 1}, {record: r, expr: 2}")],
  ["a rule writing over the input", "fail", `${ONE}, ${expects("b", "")}`, group("{record: a, expr: 2}")],
  [
    "a rule taking over from a later one",
    "pass",
    `${series("1 2")}, ${expects("r", "{labels: r, value: 2}", "1m")}`,
    group("{record: r, expr: a > 1}, {record: r, expr: a < 2}"),
  ],
  [
    "a rule taking over from an earlier one",
    "fail",
    `${series("1 2")}, ${expects("b", "", "1m")}`,
    group("{record: r, expr: a < 2}, {record: r, expr: a > 1}"),
  ],
  [
    "a query of a recorded series",
    "pass",
    fires("{exp_annotations: {a: 7}}"),
    group(`{record: r, expr: 7}, {alert: A, expr: 1, annotations: {a: '{{ query "r" | first | value }}'}}`),
  ],
  ["a second document", "pass", `${ONE}, ${fires("")}`, `groups: []\n---\n${alert()}`],
  ["a repeated group", "fail", fires(""), "groups: [{name: g}, {name: g}]"],
  ["a for on a recording rule", "fail", fires(""), group("{record: r, expr: a, for: 1m}")],
  ["a dotted record", ["fail", "pass"], fires(""), group("{record: r.s, expr: a}")],
  ["a dashed label", ["fail", "pass"], fires(""), alert("labels: {a-b: c}")],
  ["a fractional for", "fail", fires(""), alert("for: 1.5m")],
  ["an unknown key of a rule", "fail", fires(""), alert("severity: page")],
];

export function filesOf(cases) {
  const files = cases.flatMap(([, , test, rules = "", more = ""], i) => [
    [`${i}/.rules.yml`, rules],
    [`${i}/test.yml`, `rule_files: ["*rules.yml", .rules.yml, missing.yml]\n${more}\ntests: [{${test}}]`],
  ]);
  const folder = folderWith(Object.fromEntries(files));
  return cases.map((_, i) => join(folder, String(i), "test.yml"));
}

export const byName = (statuses) => Object.fromEntries(CASES.map(([name], i) => [name, statuses[i]]));
export const verdictsOn = (major) =>
  byName(CASES.map(([, verdict]) => (Array.isArray(verdict) ? verdict[major - 2] : verdict)));
