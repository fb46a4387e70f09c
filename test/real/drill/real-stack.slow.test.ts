// Whole drills: the everything server, our monitor through each proxy, and a real Prometheus and Alertmanager.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { setSilence, silences } from "../../../src/prometheus/api/alertmanager.js";
import { matcher } from "../../../src/prometheus/promql/matchers.js";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { parseRules } from "../../../src/prometheus/rules/load.js";
import { programsIn } from "../../../src/real/stack/programs.js";
import { startStack } from "../../../src/real/stack/stack.js";
import { has, tool } from "../../support/needs.js";
import { atEnd, command, everything, filesIn, listening, relay } from "./support.js";

// Each is a `server` of its own on one shared stack.
const SERVERS = ["good", "broken", "misrouted", "silenced", "deaf", "hushed"];

const RULES = `groups:
  - name: mcp
    rules:
      - { alert: ProbeFailing, expr: 'mcp_synthetic_ok{server!="broken"} == 0', for: 1s, labels: { severity: page } }
      - { alert: Broken, expr: 'mcp_synthetic_ok{server="broken"} < 0', for: 1s, labels: { severity: page } }
      - { alert: Watchdog, expr: vector(1) }
`;
const ROUTES = `route:
  receiver: chat
  group_by: [server]
  group_wait: 1s
  group_interval: 1s
  routes:
    - { receiver: chat, matchers: [server=misrouted] }
    - { receiver: service-page, matchers: [severity=page, cluster=staging] }
receivers:
  - { name: chat, webhook_configs: [{ url: <secret> }] }
  - { name: service-page, webhook_configs: [{ url: <secret> }] }
`;
const SCENARIO = `duration: 1m
faults: [{ fault: invalid-output, at: 1s, for: 20s, tool: $synthetic }]
expect:
  - { status: { live: true, ready: true, synthetic_ok: false }, outcome: invalid_result }
  - { page: service, within: 20s, resolves_within: 30s }
`;

