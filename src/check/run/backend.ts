import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { RecordSetup } from "../../record/record-all.js";
import { recordAll } from "../../record/record-all.js";
import type { Config } from "../../setup/config/config.js";
import type { Run } from "../../setup/scenario/runs.js";
import type { Caveat } from "../judge/caveat.js";
import { judge } from "../judge/judge.js";
import type { Policy } from "../judge/record.js";
import { guessedEverything } from "./config-caveats.js";
import type { PreparedRuns, RunListeners } from "./prepare.js";
import { recordedRun } from "./recorded-run.js";
import type { SearchSteps } from "./sides.js";
import type { JudgedRun } from "./timing-search.js";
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
    async *judgeAll({ runs, monitoring, cache }, { onProgress }) {
      const { config } = monitoring;
      const search = new TimingSearch(monitoring, steps, cache);
      const guess = config.guesses.find(({ about }) => about === "traffic");
      const quieter = new Map(guess ? runs.flatMap((run) => atLowRate(run, config)) : []);
      const all = runs.flatMap((run) => [quieter.get(run) ?? [], run].flat());
      let done = 0;
      let atLow: JudgedRun | undefined;
      onProgress?.(done, runs.length);
      for await (const recorded of recordAll(all, record, cache)) {
        let judged = await search.judge(recordedRun(recorded));
        if (!runs.includes(recorded.run)) {
          atLow = judged;
          continue;
        }
        if (quieter.has(recorded.run) && atLow!.judgement.status === "fail" && judged.judgement.status !== "fail")
          judged = withCaveats(
            judged,
            guessedEverything({ kind: "guess", guess: guess!, failsAtLowRate: true }),
            config,
          );
        yield [recorded.run, judged];
        onProgress?.(++done, runs.length);
      }
    },
  };
}

/** A pass on a guessed rate must hold at a tenth of it too. A scenario that sets its own rate doesn't rest on it. */
function atLowRate(run: Run, { traffic }: Config): [Run, Run][] {
  const { world } = run.setup;
  return world.rate === traffic.rate
    ? [[run, { ...run, setup: { ...run.setup, world: { ...world, rate: world.rate / 10 } } }]]
    : [];
}

function withCaveats(judged: JudgedRun, caveats: Caveat[], policy: Policy): JudgedRun {
  const { record } = judged.judgement;
  return { ...judged, judgement: judge({ ...record, caveats: [...record.caveats, ...caveats] }, policy) };
}
