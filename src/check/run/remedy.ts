// The way to close a gap: what the reference monitoring really does with the same recording.

import type { Place } from "../../base/problem.js";
import type { ExporterKind } from "../../model/metrics/family.js";
import type { Config } from "../../setup/config/config.js";
import { referenceConfig } from "../../setup/config/load.js";
import type { AlertExpectation, Expectation } from "../../setup/scenario/plan.js";
import { loadMonitoring } from "./monitoring.js";
import type { RecordedRun } from "./recorded-run.js";
import { TimingSearch } from "./timing-search.js";

export interface ReferenceCatch {
  alert: string;
  place: Place;
  after: number;
  /** Those whose metrics the rule reads. */
  exporters: ExporterKind[];
}

export type FindRemedy = (
  recorded: RecordedRun,
  told: Expectation & AlertExpectation,
) => Promise<ReferenceCatch | undefined>;

/** The reference rules run at the team's intervals, and against the team's deadline. */
export function remedies({ major, intervals }: Config): FindRemedy {
  let search: TimingSearch | undefined;
  return async (recorded, { kind, urgency, owner, within, place }) => {
    search ??= new TimingSearch(loadMonitoring({ ...referenceConfig(major), intervals }, []));
    const plan = { ...recorded.plan, expect: [{ kind, urgency, owner, within, place }] };
    const { judgement } = await search.judge({ ...recorded, plan });
    const met = judgement.checks.find(({ expectation, status }) => expectation && status === "pass");
    if (!met) return undefined;
    const { ruleSet, scope } = search.monitoring;
    const rule = ruleSet.rules[met.alerts![0]!.rule]!;
    const exporters = scope.inputs[rule.index]!.flatMap(({ families }) =>
      families.filter(({ name }) => name !== "up").map(({ exporter }) => exporter),
    );
    return { alert: rule.name, place: rule.node.placeOf(["alert"]), after: met.after!, exporters };
  };
}
