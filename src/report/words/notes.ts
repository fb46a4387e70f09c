// What the results of a run rest on, and what they leave untested.

import { formatDuration } from "../../base/duration.js";
import { listed } from "../../base/words.js";
import type { Backend } from "../../check/run/backend.js";
import type { PreparedRuns } from "../../check/run/prepare.js";
import { shippedScenarioNames } from "../../setup/scenario/library.js";
import type { ScenarioResult } from "../result.js";

export function runNotes(
  { monitoring: { config, routing }, skipped }: PreparedRuns,
  results: ScenarioResult[],
  backend: Backend,
): string[] {
  const intervals = Object.entries(config.intervals).map(([name, ms]) => `${name} ${formatDuration(ms)}`);
  const evaluator = backend.evaluator?.(config.major);
  const engine = evaluator ? `by ${evaluator}` : `as in Prometheus ${config.major}`;
  const notes = [`Intervals: ${intervals.join(", ")}. Rules are evaluated ${engine}.`];
  if (backend.isLive)
    notes.push("Each scenario was played once, at this time of the week. The virtual backend tries the worst timing.");
  else if (config.exporters.length > 0)
    notes.push(
      `The rules that read the exporters (${listed(config.exporters.map(({ name }) => name))}) are tested only by --backend live.`,
    );
  if (config.usesReferenceRules)
    notes.push("These are the reference rules. To test your own, run `mcp-firedrill init`.");
  else if (!config.metrics.sample)
    notes.push("The metrics are assumed: firedrill.yaml names no `sample` of a real scrape.");
  if (!routing) notes.push("Routes and owners were not tested: there is no Alertmanager config.");
  const shipped = shippedScenarioNames();
  const unused = Object.keys(config.alerts).filter((name) => {
    const result = results.find((one) => (one.scenario ?? one.name) === name);
    return result ? !result.expectations.some(({ told }) => told) : !shipped.includes(name);
  });
  if (unused.length > 0)
    notes.push(`\`alerts\` names ${listed(unused)}, but no scenario of that name ran and expected a page or a ticket.`);
  const untested = results.flatMap(({ name, expectations }) =>
    expectations.filter(({ status }) => status === "untested").map(({ message }) => ({ name, message })),
  );
  for (const why of new Set(untested.map(({ message }) => message))) {
    const names = untested.filter(({ message }) => message === why).map(({ name }) => name);
    notes.push(`Part of ${listed(names, 3)} was not tested: ${why}.`);
  }
  const leftOut = (why: "skip" | "need" | "unasked", how: string): void => {
    const entries = [...(skipped.get(why) ?? [])];
    const groups = entries.map(([name, count]) => (count > 1 || why === "need" ? `${name} (${count})` : name));
    if (groups.length > 0) notes.push(`Left out: ${listed(groups, Infinity)}; ${how}.`);
  };
  leftOut(
    "need",
    "they need what this server isn't known to have. If it has, set `features` or `protocols` in firedrill.yaml",
  );
  leftOut(
    "skip",
    config.skip
      ? "`skip` says so"
      : "they suit only the reference monitoring. With `skip: []` in firedrill.yaml, they run",
  );
  leftOut("unasked", "they run once `heartbeat` or `alerts` in firedrill.yaml asks for them");
  return notes;
}
