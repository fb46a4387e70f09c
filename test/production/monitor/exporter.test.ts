import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Registry } from "prom-client";
import { describe, expect, test } from "vitest";
import { REFERENCE } from "../../../src/model/metrics/reference.js";
import { promClientInstruments } from "../../../src/production/instruments/prom-client.js";
import { AcceptedManifests } from "../../../src/production/monitor/accepted-manifests.js";
import { Exporter } from "../../../src/production/monitor/exporter.js";
import { readMonitorConfig } from "../../../src/production/monitor/monitor-config.js";
import { ECHO, OTHER } from "../../mcp/probe/servers/answers.js";
import { fixture, on, wireServer } from "../../mcp/probe/support.js";
import { KIND } from "../../model/metrics/recordings.js";
import { folderWith } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { monitor, PATIENT } from "./support.js";

describe("monitor", () => {
  test("follows many servers and vantages, a rotated token and a reloaded manifest", async () => {
    let token = "first-5ecret";
    const gateway = await wireServer((x) => x.headers.authorization === `Bearer ${token}` || x.refuse(401));
    const replica = await wireServer();
    const config = {
      ...{ vantage: "eu", interval: "300ms", timeout: "1m", sideChecks: false, rollout: "1h" },
      servers: {
        billing: {
          url: gateway.url,
          vantages: { replica: replica.url },
          protocol: "2025-11-25",
          token: { file: "token" },
          manifest: "manifest.json",
          call: { tool: "echo" },
        },
        theirs: { url: replica.url, token: { env: "THEIRS" }, interval: "1h" },
        local: {
          command: [process.execPath, fixture("odd-stdio.js"), "tells-env"],
          env: { MINE: { env: "FOR_LOCAL" } },
          call: { tool: "echo", expect: "mine/undefined" },
          interval: "1h",
        },
      },
    };
    const manifest = (tools) => JSON.stringify({ environment: "staging", tools });
    const folder = folderWith({
      "monitor.yaml": JSON.stringify(config),
      token,
      "manifest.json": manifest([ECHO, OTHER]),
    });
    const running = await monitor(["--config", join(folder, "monitor.yaml")], {
      THEIRS: "their-5ecret",
      FOR_LOCAL: "mine",
    });
    const contract = 'mcp_contract_match{server="billing",environment="staging"}';
    expect(running.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    await running.shows(
      `${contract} 1`,
      'mcp_synthetic_ok{server="billing",vantage="replica"} 1',
      'mcp_synthetic_ok{server="local",vantage="eu"} 1',
      'mcp_stdio_starts_total{server="local"} 1',
    );
    expect(await running.scrape()).not.toContain('mcp_synthetic_ok{server="theirs"');

    replica.tools = [ECHO];
    await running.shows(
      `${contract} 0`,
      'mcp_contract_findings{server="billing",vantage="replica",kind="required_missing"} 1',
    );
    writeFileSync(join(folder, "manifest.json"), "tools: [");
    await running.shows(`${contract} 0`, 'mcp_firedrill_manifest_valid{server="billing"} 0');
    writeFileSync(join(folder, "manifest.json"), manifest([ECHO]));
    await running.shows(`${contract} 1`, 'mcp_firedrill_manifest_valid{server="billing"} 1');

    token = "second-5ecret";
    await running.shows('mcp_probe_outcome{server="billing",vantage="eu",outcome="auth_invalid_token"} 1');
    writeFileSync(join(folder, "token"), token);
    await running.shows('mcp_synthetic_ok{server="billing",vantage="eu"} 1');

    expect(running.log + (await running.scrape())).not.toContain("5ecret");
    expect(
      running.log
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).event),
    ).toContain("manifest_reloaded");
    expect(await running.stop()).toBe(0);
    expect(replica.sessions.size).toBe(0);
  });

  test("closes the session of a check that hangs when it is told to stop", async () => {
    const server = await wireServer(on("tools/list", (x) => x.hang()));
    const running = await monitor([server.url, "--protocol", "2025-11-25", "--timeout", "1h"]);
    await expect.poll(() => server.seen.length, PATIENT).toBe(3);
    expect(await running.stop()).toBe(0);
    expect(server.sessions.size).toBe(0);
  });

  test("waits for as long as a rate limit asks", async () => {
    const server = await wireServer((x) => x.refuse(429, { "retry-after": "120" }));
    const running = await monitor([server.url, "--name", "busy", "--interval", "1ms"]);
    await running.shows('mcp_probes_total{server="busy",vantage="local",outcome="rate_limited"} 1');
    await new Promise((resolve) => setTimeout(resolve, 200));
    expect(server.seen).toHaveLength(1);
  });

  test.skipIf(!has.tools)("serves what promtool accepts, whatever the names", async () => {
    const { url } = await wireServer();
    const running = await monitor([url, "--call", "echo", "--name", 'bill"ing\\ 请求', "--vantage", "a\nb"]);
    await expect.poll(running.scrape, PATIENT).toContain("mcp_synthetic_ok{");
    const input = await running.scrape();
    for (const major of [2, 3]) {
      expect(spawnSync(tool("promtool", major), ["check", "metrics"], { input, encoding: "utf8" })).toMatchObject({
        status: 0,
        stderr: "",
      });
    }
  });
});

