// The real promtool: the other side of a comparison, and the measure of how fast this machine is.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch, timeProcess } from "./measure.js";

export const PROMTOOL = join(process.env.FIREDRILL_TOOLS ?? "no-tools", "3/bin/promtool");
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
export function burnRateTest(hours) {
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
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "rules.yml"), JSON.stringify({ groups: [{ name: "slo", rules }] }));
  const test = { rule_files: ["rules.yml"], evaluation_interval: "30s", tests: [{ input_series, alert_rule_test }] };
  writeFileSync(join(folder, "test.yml"), JSON.stringify(test));
  return join(folder, "test.yml");
}

/** Targets in seconds are for a machine on which promtool takes this long for the six-hour test. */
const USUAL_SECONDS = 15;
let seconds;

/** A target, scaled to this machine. Without promtool it stays as it is. */
export function scaled(target) {
  if (!existsSync(PROMTOOL)) return target;
  seconds ??= timeProcess(PROMTOOL, ["test", "rules", burnRateTest(6)], { runs: 1 });
  return Number(((target * seconds) / USUAL_SECONDS).toPrecision(3));
}
