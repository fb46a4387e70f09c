import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { inspectRules, loadRules, parseRules } from "../../../src/prometheus/rules/load.js";
import { firedrill, folderWith } from "../../support/cli.js";

const plain = (name) => `groups:\n- name: g\n  rules:\n  - alert: ${name}\n    expr: up == 0\n`;
const indented = (text, by) => text.replace(/^(?=.)/gm, " ".repeat(by));
const operator = (name) => `kind: PrometheusRule\nspec:\n${indented(plain(name), 2)}`;
const names = ({ rules }) => rules.map(({ name }) => name);
const parse = (text, file = "r.yml") => parseRules([{ file, text }], 3);

describe("loading rules", () => {
  it("takes files, folders and globs, once each, and passes over what else lies there", () => {
    const folder = folderWith({
      "my rules [1]/a.yml": plain("A"),
      "my rules [1]/deep/b.yaml": operator("B"),
      "my rules [1]/a_test.yml": "rule_files: [a.yml]\ntests:\n- promql_expr_test:\n  - expr: up",
      "my rules [1]/deployment.yml": "{{- if .Values.on }}",
      "my rules [1]/secret.yml": "kind: Secret",
      "c.yml": `\ufeff${plain("C").replaceAll("\n", "\r\n")}`,
    });
    const patterns = ["my rules [1]", "*.yml", "./c.yml"].map((pattern) => `${folder}/${pattern}`);
    expect(names(loadRules(patterns, 3))).toEqual(["A", "B", "C"]);
  });

  it("reports every problem, and keeps the good rules", () => {
    const folder = folderWith({
      "a.yml": `${plain("A")}  - alert: B\n    expr: |\n      sum(up)\n        / rate(up)\n  - {alert: C, expr: up, fro: 5m}\n`,
      "b.yml": "groups: [",
      "c.yml": `${plain("D")}    annotations:\n      text: "is {{ $value | humanise }}"\n`,
    });
    const { ruleSet, problems } = inspectRules([folder, join(folder, "none*.yml")], 3);
    expect(names(ruleSet)).toEqual(["A"]);
    expect(problems).toMatchObject([
      { line: 9, column: 16, length: 2, message: expect.stringContaining("invalid PromQL") },
      { line: 10, message: 'unknown key "fro"', next: 'Did you mean "for"?' },
      { file: join(folder, "b.yml"), message: expect.stringContaining("invalid YAML") },
      { line: 7, column: 29, length: 8, next: 'Did you mean "humanize"?' },
      { message: "there are no Prometheus rules here" },
    ]);
  });

  it("finds rules among the objects and routes of one stream", () => {
    const configMap = `kind: ConfigMap\ndata:\n  a.rules: |\n${indented(plain("B"), 4)}`;
    const stream = ["kind: Service", operator("A"), "route: {receiver: a}", configMap, plain("C"), plain("D")].join(
      "\n---\n",
    );
    const ruleSet = parse(stream, "<stdin>");
    expect(names(ruleSet)).toEqual(["A", "B", "C", "D"]);
    const { line, column } = ruleSet.rules[1].node.at("expr").placeIn(3, 5);
    expect(stream.split("\n")[line - 1].slice(column - 1)).toBe("== 0");
  });

  it.each([
    ["apiVersion: 1\ngroups:\n- {orgId: 1, name: g, rules: [{title: A, condition: C}]}", "Grafana-managed"],
    ["kind: GrafanaAlertRuleGroup\nspec: {}", "Grafana-managed"],
    [plain("A").replace("0", "{{ .Values.limit }}"), "r.yml:5:17: this is an unrendered Helm template"],
    [`${plain("A")}---\n${plain("B")}`, "r.yml:7:1: Prometheus reads only the first YAML document"],
    ["kind: Deployment", "none of these Kubernetes objects holds Prometheus rules"],
    [`kind: PrometheusRule\n${plain("A")}`, /r.yml:2:1: these rules are not where.*spec\.groups/s],
    ["- alert: A\n  expr: up", /r.yml:1:\d: these rules are not where.*"groups"/s],
    [`${plain("A")}    annotations:\n      summary: Error: down`, /r.yml:7:.*Put the value in quotes/s],
    [`${plain("A")}    expr: up`, /r.yml:6:.*Remove one of the two/s],
    [`${plain("A")}    fro: 5m`.replaceAll("\n", "\r"), "r.yml:6:5: unknown key"],
    [plain("A").replace("up ", "up{job=“a”} "), "only plain quotes"],
    [plain("A").replace("up ", 'up{job=~"(?!a).*"} '), "use !~"],
    [`${plain("A")}    labels: {a: "{{ $labels.app/name }}"}`, 'index $labels "name"'],
    ["rule_files: [a.yml]", "this is not a rule file"],
    [`${plain("A")}    labels:\n      at: {{ $labels.pod }}`, "r.yml:7:7: at must be text"],
    [`${plain("A")}    for: 300`, "r.yml:6:5: for must be a duration"],
    [`${plain("A")}    record: r`, "exactly one of"],
  ])("refuses %j", (text, message) => {
    expect(() => loadRules([join(folderWith({ "r.yml": text }), "r.yml")], 3)).toThrow(message);
  });

  it("refuses a folder or a stream in which it finds no rule", async () => {
    const folder = folderWith({ "r.yml": operator("A").replace("PrometheusRule", "Widget") });
    expect(() => loadRules([folder], 3)).toThrow("there are no Prometheus rules here");
    expect(await firedrill(["run", "healthy", "--rules", "-"], { cwd: folder })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/<stdin>: there are no Prometheus rules here.*succeeded/s),
    });
  }, 60_000);

  it("merges anchors and a group's labels", () => {
    const { rules } = parse(`groups:
- name: g
  labels: {team: a, severity: low}
  rules:
  - &base {alert: A, expr: up, for: 5m, labels: {severity: high, __proto__: x}}
  - {<<: *base, alert: B}`);
    expect(rules[1]).toMatchObject({ index: 1, name: "B", holdFor: 300_000 });
    expect(Object.entries(rules[1].labels)).toEqual([
      ["team", "a"],
      ["severity", "high"],
      ["__proto__", "x"],
    ]);
  });
});
