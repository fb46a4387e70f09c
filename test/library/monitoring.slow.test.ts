// monitoring/ as the real programs meet it.
import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, onTestFinished, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";
import { has, tool } from "../support/needs.js";
import { MONITORING, ownedAlerts, queries, rules } from "./monitoring.js";

describe.skipIf(!has.tools).each([2, 3])("with the programs of Prometheus %i", (major) => {
  const real = (program, ...args) =>
    execFileSync(tool(program, major), args, { cwd: MONITORING, encoding: "utf8", stdio: "pipe" });

  test("promtool takes the config and every rule, and its lint finds nothing", () => {
    const output = real("promtool", "check", "config", "--lint-fatal", "prometheus.yml");
    const counts = [...output.matchAll(/SUCCESS: (\d+) rules found/g)].map(([, count]) => Number(count));
    expect(counts.reduce((sum, count) => sum + count)).toBe(rules.length);
  });

  test("promtool takes the dashboard's queries", () => {
    const groups = [{ name: "panels", rules: queries.map((expr, i) => ({ record: `panel${i}`, expr })) }];
    const file = join(folderWith({ "panels.yml": JSON.stringify({ groups }) }), "panels.yml");
    expect(real("promtool", "check", "rules", file)).toContain(`SUCCESS: ${queries.length} rules found`);
  });

  test("promtool passes the cases that no scenario can stage", () => {
    expect(real("promtool", "test", "rules", join(ROOT, "test/library/rules.test.yml"))).toContain("SUCCESS");
  });

  test("Prometheus serves a runbook at the path that its alert links to", async () => {
    const cwd = folderWith({ "prometheus.yml": "" });
    const assets = `--web.user-assets=${join(MONITORING, "runbooks")}`;
    const args = [
      "--config.file=prometheus.yml",
      "--storage.tsdb.path=data",
      "--web.listen-address=127.0.0.1:0",
      assets,
    ];
    const prometheus = spawn(tool("prometheus", major), args, { cwd });
    onTestFinished(() => prometheus.kill("SIGKILL"));
    let address: string | undefined;
    let isReady = false;
    // The two lines come in either order.
    for await (const line of createInterface(prometheus.stderr)) {
      address ??= /"Listening on".* address=(127\.0\.0\.1:\d+)/.exec(line)?.[1];
      isReady ||= line.includes("Server is ready");
      if (address && isReady) break;
    }
    expect(address).toBeDefined();
    const response = await fetch(`http://${address}/user/MCPEdgeFailing.md`);
    expect(await response.text()).toMatch(/^# MCPEdgeFailing\n/);
  });

  test("amtool takes the routes, and sends each alert to its owner alone", () => {
    expect(real("amtool", "check-config", "alertmanager.yml")).toContain("SUCCESS");
    const beat = ["--config.file=alertmanager.yml", "alertname=MCPHeartbeat", "severity=none"];
    expect(real("amtool", "config", "routes", "test", ...beat).trim()).toBe("heartbeat");
    const labelSets = new Set(
      ownedAlerts.map(({ labels: { owner, severity, area } }) => [owner, severity, area].join()),
    );
    for (const [owner, severity, area] of [...labelSets].map((text) => text.split(","))) {
      const labels = Object.entries({ owner, severity, area }).map((pair) => pair.join("="));
      const receivers = real("amtool", "config", "routes", "test", "--config.file=alertmanager.yml", ...labels);
      expect(receivers.trim()).toBe(`${owner}-${severity}`);
    }
  });
});
