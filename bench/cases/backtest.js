// `backtest` on a real Prometheus, beside asking that Prometheus for the same alerts.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fill, startPrometheus } from "../../test/real/backtest/stores.js";
import { ROOT, scratch, timeFiredrill } from "../measure.js";

const PROMETHEUS = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "3/bin/prometheus");
const [STEP, HOUR, DAY] = [30_000, 3_600_000, 86_400_000];
const END = Date.UTC(2026, 2, 31);
const TOOLS = ["search", "read", "write", "list"];
const BOUNDS = ["0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "5.0", "10.0", "+Inf"];

/** The 50 series of one replica. Every other day has 40 minutes of errors, every third slow calls, and every fifth a restart. */
function replica(n, from) {
  const during = (time, days, hour) => (time - hour * HOUR) % (days * DAY) < 40 * 60_000;
  const isDown = (time) => n === 0 && during(time, 5, 20);
  let seed = n + 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const series = (__name__, labels, value) => ({
    labels: { __name__, job: "shop", instance: `pod-${String(n).padStart(2, "0")}`, ...labels },
    offset: 1234 * n,
    at: (time) => (isDown(time) && __name__ !== "up" ? undefined : value(time)),
  });
  const counter = (name, labels, gain) => {
    let [total, last] = [0, from];
    return series(name, labels, (time) => {
      total = (time - last > STEP ? 0 : total) + gain(time);
      last = time;
      return total;
    });
  };
  const calls = (time) => 40 + Math.round(20 * Math.sin(time / 4e6) + ((time / STEP) % 7));
  return [
    series("up", {}, (time) => Number(!isDown(time))),
    series("process_resident_memory_bytes", {}, () => 4096 * Math.round(5e4 + 1e4 * random())),
    ...TOOLS.flatMap((tool) => [
      counter("calls_total", { tool, status: "ok" }, (time) => calls(time) + Math.round(5 * random())),
      counter("calls_total", { tool, status: "error" }, (time) => (during(time, 2, 3) ? 30 : Number(random() < 0.02))),
      counter("calls_total", { tool, status: "refused" }, () => Number(random() < 0.1)),
      ...BOUNDS.map((le, i) =>
        counter("call_seconds_bucket", { tool, le }, (time) =>
          Math.round(calls(time) * ((i + 1) / 9) ** (during(time, 3, 11) ? 4 : 0.1)),
        ),
      ),
    ]),
  ];
}

const ratio = (window) =>
  `sum by (job) (rate(calls_total{status="error"}[${window}])) / sum by (job) (rate(calls_total[${window}]))`;
const WINDOWS = ["5m", "30m", "1h", "2h", "6h", "1d", "3d"];
const burning = (errors, long, short, factor) =>
  `(${errors(long)} > ${factor / 1000} and ${errors(short)} > ${factor / 1000})`;
/** The two burn-rate alerts are the usual ones for an objective of 99.9%. */
const alertsWith = (errors) =>
  [
    ["Down", "up == 0", "3m"],
    ["BurnFast", `${burning(errors, "1h", "5m", 14.4)} or ${burning(errors, "6h", "30m", 6)}`, "2m"],
    ["BurnSlow", `${burning(errors, "1d", "2h", 3)} or ${burning(errors, "3d", "6h", 1)}`, "15m"],
    [
      "ToolFails",
      'sum by (tool) (rate(calls_total{status="error"}[10m])) / sum by (tool) (rate(calls_total[10m])) > 0.2',
      "10m",
    ],
    ["Slow", "histogram_quantile(0.95, sum by (tool, le) (rate(call_seconds_bucket[5m]))) > 5", "10m"],
    ["Memory", "avg_over_time(process_resident_memory_bytes[15m]) > 1e9", "15m"],
  ].map(([alert, expr, time]) => ({ alert, expr, for: time, labels: { severity: "page" } }));

const isShort = ({ alert }) => alert !== "BurnSlow";

async function filled(name, replicas, days) {
  const cwd = join(scratch, name);
  mkdirSync(cwd);
  const write = (file, content) => writeFileSync(join(cwd, file), JSON.stringify(content));
  const recorded = WINDOWS.map((window) => ({ record: `job:errors:ratio${window}`, expr: ratio(window) }));
  write("prometheus.yml", { global: { evaluation_interval: "30s" } });
  write("rules.yml", {
    groups: [{ name: "shop", rules: [...recorded, ...alertsWith((window) => `job:errors:ratio${window}`)] }],
  });
  const short = alertsWith((window) => `job:errors:ratio${window}`).filter(isShort);
  write("short.yml", { groups: [{ name: "shop", rules: [...recorded, ...short] }] });
  write("alertmanager.yml", {
    route: { receiver: "pager", group_by: ["alertname"] },
    receivers: [{ name: "pager", webhook_configs: [{ url: "http://pager.invalid" }] }],
  });
  write("firedrill.yaml", { rules: "rules.yml", alertmanager: "alertmanager.yml" });
  const prometheus = await startPrometheus(PROMETHEUS, cwd);
  const from = END - (days + 3.5) * DAY;
  await fill(prometheus.url, Array.from({ length: replicas }, (_, n) => replica(n, from)).flat(), {
    from,
    to: END,
    step: STEP,
  });
  return { ...prometheus, cwd };
}

function timeBacktest(cwd, url, days, runs, ...more) {
  const args = ["backtest", "--prometheus", url, "--since", `${days}d`, "--until", String(END / 1000), "--json"];
  const file = join(cwd, "report.json");
  const output = openSync(file, "w");
  const timed = timeFiredrill([...args, ...more], { cwd, runs, stdio: ["pipe", output, "pipe"] });
  closeSync(output);
  const report = JSON.parse(
    readFileSync(file, "utf8")
      .split(/^(?=\{)/m)
      .at(-1),
  );
  return {
    ...timed,
    samples: Number(/(\d+) samples/.exec(report.notes[0])[1]),
    names: [...new Set(report.alerts.map(({ name }) => name))].sort().join(),
  };
}

/** One query after another, in as few pieces as the limit of 11,000 points allows. It leaves `for` aside. */
async function timeQueryRange(url, days, isWanted = () => true) {
  const began = performance.now();
  const names = new Set();
  for (const { alert, expr: query } of alertsWith((window) => `(${ratio(window)})`).filter(isWanted)) {
    for (let from = END - days * DAY; from < END; from += 10_080 * STEP) {
      const range = { start: from / 1000, end: (from + 10_079 * STEP) / 1000, step: STEP / 1000 };
      const { data } = await (
        await fetch(`${url}/api/v1/query_range?${new URLSearchParams({ query, ...range })}`)
      ).json();
      if (data.result.length > 0) names.add(alert);
    }
  }
  return { seconds: (performance.now() - began) / 1000, names: [...names].sort().join() };
}

async function gatewayTo(url, kind) {
  const child = spawn(process.execPath, [join(ROOT, "bench/http/history.js"), url, kind], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  return { url: String((await once(child.stdout, "data"))[0]).trim(), stop: () => child.kill() };
}

export default async function* rows() {
  if (!existsSync(PROMETHEUS)) return yield { name: "backtest", skipped: "set FIREDRILL_TOOLS" };
  const week = await filled("week", 3, 7);
  const name = "`backtest`, a week of 150 series";
  const ours = timeBacktest(week.cwd, week.url, 7, 3);
  const theirs = await timeQueryRange(week.url, 7);
  if (ours.names !== theirs.names) throw new Error(`backtest found ${ours.names}, and query_range ${theirs.names}`);
  yield { name, value: ours.seconds, unit: "s" };
  yield { name: "`query_range`, the same alerts", value: theirs.seconds, unit: "s" };
  yield {
    name: `${name}, against \`query_range\``,
    value: theirs.seconds / ours.seconds,
    unit: "times faster",
    atLeast: 5,
  };
  const brief = timeBacktest(week.cwd, week.url, 7, 3, "--rules", "short.yml").seconds;
  const value = (await timeQueryRange(week.url, 7, isShort)).seconds / brief;
  yield { name: `${name}, against \`query_range\`, no window over 6h`, value, unit: "times faster" };
  const queryOnly = await gatewayTo(week.url, "query-only");
  yield { name: `${name}, without remote read`, value: timeBacktest(week.cwd, queryOnly.url, 7, 1).seconds, unit: "s" };
  queryOnly.stop();
  week.stop();

  const month = await filled("month", 1, 30);
  const fleet = await gatewayTo(month.url, "fleet");
  const { seconds, megabytes, names, samples } = timeBacktest(month.cwd, fleet.url, 30, 1);
  if (names !== ours.names || samples < 165e6) throw new Error(`backtest found ${names} in ${samples} samples`);
  yield { name: "`backtest`, a month of 2,000 series", value: seconds, unit: "s" };
  yield { name: "`backtest`, a month of 2,000 series, peak memory", value: megabytes, unit: "MB", atMost: 1000 };
  fleet.stop();
  month.stop();
}
