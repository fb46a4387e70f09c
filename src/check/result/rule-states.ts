// Which rules the scenarios put to the test.

import type { Plan } from "../../setup/scenario/plan.js";
import { firedDuring } from "../judge/alerts.js";
import type { Judgement } from "../judge/judge.js";
import type { Monitoring } from "../run/monitoring.js";
import type { RuleResult } from "./summary.js";

/** By rule index: those that fired in a healthy run, and those that fired in a run. */
export type FiredRules = Record<"noisy" | "exercised", number[]>;

export function firedRules(judgements: Judgement[]): FiredRules {
  return {
    noisy: judgements
      .filter(({ record }) => !isFlawedSetup(record.plan))
      .flatMap(({ record }) => firedDuring(record.healthyAlerts, record).map(({ rule }) => rule)),
    exercised: judgements.flatMap(({ alerts, checks }) => [
      ...alerts.map(({ interval }) => interval.rule),
      ...checks.flatMap(({ reason, alerts }) => (reason.kind === "heartbeat" ? alerts![0]!.rule : [])),
    ]),
  };
}

/** Its flaw is in its set-up, as with agents that read one page, so it has no run that is really healthy. */
function isFlawedSetup({ disturbances, expect }: Plan): boolean {
  return disturbances.length === 0 && expect.some((one) => one.kind === "verdict" && one.verdict !== "converged");
}

export function ruleStates({ ruleSet, scope }: Monitoring, fired: FiredRules[]): RuleResult[] {
  const noisy = new Set(fired.flatMap((rules) => rules.noisy));
  const exercised = new Set(fired.flatMap((rules) => rules.exercised));
  return ruleSet.rules
    .filter(({ kind }) => kind === "alert")
    .map(({ name, index, node }) => {
      const { file, line } = node.placeOf(["alert"]);
      const state = noisy.has(index) ? "noisy" : exercised.has(index) ? "exercised" : "idle";
      const isOurs = state === "exercised" || scope.inputs[index]!.some(({ kind }) => kind !== "foreign");
      return { alert: name, state: isOurs ? state : "out_of_scope", file, line };
    });
}
