// A real Prometheus scrapes, alerts and writes to a real VictoriaMetrics, and a real Alertmanager notifies.
// A backtest of that time must find what they did.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { firedrill } from "../../support/cli.js";
import { has, tool, victoriaMetrics } from "../../support/needs.js";
import {
  asQueryOnly,
  serve,
  startAlertmanager,
  startGateway,
  startPrometheus,
  startVictoriaMetrics,
} from "./stores.js";

const INTERVAL = 1000;
const LENGTH = 44;

const alert = (name, expr, more = {}) => ({ alert: name, expr, labels: { severity: "page" }, ...more });
const RULES = {
  groups: [
    {
      name: "ratios",
      rules: [
        {
          record: "job:errors:ratio",
          expr: 'sum by (job) (rate(calls_total{code="500"}[4s])) / sum by (job) (rate(calls_total[4s]))',
        },
      ],
    },
    {
      name: "alerts",
      rules: [
        alert("Errors", "job:errors:ratio > 0.3", { for: "2s" }),
        alert("Restarted", 'resets(calls_total{code="200"}[5s]) > 0', { labels: { severity: "ticket" } }),
        alert("Down", "up == 0", { for: "2s" }),
        alert("Backlog", 'queue_depth{job="shop"} > 10', { for: "1s" }),
        alert("Gone", 'absent(up{job="batch"})', { keep_firing_for: "3s" }),
        alert("BatchBacklog", 'queue_depth{job="batch", cluster="own"} > 10'),
        alert("Held", "up == 0", { for: "3s", labels: { severity: "ticket" } }),
        alert("Dropped", "queue_depth > 10"),
        alert("Never", "rate(calls_total[4s]) > 1000"),
      ],
    },
  ],
};

/** What the exporter shows in each second of the story. */
function shopPage(second, counters) {
  if (second >= 24 && second < 31) return undefined;
  if (second >= 14 && !counters.hasReset) Object.assign(counters, { ok: 0, bad: 0, hasReset: true });
  const isFailing = second >= 8 && second < 19;
  counters.ok += isFailing ? 1 : 10;
  counters.bad += isFailing ? 9 : 0;
  // The gauge goes stale once because it leaves the page, and once because the scrape fails.
  const queue = second >= 12 && second < 18 ? "" : `queue_depth ${second >= 6 && second < 28 ? 50 : 1}\n`;
  return `calls_total{code="200"} ${counters.ok}\ncalls_total{code="500"} ${counters.bad}\n${queue}`;
}

async function play(major, onTestFinished) {
  const cwd = mkdtempSync(join(tmpdir(), "firedrill-test-"));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true, maxRetries: 5 }));
  const kept = async (starting) => {
    const running = await starting;
    onTestFinished(running.stop);
    return running;
  };
  const write = (name, content) => writeFileSync(join(cwd, name), JSON.stringify(content));
  let start = Number.POSITIVE_INFINITY;
  const counters = { ok: 0, bad: 0 };
  const scraped = new Set();
  const exporter = await kept(
    serve(({ url }, response) => {
      scraped.add(url);
      const second = (Date.now() - start) / 1000;
      const page =
        url === "/batch" ? `queue_depth{cluster="own"} ${second > 6 ? 20 : 0}\n` : shopPage(second, counters);
      response.writeHead(page ? 200 : 500, { "content-type": "text/plain; version=0.0.4" }).end(page);
    }),
  );
  const heard = [];
  const pager = await kept(
    serve(async (request, response) => {
      const { receiver, alerts } = JSON.parse(await text(request));
      for (const { status, labels } of alerts) heard.push({ receiver, status, labels, at: Date.now() });
      response.end();
    }),
  );
  write("alertmanager.yml", {
    route: {
      ...{ receiver: "chat", group_by: ["alertname"], group_wait: "1s", group_interval: "2s" },
      routes: [{ matchers: ['severity="page"', 'region="eu"', 'team="shop"'], receiver: "pager" }],
    },
    inhibit_rules: [{ source_matchers: ["alertname=Down"], target_matchers: ["alertname=Held"], equal: ["job"] }],
    receivers: ["chat", "pager"].map((name) => ({ name, webhook_configs: [{ url: pager.url }] })),
  });
  const [alertmanager, victoria] = await Promise.all([
    kept(startAlertmanager(tool("alertmanager", major), cwd)),
    kept(startVictoriaMetrics(victoriaMetrics, cwd)),
  ]);
  const { host } = new URL(exporter.url);
  write("rules.yml", RULES);
  write("batch.json", [{ targets: [host] }]);
  write("prometheus.yml", {
    global: { scrape_interval: "1s", evaluation_interval: "1s", external_labels: { region: "eu", cluster: "own" } },
    rule_files: ["rules.yml"],
    alerting: {
      alert_relabel_configs: [
        { source_labels: ["alertname"], regex: "Dropped", action: "drop" },
        { target_label: "team", replacement: "shop" },
      ],
      alertmanagers: [{ static_configs: [{ targets: [new URL(alertmanager.url).host] }] }],
    },
    scrape_configs: [
      { job_name: "shop", static_configs: [{ targets: [host] }] },
      { job_name: "batch", metrics_path: "/batch", file_sd_configs: [{ files: ["batch.json"] }] },
    ],
    remote_write: [{ url: `${victoria.url}/api/v1/write`, queue_config: { batch_send_deadline: "200ms" } }],
  });
  write("firedrill.yaml", { rules: "rules.yml", alertmanager: "alertmanager.yml" });
  write("stated.yaml", {
    rules: "rules.yml",
    alertmanager: "alertmanager.yml",
    prometheus: { file: "prometheus.yml", job: "shop", version: major },
  });
  const prometheus = await kept(startPrometheus(tool("prometheus", major), cwd));
  while (scraped.size < 2) await sleep(100);
  // `Gone` fires until the first scrape. Its end, and the message of that, lie before the story.
  await sleep(7000);
  start = Date.now();
  await sleep(16_000);
  write("batch.json", []);
  await sleep(start + LENGTH * 1000 - Date.now());
  const end = Date.now();
  await sleep(2000);
  await fetch(`${victoria.url}/internal/force_flush`);
  await sleep(1500);
  return { cwd, start, end, prometheus, victoria, kept, heard: heard.filter(({ at }) => at > start && at <= end) };
}