describe.skipIf(!has.tools)("a drill of the everything server", () => {
  const drills = {};
  const paged = [];
  let folder = "";
  const alertmanager = { url: "" };
  let staleSilence = "";

  beforeAll(async () => {
    const upstream = await everything();
    const [proxies, webhooks] = [{}, {}];
    for (const name of SERVERS) proxies[name] = await relay();
    const watched = SERVERS.map((name) => [name, { url: `http://127.0.0.1:${proxies[name].port}/mcp` }]);
    const call = { tool: "echo", arguments: { message: "hi" } };
    const servers = Object.fromEntries(watched.map(([name, server]) => [name, { ...server, call }]));
    const monitorFile = JSON.stringify({ interval: "2s", servers });
    folder = filesIn({ "monitor.yaml": monitorFile, "bad-output.yaml": SCENARIO });
    const monitor = command(["monitor", "--config", "monitor.yaml", "--listen", "0"], { cwd: folder });
    const [metrics] = await monitor.says(/http:[\d/.:]+\/metrics/);

    // One pager stands for all the receivers' webhooks, and hands each drill its own.
    const pagerUrl = await listening(async (incoming, outgoing) => {
      const body = await text(incoming);
      const { groupLabels, status } = JSON.parse(body);
      const { server } = groupLabels;
      paged.push({ server, status, at: Date.now() });
      if (webhooks[server] && server !== "deaf")
        await fetch(webhooks[server], { method: "POST", body }).catch(() => {});
      outgoing.end();
    });
    const stack = await startStack(programsIn(dirname(tool("prometheus"))), {
      ruleSet: parseRules([{ file: "rules.yml", text: RULES }], 3),
      routing: loadRouting({ file: "alertmanager.yml", text: ROUTES }),
      intervals: { scrape: 1000, evaluation: 1000 },
      externalLabels: { cluster: "staging" },
      targets: [{ url: metrics, labels: { job: "monitor" } }],
      pagerUrl,
    });
    atEnd(stack.stop);
    alertmanager.url = stack.alertmanagerUrl;
    staleSilence = await setSilence(
      alertmanager,
      [matcher("server", "=", "silenced")],
      Date.now() + 3.6e6,
      "forgotten",
    );

    for (const name of SERVERS) {
      const flags = `--upstream ${upstream} --listen 0 --webhook 0
        --prometheus ${stack.prometheusUrl} --alertmanager ${stack.alertmanagerUrl} --match server=${name},cluster=staging
        --call echo --arguments {"message":"hi"} --settle 2m --timeout 1m --traffic 1/s --yes --json --junit ${name}.xml --linger 0`;
      const more = name === "hushed" ? ["--silence"] : [];
      drills[name] = command(["drill", "bad-output.yaml", ...flags.split(/\s+/), ...more], { cwd: folder });
    }
    for (const name of SERVERS) {
      [, webhooks[name]] = await drills[name].says(/The webhook is at (\S+)\.\n/);
      [, proxies[name].to] = await drills[name].says(/127\.0\.0\.1:(\d+), in front of /);
    }
  });

  async function resultOf(name) {
    const { code, json, stderr } = await drills[name].done;
    const [scenario] = json.scenarios;
    const page = scenario.expectations.find(({ told }) => told);
    return { code, stderr, notes: json.notes.join("\n"), rules: json.rules, ...scenario, page };
  }

  test("passes with good rules, and times each step", async () => {
    const result = await resultOf("good");
    expect(result, result.stderr).toMatchObject({ code: 0, status: "pass", statuses: { synthetic_ok: false } });
    expect(result.stderr).toMatch(/REALLY be notified.*\n +service-page \(webhook\): ProbeFailing\n(?! +chat)/);
    const { detect, notify, resolve } = result.timeTo;
    expect(detect).toBeGreaterThan(0.9);
    expect(notify).toBeGreaterThanOrEqual(detect);
    expect(resolve).toBeGreaterThan(0);
    expect(result.alerts).toMatchObject([{ name: "ProbeFailing", labels: { server: "good" } }]);
    expect(result.notifications.map(({ receiver, status }) => `${receiver} ${status}`)).toEqual([
      "service-page firing",
      "service-page resolved",
    ]);
    expect(result.rules.map(({ state }) => state)).toEqual(["exercised", "out_of_scope", "out_of_scope"]);
    expect(readFileSync(join(folder, "good.xml"), "utf8")).toContain('failures="0"');
  });

  test.each([
    ["broken", "rule", /Broken was never true/],
    ["misrouted", "route", /chat/],
    ["silenced", "route", /swallowed by the silence STALE \(server="silenced"\).*forgotten/],
    ["deaf", "receiver", /nothing suppressed it/],
  ])("%s fails at the %s", async (name, brokenLink, why) => {
    const result = await resultOf(name);
    expect(result, result.stderr).toMatchObject({ code: 1, status: "fail", brokenLink, timeTo: { notify: null } });
    expect(result.page.details[0].message.replace(staleSilence, "STALE")).toMatch(why);
  });

  test("with --silence it pages nobody, tests up to the route, and removes its silence", async () => {
    const result = await resultOf("hushed");
    expect(result, result.stderr).toMatchObject({ code: 0, notifications: [], timeTo: { notify: null } });
    expect(result.notes).toMatch(/^Time to detect \w+, to resolve \w+\.$/m);
    expect(result.notes).toMatch(/Delivery was not tested.*\n.*has been removed/);
    const own = (await silences(alertmanager)).find(({ comment }) => comment.includes("bad-output"));
    expect(own.status.state).toBe("expired");
    const during = ({ at }) =>
      at < Date.parse(own.endsAt) && at > Date.parse(own.endsAt) - (result.duration - 1) * 1000;
    expect(paged.filter(({ server, status }) => server === "hushed" && status === "firing").filter(during)).toEqual([]);
  });
});
