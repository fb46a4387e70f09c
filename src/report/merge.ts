// One report from those of a config's servers.

import { groupBy } from "../base/memo.js";
import { worstStatus } from "../check/judge/check-result.js";
import type { RuleState } from "../check/result/summary.js";
import type { Report } from "./result.js";

/** A rule is in the first of these states that any server finds it in. */
const STATES: RuleState[] = ["noisy", "exercised", "idle", "out_of_scope"];

export function mergedReport(byServer: Map<string, Report>): Report {
  const reports = [...byServer.values()];
  return {
    status: worstStatus(reports.map(({ status }) => status)),
    servers: [...byServer].map(([name, { status }]) => ({ name, status })),
    findings: mergedFindings(new Map([...byServer].map(([name, { findings }]) => [name, findings]))),
    notes: saidOnce(new Map([...byServer].map(([name, { notes }]) => [name, notes]))).map(([note, by]) => by + note),
    scenarios: reports.flatMap(({ scenarios }) => scenarios),
    rules: reports[0]!.rules.map((rule, i) => ({
      ...rule,
      state: STATES.find((state) => reports.some(({ rules }) => rules[i]!.state === state))!,
    })),
    changes: reports.flatMap(({ changes }) => changes),
    open: reports.flatMap(({ open }) => open),
  };
}

export function mergedFindings<T extends { message: string }>(byServer: Map<string, T[]>): T[] {
  return saidOnce(byServer).map(([finding, by]) => ({ ...finding, message: by + finding.message }));
}

/** Each item, and what to put before it: the servers that have it, unless all do. */
function saidOnce<T>(byServer: Map<string, T[]>): [T, string][] {
  const all = [...byServer].flatMap(([server, items]) => items.map((item) => ({ server, item })));
  return [...groupBy(all, ({ item }) => JSON.stringify(item)).values()].map((same) => {
    const servers = new Set(same.map(({ server }) => server));
    return [same[0]!.item, servers.size < byServer.size ? `${[...servers].join(", ")}: ` : ""];
  });
}
