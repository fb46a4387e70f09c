// `rules test` beside `promtool test rules`, as whole processes.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, timeFiredrill, timeProcess } from "../measure.js";

const PROMTOOL = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "3/bin/promtool");
const CORPUS = join(process.env.FIREDRILL_CORPUS ?? "no-corpus", "rule-tests");
const WINDOWS = ["5m", "30m", "1h", "2h", "6h", "1d", "3d"];

const ratio = (window) => `slo:error_ratio:rate${window}`;
const burning = (long, short, factor) =>
  `(${ratio(long)} > (${factor} * 0.001) and ${ratio(short)} > (${factor} * 0.001))`;
const ALERTS = [
  {
    alert: "BurnFast",
    expr: `${burning("1h", "5m", 14.4)} or ${burning("6h", "30m", 6)}`,
    for: "2m",
    labels: { severity: "page" },
  },
  {
    alert: "BurnSlow",
    expr: `${burning("1d", "2h", 3)} or ${burning("3d", "6h", 1)}`,
    for: "15m",
    labels: { severity: "ticket" },
  },
];

/** Multi-window burn-rate rules over 200 counters at 30 s. One service of ten fails half its calls for the last 30 minutes. */
function burnRateTest(hours) {
  const [steps, bad] = [hours * 120, 60];
  const good = steps - bad;
  const rules = [
    ...WINDOWS.map((window) => ({
      record: ratio(window),
      expr: `sum by (service) (rate(http_requests_total{code=~"5.."}[${window}])) / sum by (service) (rate(http_requests_total[${window}]))`,
    })),
    ...ALERTS.map((rule) => ({
      ...rule,
      annotations: { summary: "{{ $labels.service }} is burning its error budget" },
    })),
  ];
  const input_series = Array.from({ length: 200 }, (_, i) => {
    const [service, code, rate] = [Math.floor(i / 20), ...(i % 2 ? [500, 1] : [200, 9999])];
    return {
      series: `http_requests_total{service="svc${service}",instance="i${i >> 1}",code="${code}"}`,
      values: service === 0 ? `0+${rate}x${good} ${rate * good + 5000}+5000x${bad - 1}` : `0+${rate}x${steps}`,
    };
  });
  const alert_rule_test = ALERTS.flatMap(({ alert: alertname, labels }) => [
    { alertname, eval_time: `${good * 30}s`, exp_alerts: [] },
    {
      alertname,
      eval_time: `${hours}h`,
      exp_alerts: [
        {
          exp_labels: { service: "svc0", ...labels },
          exp_annotations: { summary: "svc0 is burning its error budget" },
        },
      ],
    },
  ]);
  const folder = join(scratch, `burn-${hours}`);
  mkdirSync(folder);
  writeFileSync(join(folder, "rules.yml"), JSON.stringify({ groups: [{ name: "slo", rules }] }));
  const test = { rule_files: ["rules.yml"], evaluation_interval: "30s", tests: [{ input_series, alert_rule_test }] };
  writeFileSync(join(folder, "test.yml"), JSON.stringify(test));
  return join(folder, "test.yml");
}

function* beside(name, files, atLeast, runs) {
  const ours = timeFiredrill(["rules", "test", ...files], { runs: 5 }).seconds;
  yield { name: `rules test, ${name}`, value: ours, unit: "s" };
  if (!existsSync(PROMTOOL)) return yield { name: `promtool, ${name}`, skipped: "set FIREDRILL_TOOLS" };
  const theirs = timeProcess(PROMTOOL, ["test", "rules", ...files], { runs });
  yield { name: `promtool, ${name}`, value: theirs, unit: "s" };
  yield { name: `rules test against promtool, ${name}`, value: theirs / ours, unit: "times faster", atLeast };
}

function quickPublicTests() {
  return readdirSync(CORPUS, { recursive: true })
    .map((file) => join(CORPUS, file))
    .filter((file) => /\.ya?ml$/.test(file) && /^tests:/m.test(readFileSync(file, "utf8")))
    .filter(
      (file) => spawnSync(PROMTOOL, ["test", "rules", file], { timeout: 1000, env: { TMPDIR: scratch } }).status === 0,
    );
}

export default async function* rules() {
  yield* beside("burn rates, 200 series, 6 h", [burnRateTest(6)], 30, 1);
  const { seconds, megabytes } = timeFiredrill(["rules", "test", burnRateTest(72)]);
  yield { name: "rules test, burn rates, 200 series, 3 d", value: seconds, unit: "s", atMost: 2 };
  yield { name: "rules test, burn rates, 200 series, 3 d, peak memory", value: megabytes, unit: "MB", atMost: 300 };
  if (!existsSync(CORPUS) || !existsSync(PROMTOOL)) {
    return yield { name: "rules test, public files", skipped: "set FIREDRILL_CORPUS and FIREDRILL_TOOLS" };
  }
  const files = quickPublicTests();
  yield* beside(`${files.length} public files that promtool passes within a second`, files, 2, 3);
}