/** Each stretch of ALERTS, which ends at the evaluation after its last sample. */
async function realAlerts({ prometheus, start, end }) {
  const query = new URLSearchParams({ query: 'ALERTS{alertstate="firing"}[5m]', time: String(end / 1000) });
  const { data } = await (await fetch(`${prometheus.url}/api/v1/query?${query}`)).json();
  const stretches = data.result.flatMap(({ metric, values }) => {
    const times = values.map(([time]) => Math.round(time * 1000));
    const firsts = times.filter((time, i) => !(time - times[i - 1] < 2.5 * INTERVAL));
    const lasts = times.filter((time, i) => !(times[i + 1] - time < 2.5 * INTERVAL));
    return firsts.map((firedAt, i) => ({
      name: metric.alertname,
      job: metric.job,
      firedAt,
      resolvedAt: lasts[i] + INTERVAL,
    }));
  });
  return stretches.filter(({ resolvedAt }) => resolvedAt > start);
}

const inOrder = (rows, keyOf, time) => rows.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)) || a[time] - b[time]);

describe.skipIf(!has.tools || !has.victoria)("a backtest of a running stack", () => {
  test.concurrent.for([2, 3])(
    "finds the ALERTS and the notifications of Prometheus %i",
    async (major, { onTestFinished }) => {
      const played = await play(major, onTestFinished);
      const { cwd, start, end, prometheus, victoria, kept, heard } = played;
      const gateway = await kept(startGateway(prometheus.url, asQueryOnly));
      const alertKey = ({ name, job }) => `${name} ${job}`;
      const real = inOrder(await realAlerts(played), alertKey, "firedAt");
      expect(new Set(real.map(({ name }) => name)).size).toBe(8);
      const messageKey = ({ receiver, status, labels }) =>
        `${receiver} ${labels.alertname} ${status} ${labels.region} ${labels.team}`;
      const told = inOrder(heard, messageKey, "at");
      expect(told.length).toBeGreaterThan(10);

      const period = ["--since", new Date(start).toISOString(), "--until", new Date(end).toISOString(), "--json"];
      for (const [means, source] of [
        ["remote read", [prometheus.url]],
        ["queries", [gateway.url, "--config", "stated.yaml"]],
        ["queries", [victoria.url, "--config", "stated.yaml"]],
      ]) {
        const { json } = await firedrill(["backtest", ...period, "--prometheus", ...source], { cwd });
        const about = `from ${source[0] === victoria.url ? "VictoriaMetrics" : `Prometheus, by ${means}`}`;
        expect(json.unknown, about).toEqual([]);
        expect(json.notes[0], about).toContain(`by ${means}, evaluated as by Prometheus ${major}`);
        // Only Prometheus's own API tells when groups run, and that a removed target's markers were written late.
        const isLoose = (name) => means === "queries" && ["Errors", "Gone", "BatchBacklog", "Dropped"].includes(name);
        const slack = (name) => (isLoose(name) ? 2.1 : 1) * INTERVAL + 100;
        const found = json.alerts.map(({ name, labels: { job }, firedAt, resolvedAt = end }) => {
          return { name, job, firedAt: +new Date(firedAt), resolvedAt: +new Date(resolvedAt) };
        });
        const ours = inOrder(found, alertKey, "firedAt");
        expect(ours.map(alertKey), about).toEqual(real.map(alertKey));
        for (const [i, one] of real.entries())
          for (const time of ["firedAt", "resolvedAt"])
            expect(
              Math.abs(ours[i][time] - Math.min(end, one[time])),
              `${one.name} ${time}, ${about}`,
            ).toBeLessThanOrEqual(slack(one.name));

        const sent = inOrder(
          json.notifications.map((one) => ({ ...one, at: Date.parse(one.at) })),
          messageKey,
          "at",
        );
        expect(sent.map(messageKey), about).toEqual(told.map(messageKey));
        // An end that falls on the other side of a tick is heard one `group_interval` later.
        for (const [i, one] of told.entries())
          expect(Math.abs(sent[i].at - one.at), `${messageKey(one)}, ${about}`).toBeLessThan(
            slack(one.labels.alertname) + 3000,
          );
      }
    },
  );
});