test.each([
  ["servers:\n  a:\n    url: http://a\n    token: hunter2", ":4:5: servers.a.token: a secret does not belong here"],
  ["servers:\n  a:\n    url: http://a\n    intreval: 1m", 'Did you mean "interval"'],
  ["servers:\n  a:\n    url: http://a\n    command: [x]", ':2:3: the server "a" needs either a url or a command'],
  ["servers:\n  a:\n    command: node server.js", "expected a list"],
  ["interval: 0s\nservers: {a: {url: 'http://a'}}", "above zero"],
  ["format: 2\nnew: 1", "upgrade mcp-firedrill"],
  ["servers: {}", "at least one"],
])("the config %j is refused", (text, message) => {
  expect(() => readMonitorConfig(join(folderWith({ "m.yaml": text }), "m.yaml"))).toThrow(message);
});

test("the old manifest is accepted for the length of a rollout, and no longer", () => {
  let now = 0;
  const file = join(folderWith({ "m.yaml": "environment: old\ntools: []" }), "m.yaml");
  const manifests = new AcceptedManifests(file, 100, { now: () => now });
  const acceptedAt = (time) => {
    now = time;
    manifests.reload();
    return manifests.list().map(({ environment }) => environment);
  };
  writeFileSync(file, "");
  expect(acceptedAt(0)).toEqual(["old"]);
  writeFileSync(file, "environment: new\ntools: []");
  expect([50, 149, 150].map(acceptedAt)).toEqual([["new", "old"], ["new", "old"], ["new"]]);
});

describe("a feed of exchanges", () => {
  const kind = { ...KIND, tool: "echo", replica: "" };
  const feedWith = (caps) => {
    const registry = new Registry();
    const exporter = new Exporter(
      REFERENCE.filter(({ exporter }) => exporter === "server"),
      promClientInstruments(registry),
      caps,
    );
    return { feed: exporter.feedFor({ server: "s", environment: "e" }), scrape: () => registry.metrics() };
  };

  test("counts, times and tracks what is in flight", async () => {
    const { feed, scrape } = feedWith();
    const end = feed.started(kind);
    expect(await scrape()).toContain('mcp_inflight_requests{server="s",method="tools/call"} 1');
    end();
    feed.finished(kind, 250, 10);
    expect(await scrape()).toContain('mcp_inflight_requests{server="s",method="tools/call"} 0');
    expect(await scrape()).toMatch(/mcp_request_duration_seconds_sum\{.*tool="echo".*\} 0.25/);
  });

  test("folds endless tool names into one, and loses no call", async () => {
    const { feed, scrape } = feedWith({ labelSets: 1000, labelValues: 3 });
    for (let i = 0; i < 100; i++) feed.finished({ ...kind, tool: `tool${i}` }, 1, 1);
    const counts = [...(await scrape()).matchAll(/^mcp_requests_total\{.*tool="(\w+)".*\} ([1-9]\d*)/gm)];
    expect(counts.map(([, name, count]) => `${name} ${count}`)).toEqual(["tool0 1", "tool1 1", "tool2 1", "other 97"]);
  });

  test("counts what it drops at its cap", async () => {
    const { feed, scrape } = feedWith({ labelSets: 10, labelValues: 1000 });
    for (let i = 0; i < 100; i++) feed.finished({ ...kind, tool: `tool${i}` }, 1, 1);
    expect(await scrape()).toMatch(/mcp_firedrill_dropped_updates_total\{server="s"\} [1-9]/);
    expect(await scrape()).not.toContain("tool99");
  });
});
