// `init` against a real Prometheus and Alertmanager, and through a gateway that answers as their relatives do.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { askNobody } from "../../../src/cli/init/ask.js";
import { init } from "../../../src/cli/init/init.js";
import { loadRouting } from "../../../src/prometheus/routing/load.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { firedrill, folderWith, ROOT } from "../../support/cli.js";
import { has, tool } from "../../support/needs.js";
import { startAlertmanager, startPrometheus } from "../../support/running-stack.js";

const SECRET = "s3cr3t";
const stops = [];
afterAll(() => Promise.all(stops.map((stop) => stop())));

async function serve(answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  stops.push(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** A replica that gets 3 calls and half a health check a second. */
const replica = (name) =>
  serve((_, response) => {
    const seconds = process.uptime();
    response.setHeader("content-type", "text/plain; version=0.0.4");
    response.end(`# TYPE ${name} counter
${name}{status="ok",namespace="own"} ${3 * seconds}
# TYPE http_requests_total counter
http_requests_total{path="/healthz",code="200"} ${seconds / 2}
http_requests_total{path="/mcp",code="200"} ${3 * seconds}
# TYPE queue_depth gauge
queue_depth{source="https://me:${SECRET}@queue.invalid/"} 4
debug_info 1
`);
  });

const page = { for: "2m", labels: { severity: "critical" } };
const OWN_RULES = `groups:
  - name: billing
    rules:
      - alert: BillingErrors # As a person writes it, which is not as the API prints it.
        expr: |
          sum(rate(billing_tool_calls_total{status='error',job="billing"}[300s])) BY (namespace, job)
            / sum by (job, namespace) (rate(billing_tool_calls_total{job="billing"}[5m])) > 1e-1
        for: 120s
        labels: { severity: critical }
        annotations: { summary: "{{ $value }}" }
`;
const BY_POD = { record: "pod_calls", expr: "sum by (pod) (billing_tool_calls_total)" };
const CHART_RULES = stringify({
  groups: [
    {
      name: "billing",
      interval: "20s",
      rules: [
        { record: "job_calls", expr: "sum by (job) (billing_tool_calls_total)" },
        {
          alert: "Down",
          expr: "up == 0",
          ...page,
          annotations: { runbook: `https://wiki.invalid/a?token=${SECRET}-1` },
        },
      ],
    },
    { name: "pods", interval: "20s", rules: [BY_POD] },
  ],
});

const ROUTES = {
  global: {
    slack_api_url: `https://chat.invalid/${SECRET}`,
    smtp_smarthost: "mail.invalid:25",
    smtp_from: "a@b.invalid",
    smtp_auth_username: SECRET,
    smtp_auth_password: SECRET,
  },
  route: {
    receiver: "chat",
    group_by: ["..."],
    routes: [
      { matchers: ['severity="critical"', 'job=~"bill.*"'], receiver: "oncall", group_wait: "5s", continue: true },
      { match_re: { team: "a|b" }, receiver: "null", mute_time_intervals: ["night"] },
    ],
  },
  time_intervals: [
    {
      name: "night",
      time_intervals: [{ weekdays: ["monday:friday"], times: [{ start_time: "01:00", end_time: "06:00" }] }],
    },
  ],
  inhibit_rules: [{ source_matchers: ['alertname="Down"'], target_matchers: ['severity="warning"'], equal: ["job"] }],
  receivers: [
    { name: "null" },
    {
      name: "chat",
      slack_configs: [
        { channel: "#a", text: `{{ if .Alerts }}https://b.invalid/?key={{ .Status }}&sig=${SECRET}{{ end }}` },
      ],
      email_configs: [{ to: "c@d.invalid", headers: { "X-Api-Key": SECRET } }],
    },
    {
      name: "oncall",
      webhook_configs: [
        {
          url: `https://me:${SECRET}@hook.invalid/${SECRET}?a=${SECRET}`,
          send_resolved: false,
          http_config: {
            proxy_url: `http://proxy.invalid/${SECRET}`,
            basic_auth: { username: SECRET, password: SECRET },
          },
        },
        {
          url: "https://hook.invalid/",
          http_config: {
            oauth2: {
              client_id: SECRET,
              client_secret: SECRET,
              token_url: `https://id.invalid/${SECRET}`,
              endpoint_params: { a: SECRET },
            },
          },
        },
      ],
      pagerduty_configs: [
        { routing_key: SECRET, url: `https://pager.invalid/${SECRET}`, details: { api_key: SECRET } },
      ],
      opsgenie_configs: [{ api_key_file: `/run/${SECRET}`, api_url: `https://genie.invalid/${SECRET}/` }],
      victorops_configs: [{ api_key: SECRET, routing_key: SECRET, api_url: "https://victor.invalid/" }],
      telegram_configs: [{ bot_token: SECRET, chat_id: 424242, api_url: "https://gram.invalid/" }],
      pushover_configs: [{ user_key: SECRET, token: SECRET }],
      discord_configs: [{ webhook_url: `https://cord.invalid/${SECRET}` }],
      webex_configs: [
        { room_id: SECRET, api_url: "https://ex.invalid/", http_config: { authorization: { credentials: SECRET } } },
      ],
      sns_configs: [
        {
          topic_arn: "arn:a",
          api_url: "https://sns.invalid/",
          sigv4: { region: "a", access_key: SECRET, secret_key: SECRET },
        },
      ],
    },
  ],
};

async function initIn(files, options, ask = askNobody) {
  const cwd = folderWith(files);
  process.chdir(cwd);
  onTestFinished(() => process.chdir(ROOT));
  const result = await init(options, ask);
  const read = (file) => readFileSync(join(cwd, file), "utf8");
  return { ...result, cwd, read, config: parse(read("firedrill.yaml")), all: result.written.map(read).join("\n") };
}

async function deploy(major) {
  const deployed = mkdtempSync(join(tmpdir(), "firedrill-deployed-"));
  stops.push(() => rmSync(deployed, { recursive: true }));
  const write = (file, text) => {
    writeFileSync(join(deployed, file), text);
    return join(deployed, file);
  };
  const alertmanager = await startAlertmanager(write("am.yml", stringify(ROUTES)), major);
  stops.unshift(alertmanager.stop);
  const pod = async (name) => ({
    targets: [await replica("billing_tool_calls_total")],
    labels: { namespace: "shop", pod: name },
  });
  write("pods.json", JSON.stringify([await pod("a"), await pod("b")]));
  write("own.yml", OWN_RULES);
  write("chart.yml", CHART_RULES);
  const settings = {
    global: { scrape_interval: "1s", evaluation_interval: "30s", external_labels: { cluster: "eu" } },
    rule_files: ["own.yml", "chart.yml"],
    // No alert may leave: this Alertmanager is only there to be read.
    alerting: {
      alert_relabel_configs: [{ target_label: "replica", replacement: "" }],
      alertmanagers: [{ static_configs: [{ targets: [await serve((_, response) => response.end())] }] }],
    },
    scrape_configs: [
      {
        job_name: "pods/0",
        params: { key: [SECRET] },
        basic_auth: { username: SECRET, password: SECRET },
        file_sd_configs: [{ files: ["pods.json"] }],
        relabel_configs: [
          { target_label: "job", replacement: "billing" },
          { target_label: "__param_token", replacement: SECRET },
        ],
        metric_relabel_configs: [{ source_labels: ["__name__"], regex: "debug_.*", action: "drop" }],
      },
      {
        job_name: "orders",
        static_configs: [{ targets: [await replica("orders_tool_calls_total")] }],
      },
      {
        job_name: "shared",
        static_configs: [
          {
            targets: [await replica("hits_total"), await replica("hits_total")],
            labels: { app: "web", namespace: "a" },
          },
          { targets: [await replica("notes_tool_calls_total")], labels: { app: "notes", namespace: "a" } },
          { targets: [await replica("notes_tool_calls_total")], labels: { app: "notes", namespace: "b" } },
        ],
      },
      {
        job_name: "renamed",
        static_configs: [{ targets: [await replica("calls_total")] }],
        metric_relabel_configs: [{ source_labels: ["__name__"], target_label: "__name__", replacement: "app_$1" }],
      },
    ],
  };
  const prometheus = await startPrometheus(write("prometheus.yml", stringify(settings)), major);
  stops.unshift(prometheus.stop);
  await prometheus.scraped(12);
  return { deployed, settings, urls: { prometheus: prometheus.url, alertmanager: alertmanager.url } };
}

const stacks = {};
// Both gather their history in the same seconds.
beforeAll(async () => {
  if (has.tools) [stacks[2], stacks[3]] = await Promise.all([deploy(2), deploy(3)]);
});

describe.skipIf(!has.tools).each([2, 3])("Prometheus %i", (major) => {
  let [urls, deployed, settings] = [{}, "", {}];
  beforeAll(() => {
    ({ urls, deployed, settings } = stacks[major]);
  });

  test("takes what is running as measured, and saves no secret", async () => {
    const { config, all, read, findings, cwd } = await initIn(
      { "alerts.yml": OWN_RULES },
      { ...urls, job: ["billing"] },
    );
    expect(all).not.toMatch(/s3cr3t|424242/);
    expect(findings.filter(({ file }) => file !== "alerts.yml")).toMatchObject([
      { message: expect.stringContaining('"null" has no integration') },
    ]);
    expect(config).toMatchObject({
      rules: ["alerts.yml", "firedrill.rules.yml"],
      replicas: 2,
      features: { discovery: true },
    });
    expect([config.prometheus.guess, config.left_out]).toEqual([undefined, undefined]);
    expect(
      parse(read("firedrill.rules.yml")).groups.flatMap(({ rules }) => rules.map((one) => one.alert ?? one.record)),
    ).toEqual(["job_calls", "Down", "pod_calls"]);
    const loaded = loadConfig();
    expect(loaded).toMatchObject({
      major,
      intervals: { scrape: 1000, evaluation: 30_000 },
      externalLabels: { cluster: "eu" },
      alertRelabelling: [{ targetLabel: "replica", replacement: "" }],
      metrics: { relabelling: [{ action: "drop" }] },
    });
    expect(loaded.targets.map(({ labels }) => labels)).toEqual([
      { job: "billing", namespace: "shop", pod: config.replica_labels.pod[0] },
    ]);
    expect(loaded.traffic.rate / 6).toBeCloseTo(1, 0.5);
    expect(Number.parseFloat(config.background) / 90).toBeCloseTo(1, 0.5);
    const { sample } = loaded.metrics;
    expect([...sample.keys()].sort()).toEqual(["billing_tool_calls_total", "http_requests_total", "queue_depth"]);
    expect(sample.get("billing_tool_calls_total").series[0].labels).toEqual({ status: "ok", namespace: "own" });
    expect(sample.get("queue_depth").type).toBe("gauge");

    const routesOf = (file) => {
      const { root, receivers, inhibitions, intervals } = loadRouting(file);
      const kept = (key, value) => (["place", "parent"].includes(key) ? undefined : value);
      const unordered = (key, value) =>
        key === "matchers" ? value.toSorted((a, b) => a.name.localeCompare(b.name)) : kept(key, value);
      const integrations = [...receivers.values()].map((one) =>
        one.integrations.map(({ kind, sendResolved }) => `${one.name} ${kind} ${sendResolved}`).sort(),
      );
      return JSON.parse(JSON.stringify([root, integrations, inhibitions, [...intervals]], unordered));
    };
    expect(routesOf(join(cwd, "firedrill.alertmanager.yml"))).toEqual(routesOf(join(deployed, "am.yml")));
    execFileSync(tool("amtool", major), ["check-config", "firedrill.alertmanager.yml"], { cwd });
    execFileSync(tool("promtool", major), ["check", "config", "firedrill.prometheus.yml"], { cwd });
  });

  test("an ambiguous job is a question, or an error that lists the choices", async () => {
    await expect(initIn({}, urls)).rejects.toThrow(/billing, orders and shared may each be.*\n.*--job/);
    expect(readdirSync(".")).toEqual([]);
    await expect(initIn({}, { ...urls, job: ["order"] })).rejects.toThrow('Did you mean "orders"?');
    const ask = async (question) =>
      /Which job/.test(question.text) ? { value: "billing, orders", isGuess: false } : askNobody(question);
    const { config, read } = await initIn({}, urls, ask);
    for (const [name, replicas] of [
      ["billing", 2],
      ["orders", 1],
    ]) {
      expect(config.servers[name]).toMatchObject({ prometheus: { job: name }, replicas });
      expect(read(config.servers[name].sample).match(/^\w+_tool_calls_total/gm)).toEqual([`${name}_tool_calls_total`]);
    }
  });

  test("in a job of many programs, only the server's targets are read", async () => {
    const shared = { ...urls, job: ["shared"] };
    await expect(initIn({}, shared)).rejects.toThrow("app=notes namespace=a; app=notes namespace=b");
    const { config, read } = await initIn({}, { ...shared, target: ["namespace=a"] });
    expect(config).toMatchObject({ target: { app: "notes", namespace: "a" }, replicas: 1 });
    expect(read(config.sample)).not.toContain("hits_total");
    const loaded = loadConfig();
    expect(loaded.targets.map(({ instances }) => instances.length)).toEqual([1]);
    expect(loaded.traffic.rate / 3).toBeCloseTo(1, 0.5);
  });

  test("refuses a sample of another job, and takes none from series that relabelling has renamed", async () => {
    const files = { "a.txt": "billing_tool_calls_total 1\n" };
    await expect(initIn(files, { ...urls, sample: "orders=a.txt" })).rejects.toThrow("none of this sample's metrics");
    const { config, findings } = await initIn({}, { ...urls, job: ["renamed"] });
    expect([config.sample, findings[0].message]).toEqual([
      undefined,
      expect.stringContaining("relabelling has rewritten"),
    ]);
  });

  test("the repository's prometheus.yml is tested only if it says what is running", async () => {
    const files = (global) => ({
      "own.yml": OWN_RULES,
      "chart.yml": CHART_RULES,
      "prometheus.yml": stringify({ ...settings, global: { ...settings.global, ...global } }),
    });
    const same = await initIn(files({}), { ...urls, job: ["orders"] });
    expect([same.config.prometheus.file, same.config.rules]).toEqual(["prometheus.yml", ["chart.yml", "own.yml"]]);
    const other = await initIn(files({ evaluation_interval: "10s" }), { ...urls, job: ["orders"] });
    expect(other.config.prometheus.file).toBe("firedrill.prometheus.yml");
    expect(other.findings[0].message).toContain("other intervals");
  });

  if (major === 2) return;

  test("--refresh renews the copies, and keeps what the user chose", async () => {
    const { read, config } = await initIn({ "alerts.yml": OWN_RULES }, { ...urls, job: ["billing", "orders"] });
    const copies = ["alertmanager", "rules", "prometheus"].map((name) => `firedrill.${name}.yml`);
    const fresh = copies.map(read);
    const refresh = (options = urls) => init({ ...options, refresh: true }, askNobody);
    expect((await refresh()).written).toEqual([]);

    for (const file of copies) writeFileSync(file, read(file).replace(/Down|eu$/m, "Old"));
    config.servers.billing.replicas = 7;
    writeFileSync("firedrill.yaml", `# Ours.\n${stringify({ ...config, page: { once: true } })}`);
    expect((await refresh()).written).toEqual([...copies, "firedrill.yaml"]);
    expect(copies.map(read)).toEqual(fresh);
    expect(read("firedrill.yaml")).toMatch(/^# Ours.*replicas: 2.*once: true/s);

    // The loaded version must not stand in for a rule that a pull request has changed.
    writeFileSync("alerts.yml", OWN_RULES.replace("1e-1", "1"));
    expect((await refresh()).findings[0]).toMatchObject({ file: "alerts.yml", alert: "BillingErrors" });
    expect(copies.map(read)).toEqual(fresh);

    writeFileSync(copies[0], fresh[0].replace(/^#.*\n/, ""));
    await expect(refresh()).rejects.toThrow("no saved copy of the routes");
    await expect(refresh({})).rejects.toThrow("--refresh takes");
  });

  test("a label by which the rules group keeps each replica's value, and a copy its file's query_offset", async () => {
    const files = { "chart.yml": stringify({ groups: [{ name: "pods", query_offset: "2m", rules: [BY_POD] }] }) };
    const { config, read } = await initIn(files, { ...urls, job: ["billing"] });
    expect(config.replica_labels.pod.toSorted()).toEqual(["a", "b"]);
    expect(parse(read("firedrill.rules.yml")).groups.find(({ name }) => name === "pods").query_offset).toBe("2m");
  });

  test("a rule that isn't loaded as written is named, and earns no pass", async () => {
    const stricter = OWN_RULES.replace("1e-1", "1e-2");
    const more = stringify({
      groups: [
        { name: "more", rules: [{ alert: "NoCalls", expr: "rate(billing_tool_calls_total[2m]) == 0", ...page }] },
      ],
    });
    const drill = (alert, rest) =>
      stringify({ protocols: ["2025-11-25"], ...rest, expect: [{ page: "service", alert }] });
    const files = {
      "alerts.yml": stricter,
      "more.yml": more,
      "cases/down.yaml": drill("Down", { changes: [{ at: "10m", stop: "server" }] }),
      "cases/refused.yaml": drill(undefined, { faults: [{ fault: "token-expired" }] }),
    };
    const { config, findings, cwd } = await initIn(files, { ...urls, job: ["billing"] });
    expect(config.rules).toEqual(["firedrill.rules.yml"]);
    expect(findings.slice(0, 2)).toMatchObject([
      { file: "alerts.yml", line: 4, alert: "BillingErrors", message: expect.stringContaining("as it is written") },
      { file: "more.yml", alert: "NoCalls", message: "Prometheus has not loaded this rule" },
    ]);
    const { json } = await firedrill(["run", "cases", "--json"], { cwd });
    expect(json.scenarios.map(({ name, status }) => `${name} ${status}`)).toEqual(["down pass", "refused fail"]);
  });

  /** It wants a token and a tenant, under a prefix. `own` has its answers in place of Prometheus's. */
  async function gateway(own) {
    const address = await serve(async ({ url, headers, method }, response) => {
      const [, path, query = ""] = /^\/prometheus\/api\/v1\/([^?]+)(.*)/.exec(url) ?? [];
      const isKnown = headers.authorization === `Bearer ${SECRET}` && headers["x-scope-orgid"] === "team";
      const answer = !isKnown || method !== "GET" ? 401 : path ? own[path] : 404;
      if (typeof answer === "number") response.writeHead(answer).end();
      else
        response.end(
          answer
            ? JSON.stringify({ status: "success", ...answer })
            : await (await fetch(`${urls.prometheus}/api/v1/${path}${query}`)).text(),
        );
    });
    vi.stubEnv("TOKEN", SECRET).stubEnv("TENANT", "team");
    onTestFinished(() => vi.unstubAllEnvs());
    return {
      prometheus: `http://${address}/prometheus`,
      prometheusTokenEnv: "TOKEN",
      prometheusHeaderEnv: ["X-Scope-OrgID=TENANT"],
      job: ["billing"],
    };
  }

  const ONLY_PROMETHEUS = { "status/config": 404, alertmanagers: 404, "targets/metadata": 404 };
  const version = (number) => ({ "status/buildinfo": { data: { version: number } } });

  test.each([
    ["Thanos", { ...ONLY_PROMETHEUS, ...version("0.37.2") }, undefined],
    [
      "Mimir",
      { ...ONLY_PROMETHEUS, ...version("2.14.2"), targets: 404, "status/config": { data: { yaml: "" } } },
      undefined,
    ],
    [
      "VictoriaMetrics",
      { ...ONLY_PROMETHEUS, ...version("2.24.0"), targets: 400, rules: { data: { groups: [] } } },
      [expect.stringContaining("loaded rules")],
    ],
  ])("what %s doesn't tell is a marked guess", async (_, own, leftOut) => {
    const { config, all } = await initIn({ "alerts.yml": OWN_RULES }, await gateway(own));
    expect([config.prometheus, config.left_out]).toEqual([{ guess: true }, leftOut]);
    expect(config).toMatchObject({
      target: { job: "billing", namespace: "shop" },
      intervals: { scrape: "1s" },
      replicas: 2,
    });
    expect(config.rules).toContain("alerts.yml");
    expect(all).not.toContain(SECRET);
  });

  test.each([
    ["a wrong token", {}, { prometheusTokenEnv: "TENANT" }, "HTTP 401"],
    ["a partial answer", { query: { data: { result: [] }, warnings: ["a store is down"] } }, {}, "in part"],
    ["a config that fails to load", { "status/config": 500 }, {}, "HTTP 500"],
    [
      "a job of too many targets",
      { query: { data: { result: [{ metric: {}, value: [0, "1001"] }] } } },
      {},
      "limit of 1000",
    ],
  ])("%s writes nothing", async (_, own, options, message) => {
    await expect(initIn({}, { ...(await gateway(own)), ...options })).rejects.toThrow(message);
    expect(readdirSync(".")).toEqual([]);
  });
});
