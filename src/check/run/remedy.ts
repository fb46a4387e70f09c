// What the reference monitoring really does with the same recording.

import type { Cache } from "../../base/cache.js";
import type { ExporterKind } from "../../model/metrics/family.js";
import type { Config } from "../../setup/config/config.js";
import { referenceConfig } from "../../setup/config/load.js";
import type { Expectation } from "../../setup/scenario/plan.js";
import { loadMonitoring } from "./monitoring.js";
import type { RecordedRun } from "./recorded-run.js";
import { TimingSearch } from "./timing-search.js";

/** The exporters that the rules which meet all these expectations read. Undefined if one isn't met. */
export type FindRemedy = (recorded: RecordedRun, unmet: Expectation[]) => Promise<ExporterKind[] | undefined>;

/** The reference rules run at the team's intervals, and against the team's deadlines. */
export function remedies({ major, intervals }: Config, cache?: Cache): FindRemedy {
  let search: TimingSearch | undefined;
  return async (recorded, unmet) => {
    search ??= new TimingSearch(loadMonitoring({ ...referenceConfig(major), intervals }, []), {}, cache);
    // The team's own names and labels mean nothing to those rules.
    const expect = unmet
      .filter((one) => one.kind === "told")
      .map(({ kind, urgency, owner, within, place }) => ({ kind, urgency, owner, within, place }));
    // Nor do its other servers.
    const { judgement } = await search.judge({ ...recorded, others: undefined, plan: { ...recorded.plan, expect } });
    const met = judgement.checks.filter(({ expectation, status }) => expectation && status === "pass");
    if (met.length < unmet.length) return undefined;
    const families = met.flatMap(({ alerts }) =>
      search!.monitoring.scope.inputs[alerts![0]!.rule]!.flatMap((input) => input.families),
    );
    return [...new Set(families.filter(({ name }) => name !== "up").map(({ exporter }) => exporter))].sort();
  };
}
