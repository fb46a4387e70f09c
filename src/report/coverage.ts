// Faults against who was told, and how soon.
import { counted } from "../base/counted.js";
import { SECOND } from "../base/duration.js";
import { groupBy } from "../base/memo.js";
import { roughly } from "../base/words.js";
import { effectiveStatus, unmetChecks } from "../check/result/baseline.js";
import { firstNotification } from "../check/result/first-notification.js";
import { gapsOf } from "./gaps.js";
import type { ScenarioResult } from "./result.js";

type EffectiveStatus = ReturnType<typeof effectiveStatus>;

/** From worst to best. */
const EFFECTIVE_STATUSES: EffectiveStatus[] = ["fail", "unknown", "known", "pass"];

/** One owner who should be told, and what came of it. */
export interface Telling {
  /** Such as "page service". Empty if nobody need be told. */
  expected: string;
  /** Who was, because of the fault: a receiver, or without routes an urgency. Empty if nobody was. */
  told: string;
  /** Seconds from the onset, the seconds allowed, and the alert that did it. */
  after?: number;
  within?: number;
  alert?: string;
}

/** One scenario, at its worst over the protocol versions. */
export interface CoverageRow {
  name: string;
  standing: EffectiveStatus;
  result: ScenarioResult;
  runs: ScenarioResult[];
  /** At least one. */
  tellings: Telling[];
}

export function byScenario(results: ScenarioResult[]): Map<string, ScenarioResult[]> {
  return groupBy(results, ({ name }) => name);
}

/** Gaps come first, in the order of their harm. */
export function coverageRows(results: ScenarioResult[]): CoverageRow[] {
  const harm = new Map(gapsOf(results).map(({ result }, i) => [result, i]));
  const rank = ({ standing }: CoverageRow): number => EFFECTIVE_STATUSES.indexOf(standing);
  const worstFirst = (a: CoverageRow, b: CoverageRow): number =>
    rank(a) - rank(b) || (harm.get(a.result) ?? 0) - (harm.get(b.result) ?? 0);
  const slowest = (row: CoverageRow): number => timeOf(row) ?? Number.MAX_VALUE;
  return [...byScenario(results).values()]
    .map(
      (runs) =>
        runs
          .map((result) => rowOf(result, runs))
          .sort((a, b) => rank(a) - rank(b) || slowest(b) - slowest(a) || worstFirst(a, b))[0]!,
    )
    .sort((a, b) => worstFirst(a, b) || Number(!isFault(a)) - Number(!isFault(b)));
}

/** Someone should be told of it. */
export function isFault({ tellings }: CoverageRow): boolean {
  return tellings[0]!.expected !== "";
}

/** The seconds until the last of those who were told. */
export function timeOf({ tellings }: CoverageRow): number | undefined {
  const times = tellings.flatMap(({ after }) => after ?? []);
  return times.length > 0 ? Math.max(...times) : undefined;
}

function rowOf(result: ScenarioResult, runs: ScenarioResult[]): CoverageRow {
  const wanted = result.expectations.flatMap(({ expected: name, status, told, receiver, after, alert }): Telling[] => {
    if (name === "heartbeat") return [{ expected: "", told: status === "pass" ? receiver! : "", alert }];
    if (!told) return [];
    const expected = `${told.urgency} ${told.owner}`;
    if (after === undefined) return [{ expected, told: "" }];
    return [{ expected, told: receiver ?? `a ${told.urgency}`, after, within: told.within, alert }];
  });
  const [first = { expected: "", told: "" }, ...rest] = wanted;
  const instead = wanted.some(({ expected, told }) => told || !expected) ? undefined : firstNotification(result);
  const tellings = [{ ...first, ...instead }, ...rest];
  return { name: result.name, standing: effectiveStatus(result), result, runs, tellings };
}

export const COLUMNS = ["Scenario", "Expects", "Told", "After", "By", "Result"];

/** A line for each owner. Only the first has the scenario's name and result. */
export function coverageCells({ name, standing, result, tellings }: CoverageRow): string[][] {
  const [unmet] = unmetChecks(result).filter(({ brokenLink }) => brokenLink === result.brokenLink);
  const broke = result.brokenLink ? `${result.brokenLink}: ${unmet?.cause}` : (result.baseline?.state ?? "");
  const outcome = { pass: "pass", unknown: "unknown", known: "known gap", fail: `fail (${broke})` }[standing];
  const others = result.expectations.map((one) => one.expected);
  return tellings.map(({ expected, told, after, alert = "" }, i) => [
    i === 0 ? name : "",
    expected || (["heartbeat", "quiet"].find((name) => others.includes(name)) ?? others.at(-1) ?? ""),
    told || (result.status === "unknown" ? "" : "nobody"),
    after === undefined ? "" : roughly(after * SECOND),
    alert,
    i === 0 ? `${outcome}${result.regression ? ", regression" : ""}` : "",
  ]);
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
