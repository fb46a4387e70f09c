// Faults against who was told, and how soon.
import { counted } from "../base/counted.js";
import { SECOND } from "../base/duration.js";
import { listed, roughly } from "../base/words.js";
import { effectiveStatus, unmetChecks } from "../check/result/baseline.js";
import { firstNotification } from "../check/result/first-notification.js";
import { groupBy } from "../prometheus/promql/memo.js";
import type { ScenarioResult } from "./result.js";

type EffectiveStatus = ReturnType<typeof effectiveStatus>;

/** From worst to best. */
const EFFECTIVE_STATUSES: EffectiveStatus[] = ["fail", "unknown", "known", "pass"];

/** One scenario, at its worst over the protocol versions. */
export interface CoverageRow {
  name: string;
  standing: EffectiveStatus;
  result: ScenarioResult;
  /** Who should be told, such as "page service". Empty if nobody need be. */
  expected: string;
  /** Who was, because of the fault: a receiver, or without routes an urgency. Empty if nobody was. */
  told: string;
  /** Seconds from the onset, and the alert that did it. */
  after?: number;
  alert?: string;
}

export function byScenario(results: ScenarioResult[]): Map<string, ScenarioResult[]> {
  return groupBy(results, ({ name }) => name);
}

export function coverageRows(results: ScenarioResult[]): CoverageRow[] {
  const worstFirst = (a: CoverageRow, b: CoverageRow): number =>
    EFFECTIVE_STATUSES.indexOf(a.standing) - EFFECTIVE_STATUSES.indexOf(b.standing);
  const slowest = ({ after = Number.MAX_VALUE }: CoverageRow): number => after;
  return [...byScenario(results).values()]
    .map((runs) => runs.map(rowOf).sort((a, b) => worstFirst(a, b) || slowest(b) - slowest(a))[0]!)
    .sort((a, b) => worstFirst(a, b) || Number(!a.expected) - Number(!b.expected));
}

function rowOf(result: ScenarioResult): CoverageRow {
  const wanted = result.expectations.filter(({ told }) => told);
  const expected = listed(wanted.map(({ told }) => `${told!.urgency} ${told!.owner}`));
  const row = { name: result.name, standing: effectiveStatus(result), result, expected };
  const met = wanted.filter(({ after }) => after !== undefined).sort((a, b) => b.after! - a.after!);
  if (met[0]) {
    const told = listed(met.map(({ receiver, told }) => receiver ?? `a ${told!.urgency}`));
    return { ...row, told, after: met[0].after, alert: met[0].alert };
  }
  return { ...row, told: "", ...firstNotification(result) };
}

export const COLUMNS = ["Scenario", "Expects", "Told", "After", "By", "Result"];

export function coverageCells({ name, standing, result, expected, told, after, alert = "" }: CoverageRow): string[] {
  const [unmet] = unmetChecks(result).filter(({ brokenLink }) => brokenLink === result.brokenLink);
  const broke = result.brokenLink ? `${result.brokenLink}: ${unmet?.cause}` : (result.baseline?.state ?? "");
  const outcome = { pass: "pass", unknown: "unknown", known: "known gap", fail: `fail (${broke})` }[standing];
  const others = result.expectations.map((one) => one.expected);
  const should = expected || (others.includes("quiet") ? "quiet" : (others.at(-1) ?? ""));
  return [
    name,
    should,
    told || (standing === "unknown" ? "" : "nobody"),
    after === undefined ? "" : roughly(after * SECOND),
    alert,
    outcome,
  ];
}

/** "26 runs of 13 scenarios: 22 passed, 4 failed" */
export function tally(results: ScenarioResult[]): string {
  const words = { fail: "failed", unknown: "unknown", known: "known to the baseline", pass: "passed" };
  const counts = EFFECTIVE_STATUSES.flatMap((standing) => {
    const count = results.filter((result) => effectiveStatus(result) === standing).length;
    return count > 0 ? `${count} ${words[standing]}` : [];
  });
  return `${counted(results.length, "run")} of ${counted(byScenario(results).size, "scenario")}: ${counts.join(", ")}`;
}
