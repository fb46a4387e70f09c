// A second server, in the same Prometheus and Alertmanager, that has troubles of its own.
import { InputError } from "../../base/problem.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { Config } from "../config/config.js";
import { loadScenarios, type Scenario } from "./library.js";
import type { Plan } from "./plan.js";
import type { Run } from "./runs.js";

/** Its value of each label that tells servers apart. */
export const NEIGHBOUR = "neighbour";

export function isNeighbours(labels: Labels, { neighbour }: Plan): boolean {
  return neighbour?.labels.some((name) => labelValue(labels, name) === NEIGHBOUR) ?? false;
}

/** The neighbour plays its scenario on the first of its protocols, for as long as ours lasts. */
export function withNeighbour(run: Run, config: Config, runsOf: (scenario: Scenario) => Run[]): Run {
  const { plan } = run;
  const { beside } = config.expect[plan.name] ?? {};
  if (beside === undefined) return run;
  const place = config.placeOf(["expect", plan.name, "beside"]);
  try {
    const [{ setup }] = runsOf(loadScenarios([beside])[0]!) as [Run];
    return {
      ...run,
      plan: { ...plan, neighbour: { scenario: beside, labels: config.serverLabels, place } },
      neighbour: { ...setup, duration: plan.duration },
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => (problem.line ? problem : { ...problem, ...place })));
  }
}
