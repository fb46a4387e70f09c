import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { readSource } from "../../../src/base/read.js";
import { parseDocuments } from "../../../src/prometheus/files/yaml.js";
import { inspectRules, loadRules } from "../../../src/prometheus/rules/load.js";
import { runTestFiles } from "../../../src/prometheus/unit-test/run-file.js";
import { folderWith } from "../../support/cli.js";
import { corpus, has } from "../../support/needs.js";
import { promtoolVerdicts } from "./support.js";

const read = (file) => readFileSync(file, "utf8");
const yamlFiles = (folder) =>
  readdirSync(corpus(folder), { recursive: true })
    .filter((file) => /\.ya?ml$/.test(file))
    .map((file) => corpus(folder, file));
const testFiles = () => yamlFiles("rule-tests").filter((file) => /^tests:/m.test(read(file)));

/** promtool 2.53 and 3.5 take a minute over this one. */
const SLOW = { file: "search_api_v2_tests.yaml", 2: "fail", 3: "pass" };

describe.skipIf(!has.corpus)("public rules", { timeout: 180_000 }, () => {
  it.each([2, 3])("all load as Prometheus %i", (major) => {
    const typed = yamlFiles("rules").flatMap((file) => read(file).match(/^ *- (alert|record):/gm) ?? []);
    expect(loadRules([corpus("rules")], major).rules).toHaveLength(typed.length);
  });

  it("of MCP servers load, but for what Prometheus refuses too", () => {
    const { ruleSet, problems } = inspectRules([corpus("teams")], 3);
    expect(ruleSet.rules.length).toBeGreaterThan(50);
    expect(new Set(problems.map(({ message }) => message))).toEqual(
      new Set(['invalid template: function "mul" is not defined', "this is an unrendered Helm template"]),
    );
  });

  it.skipIf(!has.tools).each([2, 3])("get promtool %i's verdict on their tests", async (major) => {
    for (const { file, status } of runTestFiles(testFiles(), major)) {
      const [real] = basename(file) === SLOW.file ? [{ status: SLOW[major] }] : await promtoolVerdicts([file], major);
      // Later releases of version 3 take this key, and their users' tests pass.
      const isTooOld = major === 3 && real.output?.includes("field start_timestamp not found");
      expect(status, file).toBe(isTooOld ? "pass" : real.status);
    }
  });

  it("fail in every case once its expectation is changed", () => {
    const passing = [...runTestFiles(testFiles(), 3)].filter(({ status }) => status === "pass");
    const changed = passing.map(({ file }, i) => {
      const value = JSON.parse(JSON.stringify(parseDocuments(readSource(file))[0].value));
      value.rule_files = value.rule_files.map((path) => resolve(dirname(file), path));
      for (const test of value.tests) {
        for (const [n, each] of (test.alert_rule_test ?? []).entries()) {
          const [first, ...others] = each.exp_alerts ?? [];
          const field = ["exp_labels", "exp_annotations", "none"][n % 3];
          const edited = field === "none" ? [] : [{ ...first, [field]: { ...first?.[field], severity: "changed" } }];
          each.exp_alerts = first ? [...edited, ...others] : [{}];
        }
        for (const each of test.promql_expr_test ?? []) {
          const [first, ...others] = (each.exp_samples ?? []).map((sample) => ({
            ...sample,
            value: Number(sample.value ?? 0),
          }));
          each.exp_samples = [{ ...first, value: -1234.5 }, ...others];
        }
      }
      return [`${i}.yml`, JSON.stringify(value, null, 1)];
    });
    const folder = folderWith(Object.fromEntries(changed));
    const results = [
      ...runTestFiles(
        changed.map(([name]) => join(folder, name)),
        3,
      ),
    ];
    expect(results.length).toBeGreaterThan(25);
    expect(results.map(({ failures }) => failures.length)).toEqual(passing.map(({ cases }) => cases));
  });
});
