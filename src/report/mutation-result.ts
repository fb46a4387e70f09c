// The `--json` document of `mutate`.

import { counted } from "../base/counted.js";
import { listed } from "../base/words.js";
import type { Status } from "../check/judge/check-result.js";
import type { ComparedRun } from "../check/mutate/hunter.js";
import type { MutantOutcome, MutationOutcome } from "../check/mutate/mutate.js";
import { effectiveStatus } from "../check/result/baseline.js";
import type { Monitoring } from "../check/run/monitoring.js";
import { scenarioResult } from "./result.js";
import { baselineNote } from "./words/baseline.js";

export interface MutantResult extends Omit<MutantOutcome, "killedBy"> {
  killedBy?: { scenario: string; protocol: string; message: string };
}

export interface MutationReport {
  status: Status;
  /** The percentage of the valid mutants that were killed, or null if there is nothing to go on. */
  score: number | null;
  minScore: number;
  notes: string[];
  mutants: MutantResult[];
}

export function mutationResult({ monitoring, results, mutants, ...score }: MutationOutcome): MutationReport {
  return {
    ...score,
    notes: mutationNotes(monitoring, results),
    mutants: mutants.map((mutant) => ({ ...mutant, killedBy: mutant.killedBy && describeKill(mutant.killedBy) })),
  };
}

function describeKill({ judgement, baseline }: ComparedRun): MutantResult["killedBy"] {
  const result = scenarioResult(judgement);
  const { message } = result.expectations.find(({ status }) => status === "fail") ?? baselineNote(baseline!, result);
  return { scenario: result.name, protocol: result.protocol, message };
}

function mutationNotes({ ruleSet, scope, routing }: Monitoring, results: ComparedRun[]): string[] {
  const names = (...statuses: string[]): string[] => [
    ...new Set(
      results
        .filter((result) => statuses.includes(effectiveStatus(result)))
        .map(({ judgement }) => judgement.record.plan.name),
    ),
  ];
  // A heartbeat reads nothing at all, and only its route can be wrong.
  const foreign = ruleSet.rules.filter(
    ({ kind, index }) => kind === "alert" && scope.outOfScope.has(index) && scope.inputs[index]!.length > 0,
  );
  const line = (all: string[], noun: string, words: string): string[] =>
    all.length > 0 ? [`${counted(all.length, noun)} ${words}: ${listed(all)}.`] : [];
  return [
    ...line(
      names("fail", "unknown"),
      "scenario",
      "didn't pass before any change (see `mcp-firedrill run`), and so killed nothing",
    ),
    ...line(names("known"), "gap", "in the baseline killed nothing"),
    ...line(
      foreign.map(({ name }) => name),
      "rule",
      "out of scope, left unchanged",
    ),
    ...(routing ? [] : ["Routes were not changed: there is no Alertmanager config."]),
  ];
}
