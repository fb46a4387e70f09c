import { execFile } from "node:child_process";
import { parseDocuments } from "../../../src/prometheus/files/yaml.js";
import { parseRules } from "../../../src/prometheus/rules/load.js";
import { readInputSeries } from "../../../src/prometheus/unit-test/input-series.js";
import { tool } from "../../support/needs.js";

export const MINUTE = 60_000;

export const ruleSetOf = (groups, major = 3) =>
  parseRules([{ file: "rules.yml", text: JSON.stringify({ groups }, null, 1) }], major);

/** Series from a list of promtool's `{ series, values }`. */
export function seriesOf(list, { start = 0, interval = MINUTE } = {}) {
  const [node] = parseDocuments({ file: "series.yml", text: JSON.stringify(list) });
  return readInputSeries(node, { major: 3, start, interval, last: Infinity, warn() {} });
}

/** Whether the real promtool passes each test file, and what it printed. */
export async function promtoolVerdicts(files, major) {
  const verdicts = [];
  for (const file of files) {
    verdicts.push(
      await new Promise((resolve) =>
        execFile(tool("promtool", major), ["test", "rules", file], (error, stdout, stderr) =>
          resolve({ status: error ? "fail" : "pass", output: stdout + stderr }),
        ),
      ),
    );
  }
  return verdicts;
}
