// Which alerts real Prometheus fires on what a real server counted.
import { MINUTE } from "../../src/base/duration.js";
import { parseExposition } from "../../src/prometheus/scrape/exposition.js";
import { runJobs } from "../../src/real/promtool/process.js";
import { seriesText } from "../../src/real/stack/exposition.js";
import { tool } from "../support/needs.js";
import { JOBS, ruleGroup } from "./team.js";

/** The minutes of health, and then of the fault. */
export const [BEFORE, DURING] = [10, 10];

/** What each series gained in a round, by exporter. An exporter that is down is left out. */
function risesIn({ before, after }) {
  const read = (text, job) =>
    [...parseExposition({ file: "scrape", text }).values()]
      .filter(({ type }) => type === "counter" || type === "histogram")
      .flatMap(({ series }) => series)
      .filter(({ name }) => /^(tool|orders|http|traefik)_/.test(name))
      .map(({ name, labels, value }) => [seriesText({ __name__: name, job, ...labels }), value]);
  const rises = Object.entries(JOBS).flatMap(([exporter, job]) => {
    if (after[exporter] === undefined) return [];
    const earlier = new Map(read(before[exporter], job));
    return [
      [job, new Map(read(after[exporter], job).map(([series, value]) => [series, value - (earlier.get(series) ?? 0)]))],
    ];
  });
  return new Map(rises);
}

/** The healthy round for each minute before the fault, and then the fault's. A series begins when it first rises. */
function inputSeries(healthy, { isRestart, ...faulty }) {
  const [usual, unusual] = [risesIn(healthy), risesIn(faulty)];
  return [...usual].flatMap(([job, earlier]) => {
    const later = unusual.get(job);
    const counts = [...new Set([...earlier.keys(), ...(later?.keys() ?? [])])].flatMap((series) => {
      const [first, second] = [earlier.get(series), later?.get(series) ?? 0];
      const past = first === undefined ? `_x${BEFORE + 1}` : `0+${first}x${BEFORE}`;
      const goesOn = later && (!isRestart || later.has(series));
      const rest = goesOn ? `${(first ?? 0) * BEFORE + second}+${second}x${DURING}` : "stale";
      return first === undefined && second === 0 ? [] : { series, values: `${past} ${rest}` };
    });
    return [...counts, { series: `up{job="${job}"}`, values: `1x${BEFORE} ${later ? 1 : 0}x${DURING}` }];
  });
}

/** For each round, the names of the alerts that fire. If it `isRestart`, a series that the new process lacks has ended. */
export async function reallyFiring(name, healthy, rounds) {
  const jobs = rounds.map((round) => ({
    evaluationInterval: MINUTE / 2,
    group: ruleGroup(name),
    test: { interval: "1m", input_series: inputSeries(healthy, round) },
    queries: [
      {
        expr: 'count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1h]))',
        at: (BEFORE + DURING) * MINUTE,
      },
    ],
  }));
  const outputs = await runJobs(tool("promtool"), jobs);
  return outputs.map(({ answers }) => answers[0].map(({ labels }) => labels.alertname));
}
