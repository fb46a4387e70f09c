import { route } from "../../dist/src/prometheus/routing/dispatch.js";
import { loadRouting } from "../../dist/src/prometheus/routing/load.js";
import { distinctPeriods } from "../../dist/src/prometheus/routing/periods.js";

const START = Date.UTC(2027, 0, 4);
const HOUR = 3_600_000;

function configWith(teams) {
  const each = (line) => Array.from({ length: teams }, (_, i) => line(`t${i}`)).join("\n");
  const text = `route:
  receiver: t0
  group_by: [alertname, team]
  routes:
${each((team) => `    - { receiver: ${team}, matchers: ['team="${team}"'], mute_time_intervals: [night, holiday] }`)}
receivers:
${each((team) => `  - { name: ${team}, webhook_configs: [{ url: <secret> }] }`)}
inhibit_rules: [{ source_matchers: [alertname=A0], target_matchers: [alertname=A1], equal: [team] }]
time_intervals:
  - { name: night, time_intervals: [{ times: [{ start_time: "02:00", end_time: "06:00" }], weekdays: ["monday:friday"], location: Europe/Berlin }] }
  - { name: holiday, time_intervals: [{ months: [december], days_of_month: ["24:26"], location: Europe/Berlin }] }
`;
  return loadRouting({ file: "alertmanager.yml", text });
}

function alerts(count, teams, span) {
  return Array.from({ length: count }, (_, i) => {
    const firedAt = START + Math.floor((i * span) / count / 2);
    const labels = { alertname: `A${i % 3}`, team: `t${i % teams}`, instance: `i${i}` };
    return {
      rule: 0,
      name: labels.alertname,
      labels,
      annotations: {},
      pendingAt: firedAt,
      firedAt,
      endedAt: firedAt + span / 3,
    };
  });
}

function cpuTime(name, runs, work) {
  const before = process.cpuUsage();
  for (let i = 0; i < runs; i++) work();
  const { user, system } = process.cpuUsage(before);
  return { name, value: (user + system) / 1000 / runs, unit: "ms" };
}

export default async function* rows() {
  const [small, large] = [configWith(5), configWith(500)];
  const [few, many] = [alerts(5, 5, 6 * HOUR), alerts(5000, 500, 72 * HOUR)];
  yield { ...cpuTime("Route 5 alerts over 6 hours", 2000, () => route(small, few, START + 6 * HOUR)), atMost: 1 };
  yield cpuTime("Route 5,000 alerts through 500 routes over 3 days", 3, () => route(large, many, START + 72 * HOUR));
  yield cpuTime("Load 500 routes and receivers", 5, () => configWith(500));
  yield cpuTime("Find the periods of nights and holidays", 3, () => distinctPeriods(configWith(5), START));
}
