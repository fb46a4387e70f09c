// A pull request changes the repository's prometheus.yml, so that file is tested if it agrees with the running one.

import { attemptInto } from "../../../base/attempt.js";
import { type Source, withTexts } from "../../../base/read.js";
import { jobName } from "../../../prometheus/config/file.js";
import { SCRAPE_LIMITS } from "../../../prometheus/config/job.js";
import { labelKey } from "../../../prometheus/promql/labels.js";
import type { Labels, PrometheusMajor } from "../../../prometheus/promql/series.js";
import type { Relabelling } from "../../../prometheus/scrape/relabel.js";
import type { Config } from "../../../setup/config/config.js";
import { readDeployed } from "../../../setup/config/deployed.js";
import { parseConfig } from "../../../setup/config/load.js";
import { inline } from "../draft.js";
import type { RunningJob } from "./targets.js";

const steps = (list: readonly Relabelling[]): unknown => list.map(({ place: _, ...step }) => step);

const ASPECTS: Record<string, (config: Config) => unknown> = {
  intervals: ({ intervals, queryOffset }) => [intervals, queryOffset ?? 0],
  "external labels": ({ externalLabels }) => labelKey(externalLabels),
  "target labels": ({ targets }) => targets.map(({ labels }) => labelKey(labels)).sort(),
  "metric relabelling": ({ metrics }) => [steps(metrics.relabelling), metrics.honorLabels],
  Alertmanagers: ({ alertmanagers }) => alertmanagers.map(({ relabelling }) => steps(relabelling)),
  "scrape limits": (config) => SCRAPE_LIMITS.map((key) => readDeployed(config).job?.limitAt(key)?.value),
};

/** How firedrill.yaml names a server in the repository's file. Discovery's labels are in no file, so they go under `target`. */
export function inOwnFile({ job, pool, groups, isDiscovered, own }: RunningJob): {
  job: string;
  target: Labels;
} {
  return { job: pool ? jobName(pool) : job, target: isDiscovered ? groups[0]!.labels : own };
}

/** The first aspect in which the file differs from the saved copy, if any. */
export function differenceOf(
  file: string,
  saved: Source,
  servers: RunningJob[],
  version: PrometheusMajor,
): string | undefined {
  const differing = servers.flatMap((server) => {
    const aspects = (prometheus: object, target?: Labels): string[] | undefined =>
      withTexts(new Map([[saved.file, saved.text]]), () =>
        attemptInto([])(() => {
          const config = parseConfig({
            file: "firedrill.yaml",
            text: inline({ prometheus: { ...prometheus, version }, target }),
          });
          return Object.values(ASPECTS).map((aspect) => JSON.stringify(aspect(config)));
        }),
      );
    const { job, target } = inOwnFile(server);
    const [own, running] = [aspects({ file, job }, target), aspects({ file: saved.file, job: server.job }, server.own)];
    return own ? Object.keys(ASPECTS).filter((_, i) => own[i] !== running?.[i]) : "jobs";
  });
  return differing[0];
}
