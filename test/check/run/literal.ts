// Plays a scenario whose series are written out, for cases that no shipped fault gives.
import { join } from "node:path";
import { loadMonitoring } from "../../../src/check/run/monitoring.js";
import { TimingSearch } from "../../../src/check/run/timing-search.js";
import { UP } from "../../../src/model/metrics/family.js";
import { explainedResult } from "../../../src/report/explain/explained.js";
import { accountOf } from "../../../src/report/failures.js";
import { loadConfig } from "../../../src/setup/config/load.js";
import { folderWith } from "../../support/cli.js";
import { MIN, page, planOf, seen } from "../judge/records.js";

/** A series. `value` is given the minute, how many minutes of the fault have passed, and whether it is the run with the fault; it may return nothing. */
export const series = (name, labels, value) => ({ labels: { __name__: name, job: "mcp-server", ...labels }, value });

/** 1, and 0 while the fault holds. */
export const probe = (labels = {}) =>
  series("mcp_synthetic_ok", labels, (_, faulty) => (faulty > 0 && faulty < 30 ? 0 : 1));

export const rule = (expr, more = {}) => ({ alert: "Down", expr, labels: { severity: "page" }, ...more });

export const RECEIVERS = ["service-page", "service-ticket", "workflow-page", "workflow-ticket", "chat"].map((name) => ({
  name,
  webhook_configs: [{ url: "http://127.0.0.1:9/" }],
}));

function written(specs, isFaulty, { intervals: { scrape } }, { epoch, phase, past }, isCut) {
  return specs.map(({ labels, value }) => {
    const [times, values, staleAt] = [[], [], []];
    const before = isCut ? Math.ceil((past(labels.__name__) ?? 0) / scrape + 1) * scrape : 180 * MIN;
    for (let at = (phase % scrape) - before; at <= 60 * MIN; at += scrape) {
      const sample = value(at / MIN, isFaulty ? Math.min(30, Math.max(0, at / MIN - 10)) : 0, isFaulty);
      if (typeof sample === "number") {
        times.push(epoch + at);
        values.push(sample);
      } else if (sample !== "skipped" && times.at(-1) === epoch + at - scrape) staleAt.push(epoch + at);
    }
    return { labels, times: Float64Array.from(times), values: Float64Array.from(values), staleAt };
  });
}

const idleHour = () => ({ duration: 60 * MIN, exchanges: { kinds: [], kind: [] }, events: [] });

/** A fault from minute 10 to 40. Gives the result, and its `account` as a report prints it. */
export async function play({
  given = [probe()],
  rules,
  interval,
  routes,
  dashboard,
  expect = [page()],
  config = {},
  plan = {},
  prometheus,
  onlyPastAskedFor = false,
}) {
  const json = (value) => JSON.stringify(value ?? {}, null, 2);
  const folder = folderWith({
    "firedrill.yaml": json({
      rules: ["rules.yml"],
      alertmanager: routes && "routes.yml",
      dashboard: dashboard && "dashboard.json",
      prometheus: prometheus && "prometheus.yml",
      ...config,
    }),
    "rules.yml": json({ groups: [{ name: "mcp", interval, rules }] }),
    "routes.yml": typeof routes === "string" ? routes : json({ receivers: RECEIVERS, ...routes }),
    "prometheus.yml": json({ global: {}, ...prometheus }),
    "dashboard.json": json(dashboard),
    "scenario.yaml": "expect:",
  });
  const place = { file: join(folder, "scenario.yaml"), line: 1 };
  const recorded = {
    plan: planOf(
      expect.map((one) => ({ ...one, place })),
      plan,
    ),
    seen,
    // Calls that time out, which any family may show.
    recording: { ...idleHour(), events: [{ type: "check", outcome: "timeout" }] },
    healthy: idleHour(),
  };
  const steps = {
    measure: (_, side, scraping, options) => written(given, side === "recording", scraping, options, onlyPastAskedFor),
    changed: (_, { metrics }) => [UP, ...metrics.families],
  };
  const monitoring = loadMonitoring(loadConfig({ config: join(folder, "firedrill.yaml") }), [recorded.plan]);
  const result = explainedResult(await new TimingSearch(monitoring, steps).judge(recorded), monitoring);
  return { ...result, account: accountOf(result).join("\n").replaceAll(`${folder}/`, "") };
}

/** The text under the first carets of an account. */
export function underlined(account) {
  const lines = account.split("\n");
  const at = lines.findIndex((line) => /^\s*\| *\^+$/.test(line));
  return lines[at - 1]?.slice(lines[at].indexOf("^"), lines[at].length);
}
