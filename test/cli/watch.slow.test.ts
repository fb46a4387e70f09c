import { spawn } from "node:child_process";
import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { firedrill, folderWith, MAIN } from "../support/cli.js";

const rule = (name, hold) => `groups:
  - name: ${name}
    rules:
      - alert: ${name}
        expr: sum(rate(mcp_requests_total{outcome="tool_error"}[5m])) > 0.05
        for: ${hold}
        labels: { severity: page }
`;
const routes = (receiver) => `route: { receiver: ${receiver} }
receivers:
  - { name: oncall, webhook_configs: [{ url: "http://pager.example" }] }
  - { name: nobody }
`;
const SCENARIO =
  "protocols: [2026-07-28]\nagents: [{}]\nfaults: [{ fault: tool-error }]\nexpect: [{ page: service }]\n";

test("--watch shows what each kind of save changed, and outlasts a broken file", async () => {
  const cwd = folderWith({
    "firedrill.yaml":
      "rules: [rules/*.yml]\nalertmanager: routes.yml\nscenarios: [./drills]\npage: { receiver: oncall }\n",
    "rules/a.yml": rule("Failing", "1m"),
    "routes.yml": routes("oncall"),
    "drills/errors.yaml": SCENARIO,
  });
  const child = spawn(process.execPath, [MAIN, "run", "--watch", "--junit", "junit.xml"], {
    cwd,
    env: { ...process.env, NO_COLOR: "1" },
  });
  onTestFinished(() => child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const shows = (pattern) => vi.waitFor(() => expect(output).toMatch(pattern), { timeout: 60_000 });
  const path = (name) => join(cwd, name);
  async function after(save, pattern) {
    await shows(/Watching for changes/);
    output = "";
    save();
    await shows(pattern);
  }
  const byRename = (name, text) => () => {
    writeFileSync(path("draft.tmp"), text);
    renameSync(path("draft.tmp"), path(name));
  };

  await after(
    byRename("rules/a.yml", rule("Failing", "3m")),
    /rules.a.yml changed:\n {2}✓ errors: pass \(Failing .* → pass/,
  );
  await after(byRename("rules/a.yml", rule("Failing", "1h")), /✗ errors: pass .* → fail/);
  await after(byRename("rules/a.yml", "groups: ["), /rules.a.yml:1/);
  await after(() => rmSync(path("rules/a.yml")), /rules.\*.yml/);
  expect(readFileSync(path("junit.xml"), "utf8")).toBe("");
  await after(byRename("rules/b.yml", rule("New", "1m")), /✓ errors: fail .*→ pass \(New to oncall/);
  expect(readFileSync(path("junit.xml"), "utf8")).toContain('failures="0"');
  await after(() => writeFileSync(path("routes.yml"), routes("nobody")), /routes.yml changed:\n {2}✗ errors: pass/);
  await after(byRename("drills/more.yaml", SCENARIO), /✗ more: not played → fail/);
  const config = readFileSync(path("firedrill.yaml"), "utf8");
  await after(byRename("firedrill.yaml", `${config}server: later.yaml\n`), /there is no server/);
  await after(byRename("later.yaml", "name: later\ntools: [{ name: search }]\n"), /and later.yaml changed/);
  await after(byRename("later.yaml", "name: later\ntools: [{ name: search }] # Same.\n"), /changed no result/);
  await after(() => rmSync(path("firedrill.yaml")), /firedrill.yaml: this file has gone/);
  await after(byRename("firedrill.yaml", config), /Saving firedrill.yaml changed/);
  expect(child.exitCode).toBeNull();
});

test("an editor's lock file, a link to nothing, is named where rule_files matches it", async () => {
  const cwd = folderWith({
    "firedrill.yaml": "rules: [rules/*.yml]\nprometheus: prometheus.yml\nscenarios: [errors.yaml]\n",
    "prometheus.yml":
      "rule_files: [rules/*.yml]\nscrape_configs: [{ job_name: mcp, static_configs: [{ targets: [mcp:9464] }] }]\n",
    "rules/a.yml": rule("Failing", "1m"),
    "errors.yaml": SCENARIO,
  });
  symlinkSync("someone@laptop.1234", join(cwd, "rules/.#a.yml"));
  const { code, stdout, stderr } = await firedrill(["run"], { cwd });
  expect([code, stdout + stderr]).toEqual([1, expect.stringContaining("rule_files matches .#a.yml")]);
});

test.each([[["--rules", "-"]], [["--update-baseline"]]])("--watch refuses %j", async (args) => {
  const { code, stderr } = await firedrill(["run", "--watch", ...args]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--watch")]);
});
