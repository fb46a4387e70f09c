import { spawn } from "node:child_process";
import { on } from "node:events";
import { appendFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CORE } from "../../test/support/core.js";
import { listOf, saved, tool } from "../inputs.js";
import { MAIN, newCache, ROOT, scratch, timeFiredrill } from "../measure.js";
import { scaled } from "../promtool.js";

/** None of them has been run before, and the library passes with each. */
const EDITS = {
  "a route": ["alertmanager.yml", "group_wait: 30s", "group_wait: 20s"],
  "an alert": ["rules/budget.yml", "> 14.4", "> 14.3"],
  "a recording rule that alerts read": ["rules/budget.yml", "0.005 * clamp_min", "0.00501 * clamp_min"],
};

function edit(folder, [name, from, to]) {
  const text = readFileSync(join(folder, name), "utf8");
  if (!text.includes(from)) throw new Error(`${name} has no "${from}"`);
  writeFileSync(join(folder, name), text.replace(from, to));
}

function copyOf(folder, purpose = "edited") {
  const copy = join(scratch, purpose, folder);
  cpSync(join(ROOT, folder), copy, { recursive: true });
  return copy;
}

/** The median time from a save to the end of its report. */
async function timeWatch() {
  const cwd = copyOf("examples/team");
  const child = spawn(process.execPath, [MAIN, "run", "--watch"], { cwd, stdio: ["ignore", "pipe", "inherit"] });
  const times = [];
  let [output, savedAt, threshold] = ["", 0, 10];
  for await (const [chunk] of on(child.stdout, "data", { close: ["close"] })) {
    output += chunk;
    if (!output.includes("Watching for changes")) continue;
    if (savedAt > 0 && !output.includes("alerts.yml changed")) throw new Error(`the watch gave no result: ${output}`);
    if (savedAt > 0 && times.push((performance.now() - savedAt) / 1000) === 5) break;
    [output, savedAt] = ["", performance.now()];
    edit(cwd, ["deploy/alerts.yml", `> ${threshold / 100}`, `> ${(threshold + 1) / 100}`]);
    threshold++;
  }
  child.kill();
  if (times.length < 5) throw new Error("the watch ended");
  return times.sort((a, b) => a - b)[2];
}

/** One in three needs the dependency, and no two have the same schema. */
function largeFake(count) {
  const tools = listOf(count, (index) => ({ ...tool(index), ...(index % 3 === 0 && { dependency: "db" }) }));
  return saved("large/firedrill.yaml", { server: saved("large/fake.json", { name: "large", tools }) });
}

/** The team's rules, and a 30-day budget that is summed from a recorded rate, as SLO generators write it. */
function withMonthlyBudget() {
  const cwd = copyOf("examples/team", "monthly");
  const rules = [
    { record: "slo:calls:5m", expr: "sum by (tool, status) (rate(orders_tool_calls_total[5m]))" },
    { record: "slo:calls:30d", expr: "sum by (status) (sum_over_time(slo:calls:5m[30d]))" },
    { alert: "BudgetSpent", expr: 'sum(slo:calls:30d{status="error"}) / sum(slo:calls:30d) > 0.01' },
  ];
  appendFileSync(join(cwd, "deploy/alerts.yml"), `  - ${JSON.stringify({ name: "budget", rules })}\n`);
  return cwd;
}

export default async function* rows() {
  yield { name: "run: one scenario", value: timeFiredrill(["run", "expired-credentials"]).seconds, unit: "s" };
  yield { name: "run: the 13 core scenarios", value: timeFiredrill(["run", ...CORE]).seconds, unit: "s", atMost: 5 };
  const large = timeFiredrill(["run", "expired-credentials", "--config", largeFake(2000)], { runs: 1 });
  yield { name: "run: one scenario on a fake of 2,000 tools", value: large.seconds, unit: "s" };
  yield { name: "run: a fake of 2,000 tools, peak memory", value: large.megabytes, unit: "MB", atMost: 700 };
  const monthly = timeFiredrill(["run"], { cwd: withMonthlyBudget() });
  yield { name: "run: a team with a 30-day budget", value: monthly.seconds, unit: "s" };
  const options = { runs: 1, cwd: copyOf("monitoring"), cache: newCache() };
  const { seconds, megabytes } = timeFiredrill(["run"], options);
  yield { name: "run: the whole library, with an empty cache", value: seconds, unit: "s", atMost: scaled(15) };
  yield { name: "run: the whole library, peak memory", value: megabytes, unit: "MB", atMost: 700 };
  for (const [what, change] of Object.entries(EDITS)) {
    edit(options.cwd, change);
    const value = timeFiredrill(["run"], options).seconds;
    yield { name: `run: the whole library, after an edit to ${what}`, value, unit: "s", atMost: scaled(3) };
  }
  const value = await timeWatch();
  yield { name: "run --watch: from saving a team's rule to its report", value, unit: "s", atMost: scaled(1) };
}
