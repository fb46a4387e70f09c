import { describe, expect, it } from "vitest";
import { firedrill, folderWith } from "../support/cli.js";

const RULES = `kind: PrometheusRule
spec:
  groups:
  - name: mcp
    rules:
    - alert: ServerDown
      expr: up{job="mcp"} == 0
      for: 5m
      labels: {severity: page}
      annotations: {summary: "{{ $labels.job }} has not answered for five minutes"}
`;

const test = ({
  time = "6m",
  alert = "ServerDown",
  severity = "page",
  word = "five",
  values = "1 0x9",
  count = 1,
} = {}) => `rule_files: [rules.yml]
tests:
- name: outage
  input_series:
  - {series: 'up{job="mcp"}', values: ${values}}
  alert_rule_test:
  - eval_time: ${time}
    alertname: ${alert}
    exp_alerts:
    - exp_labels: {job: mcp, severity: ${severity}}
      exp_annotations: {summary: mcp has not answered for ${word} minutes}
  promql_expr_test:
  - expr: count(up)
    exp_samples: [{value: ${count}}]
`;

const run = (files, ...flags) =>
  firedrill(["rules", "test", ...Object.keys(files), ...flags], { cwd: folderWith({ "rules.yml": RULES, ...files }) });

describe("rules test", { timeout: 30_000 }, () => {
  it("passes, on wrapped rules", async () => {
    expect(await run({ "t.yml": test() })).toMatchObject({
      code: 0,
      stdout: "pass  t.yml (2 cases)\n\n1 of 1 file passed, as Prometheus 3\n",
    });
  });

  it("follows a silent alert into its recording rule, and speaks of the one evaluation", async () => {
    const rules = `groups: [{name: g, rules: [{record: down, expr: up == 0}, {alert: ServerDown, expr: down}]}]`;
    const cwd = folderWith({ "rules.yml": rules, "t.yml": test({ values: "1x9" }) });
    const { stdout } = await firedrill(["rules", "test", "t.yml"], { cwd });
    expect(stdout).toMatch(/it reads down, which its rule left empty\n.*up\{job="mcp"} is 1, which is not == 0\n\n/);
  });

  it("says when a failing file passes as the other version", async () => {
    const { code, stdout } = await run({ "t.yml": test({ time: "5m", values: "0" }) });
    expect(code).toBe(1);
    expect(stdout).toMatch(/its last sample was at 0s.*passes as Prometheus 2.*--prometheus 2/s);
  });

  it("shows only what differs, at its line, and why an alert was silent", async () => {
    const { code, stdout } = await run({
      "differs.yml": test({ severity: "ticket", word: "ten", count: 2 }),
      "early.yml": test({ time: "5m" }),
      "misspelt.yml": test({ alert: "ServerDwon" }),
    });
    expect(code).toBe(1);
    expect(stdout).toBe(`FAIL  differs.yml (2 failures in 2 cases)
  differs.yml:7:5: ServerDown at 6m, in "outage"
    line 10: label severity: expected "ticket", got "page"
    line 11: annotation summary:
      expected "mcp has not answered for ten minutes"
      got      "mcp has not answered for five minutes"
                                         ^
  differs.yml:13:5: count(up) at 0s, in "outage"
    line 14: value of {}: expected 2, got 1
FAIL  early.yml (1 failure in 2 cases)
  early.yml:7:5: ServerDown at 5m, in "outage"
    line 10: expected, but not firing: {job="mcp", severity="page"}
    rules.yml:8:7: {job="mcp", severity="page"} has been pending for 4m of 5m
FAIL  misspelt.yml (1 failure in 2 cases)
  misspelt.yml:7:5: ServerDwon at 6m, in "outage"
    line 8: no rule is named "ServerDwon". Did you mean "ServerDown"?

0 of 3 files passed, as Prometheus 3
`);
  });

  it("points into the expression that returned nothing", async () => {
    expect((await run({ "t.yml": test({ values: "1x9" }) })).stdout).toMatch(/^ {4}rules.yml:7:\d+: /m);
  });

  it("gives every file's result beside a bad one, and exits 2", async () => {
    const files = {
      "bad.yml": test({ values: "1 2y3" }),
      "native.yml": test({ values: "'{{sum:1}}'" }),
      "good.yml": test(),
    };
    const { code, json, stderr } = await run(files, "missing.yml", "--json", "--prometheus", "2");
    expect(code).toBe(2);
    expect(json.files.map(({ file, status }) => `${file} ${status}`)).toEqual([
      "bad.yml fail",
      "native.yml fail",
      "good.yml pass",
      "missing.yml fail",
    ]);
    expect(stderr).toContain('bad.yml:5:41: invalid series: "2y3" is not a value');
    expect(stderr).toContain("native histograms are not supported");
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  it("warns of what cannot fail, and refuses a test past the limits", async () => {
    const hollow = "rule_files: [rule.yml]\ntests:\n- alert_rule_test: [{alertname: ServerDown}]";
    const { json } = await run(
      { "hollow.yml": hollow, "long.yml": test({ time: "100y", values: "1x999999999999" }), "empty.yml": "" },
      "--json",
    );
    expect(json.files).toMatchObject([
      {
        status: "pass",
        warnings: [{ message: 'no file matches "rule.yml"' }, { message: expect.stringContaining("cannot fail") }],
      },
      { status: "fail", errors: [{ message: expect.stringContaining("the limit") }] },
      { status: "pass", warnings: [{ message: expect.stringContaining("no case") }] },
    ]);
  });
});
