import { InputError } from "../../base/problem.js";
import { listed } from "../../base/words.js";
import { advise } from "../../check/fix/advise.js";
import { guardRuns } from "../../check/fix/guards.js";
import type { Standing } from "../../check/fix/standing.js";
import { writeChanges } from "../../check/fix/write.js";
import { worstStatus } from "../../check/judge/check-result.js";
import { compareWithBaseline, effectiveStatus } from "../../check/result/baseline.js";
import { baselineSource, parseBaseline } from "../../check/result/baseline-file.js";
import { summarizeRun } from "../../check/result/summary.js";
import type { CheckOptions } from "../../check/run/options.js";
import { DEFAULT_SEED, prepareRuns } from "../../check/run/prepare.js";
import { type FixReport, fixReport } from "../../report/fix/terminal.js";
import { adviceNotes, adviceOf } from "../../report/fix/words.js";
import { referenceConfig } from "../../setup/config/load.js";
import type { HistoryFlags } from "../backtest/options.js";
import { readSetupFlags, type SetupFlags } from "../options.js";
import { EXIT, printJson } from "../output.js";
import { showProgress } from "../progress.js";
import { namesHistory, openHistory } from "./history.js";
import { refuseOverwriting, writeMonitorFiles } from "./monitor-files.js";

type Flags = Omit<CheckOptions, keyof SetupFlags> &
  SetupFlags &
  HistoryFlags & { write?: boolean; monitor?: string; json?: boolean };

export default async function fixCommand(scenarios: string[], flags: Flags): Promise<void> {
  const hasHistory = namesHistory(flags);
  const options = { ...flags, ...readSetupFlags(hasHistory ? { seed: flags.seed } : flags), scenarios };
  const prepared = await prepareRuns(options);
  const { config, runs } = prepared;
  if (config.usesReferenceRules && flags.alertmanager === undefined && config.file === referenceConfig().file)
    throw new InputError({
      message: "there are no rules of yours to fix here",
      next: "Run `mcp-firedrill init`, or give --rules.",
    });
  if (flags.monitor !== undefined) refuseOverwriting(flags.monitor);
  const baselineFile = flags.baseline ?? config.baseline;
  const baseline = baselineFile === undefined ? undefined : parseBaseline(baselineSource(baselineFile, false));

  const guards = guardRuns(config, runs, options.seed ?? DEFAULT_SEED);
  const history = hasHistory ? await openHistory(flags, prepared.monitoring) : undefined;
  const advised = await advise(prepared, { guards, baseline, isNoisy: history?.isNoisy, onProgress: showProgress });
  const { changes, first, final } = advised;
  const advice = adviceOf(advised);
  const written = flags.write ? writeChanges(changes) : [];
  const monitor = flags.monitor === undefined ? undefined : writeMonitorFiles(flags.monitor, final.draft.monitoring);

  const asked = (standing: Standing) => runs.map(({ plan }) => [...standing].find(([run]) => run.plan === plan)![1]);
  const isMade = changes.every(({ place }) => written.includes(place.file));
  const today = new Date().toISOString().slice(0, 10);
  const left = asked((isMade ? final : first).standing).map(summarizeRun);
  const compared = left.map((run) => ({
    ...run,
    baseline: baseline && compareWithBaseline(run, baseline, today, config.intervals.evaluation),
  }));
  const slower = new Set(compared.filter((run) => run.baseline?.state === "slower").map(({ name }) => name));
  const gaps = [...advice.changes.flatMap(({ closes }) => closes), ...advice.open.map(({ scenario }) => scenario)];
  const report: FixReport = {
    status: worstStatus([...compared.map(effectiveStatus), history?.status() ?? "pass"]),
    ...advice,
    written: [...written, ...(monitor?.files ?? [])],
    unknown: [
      ...new Set(
        left
          .filter(({ name, scenario = name, status }) => status === "unknown" && !gaps.includes(scenario))
          .map(({ name }) => name),
      ),
    ],
    notes: [
      ...adviceNotes(advised),
      ...(history?.notes() ?? []),
      ...(slower.size > 0
        ? [
            `In time, but slower than the baseline: ${listed([...slower], 3)}. Undo what slowed it, or accept it: mcp-firedrill run --update-baseline`,
          ]
        : []),
      ...(!flags.write && changes.some(({ madeFrom }) => !madeFrom)
        ? ["Nothing was edited. Add --write to make the changes."]
        : []),
      ...(written.length > 0 && baseline
        ? ["Take the closed gaps off the baseline: mcp-firedrill run --update-baseline"]
        : []),
      ...(monitor?.steps ?? []),
    ],
  };
  if (flags.json) printJson(report);
  else process.stdout.write(fixReport(report));
  process.exitCode = EXIT[report.status];
}
