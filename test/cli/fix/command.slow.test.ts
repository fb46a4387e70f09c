import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";

test("the example team: run's patch is what fix writes, and the monitor's files close what they claim", async () => {
  const cwd = folderWith();
  cpSync(join(ROOT, "examples/team"), cwd, { recursive: true });
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  const edit = (file, from, to) => writeFileSync(join(cwd, file), read(file).replace(from, to));
  edit("firedrill.yaml", /^baseline:.*/m, "");
  const before = read("deploy/alerts.yml");

  const { json: run } = await firedrill(["run", "--json"], { cwd });
  expect(run.changes).toMatchObject([{ file: "deploy/alerts.yml", closes: ["slow-calls"] }]);
  const { remedy } = run.scenarios.find(({ name }) => name === "slow-calls").expectations.find(({ told }) => told);
  expect(remedy).toMatchObject({ alert: "OrdersToolsSlow", after: run.changes[0].told[0].after });
  expect(read("deploy/alerts.yml")).toBe(before);

  const fixed = await firedrill(["fix", "--write", "--monitor", "deploy/monitor"], { cwd });
  expect([fixed.code, fixed.stdout]).toEqual([1, expect.stringContaining("1 change closes 1 of 7 gaps.")]);
  expect(fixed.stdout).toMatch(/docker build.*Helm chart.*deploying\.md/s);
  expect(read("deploy/monitor/rules.yml")).not.toContain("MCPHeartbeat");
  expect(read("deploy/alerts.yml")).toBe(applyPatch(before, run.changes[0].patch));
  expect((await firedrill(["fix", "--monitor", "deploy/monitor"], { cwd })).code).toBe(2);

  edit("firedrill.yaml", "deploy/alerts.yml]", "deploy/alerts.yml, deploy/monitor/rules.yml]\nprofiles: [monitor]");
  edit("firedrill.yaml", /^sample:.*|^unrelated:.*/gm, "");
  edit("deploy/prometheus.yml", "[alerts.yml]", "[alerts.yml, monitor/rules.yml]");
  const claimed = run.open.filter(({ needs }) => needs.startsWith("`monitor`")).map(({ scenario }) => scenario);
  expect(claimed).toContain("forbidden-tool-added");
  const { json: after } = await firedrill(["run", "slow-calls", ...claimed, "--json"], { cwd });
  const told = after.scenarios.flatMap(({ expectations }) => expectations.filter((one) => one.told));
  expect(new Set(told.map(({ status }) => status))).toEqual(new Set(["pass"]));
  if (!has.tools) return;
  for (const file of ["deploy/prometheus.yml", "deploy/monitor/scrape-job.yml"])
    execFileSync(tool("promtool"), ["check", "config", file], { cwd });
});

test("our own rules are not fixed", async () => {
  const { code, stderr } = await firedrill(["fix"], { cwd: folderWith() });
  expect([code, stderr]).toEqual([2, expect.stringContaining("no rules of yours")]);
});

test.each([
  ["late is put back to the baseline's pace", "12m", 0, "change `for: 12m` to `for: 5m`"],
  ["in time, but slower than the baseline, is named", "10m", 1, "slower than the baseline: fast-burn"],
])("a page that is %s", async (_, hold, exit, words) => {
  const cwd = folderWith();
  cpSync(join(ROOT, "examples/team"), cwd, { recursive: true });
  const file = join(cwd, "deploy/alerts.yml");
  writeFileSync(file, readFileSync(file, "utf8").replace("for: 5m", `for: ${hold}`));
  const { code, stdout } = await firedrill(["fix", "fast-burn", "--write"], { cwd });
  expect([code, stdout]).toEqual([exit, expect.stringContaining(words)]);
});
