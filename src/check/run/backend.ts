import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { RecordSetup } from "../../record/record-all.js";
import { recordAll } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import type { Run } from "../../setup/scenario/runs.js";
import type { PreparedRuns, RunListeners } from "./prepare.js";
import { recordedRun } from "./recorded-run.js";
import type { JudgedRun, SearchSteps } from "./timing-search.js";
import { TimingSearch } from "./timing-search.js";
/** A way to play runs and find their alerts. Whichever it is, the same judge decides. */
export interface Backend {
  /** It plays each run once, on the real clock. */
  isLive?: boolean;
  /** The version of Prometheus that it runs, where that is fixed. */
  major?: PrometheusMajor | undefined;
  /** The program that evaluates the rules, if it isn't our own engine. */
  evaluator?(major: PrometheusMajor): string;
  /** The config, with the metric families that only this backend can learn of. */
  widen?(config: Config, run: Run): Promise<Config>;
  judgeAll(prepared: PreparedRuns, listeners: RunListeners): AsyncIterable<[Run, JudgedRun]>;
}

/** Records on the virtual clock, and judges each run at its worst timing. */
export function virtualBackend(steps: Partial<SearchSteps> = {}, record?: RecordSetup): Backend {
  return {
    async *judgeAll({ runs, monitoring }, { onProgress }) {
      const search = new TimingSearch(monitoring, steps);
      let done = 0;
      onProgress?.(done, runs.length);
      for await (const recorded of recordAll(runs, record)) {
        yield [recorded.run, await search.judge(recordedRun(recorded))];
        onProgress?.(++done, runs.length);
      }
    },
  };
}
