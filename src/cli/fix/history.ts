// `fix --prometheus URL`: each edit must also come through the team's real history.

import type { SearchOptions } from "../../check/fix/search.js";
import type { Status } from "../../check/judge/check-result.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import { Redactor } from "../../mcp/probe/redact.js";
import { isHttpUrl } from "../../mcp/probe/target.js";
import { connect } from "../../real/backtest/server.js";
import { HistoryTrials } from "../../real/backtest/trials.js";
import { historyNotes, type TriedOnHistory } from "../../report/fix/history.js";
import { type HistoryFlags, historyApi, readPeriod } from "../backtest/options.js";
import { showProgress } from "../progress.js";
import { usage } from "../target-options.js";

interface History extends Required<Pick<SearchOptions, "isNoisy">> {
  /** `unknown` if an edit that is shown could not be tried on the whole period. */
  status(): Status;
  notes(): string[];
}

/** `--prometheus` is a major version or a URL. */
export function namesHistory({ prometheus = "3", since, until }: HistoryFlags): boolean {
  if (isHttpUrl(prometheus)) return true;
  if (prometheus !== "2" && prometheus !== "3") throw usage("--prometheus must be 2, 3, or an http:// or https:// URL");
  if ((since ?? until) !== undefined) throw usage("--since and --until need --prometheus URL", "Add it.");
  return false;
}

export async function openHistory(flags: HistoryFlags, { config }: Monitoring): Promise<History> {
  const period = readPeriod(flags, config, Date.now());
  const redactor = new Redactor();
  const server = await connect(await historyApi(flags, config, redactor));
  const why = server.whyUnreachable;
  if (why)
    throw usage(`no history could be read: ${why}`, "Check the URL, its path prefix, the token and the tenant header.");
  const noise = new HistoryTrials(server, period, showProgress);
  const trials: TriedOnHistory[] = [];
  return {
    async isNoisy(edits, before, after) {
      trials.push({ ...(await noise.try(before, after)), edits });
      return trials.at(-1)!.harm !== undefined;
    },
    status: () => (trials.some(({ harm, blindSpots }) => !harm && blindSpots.length > 0) ? "unknown" : "pass"),
    notes: () => historyNotes(trials, period, config.backtest?.timezone ?? "UTC").map((note) => redactor.label(note)),
  };
}
