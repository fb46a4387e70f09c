// Everything that `run`, `mutate` and `fix` read, before anything is recorded.

import { type Cache, openCache } from "../../base/cache.js";
import { InputError } from "../../base/problem.js";
import { type Texts, withTexts } from "../../base/read.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Config } from "../../setup/config/config.js";
import { refuseConfigElsewhere } from "../../setup/config/find.js";
import { loadConfig } from "../../setup/config/load.js";
import type { Run } from "../../setup/scenario/runs.js";
import { planRuns } from "../../setup/scenario/runs.js";
import type { Selection } from "../../setup/scenario/selection.js";
import { resolveSelection } from "../../setup/scenario/selection.js";
import type { Monitoring } from "./monitoring.js";
import { loadMonitoring } from "./monitoring.js";
import { refuseUnknownNames } from "./names.js";
import type { CheckOptions } from "./options.js";

export type RunListeners = Pick<CheckOptions, "onProgress" | "onNotice">;

/** Runs that a test runner has chosen, in place of `scenarios`. */
export type PlanRuns = (config: Config, seed: number) => Run[];

export const DEFAULT_SEED = 1;

export interface PreparedRuns extends Pick<Selection, "skipped"> {
  runs: Run[];
  /** As the team wrote it. That of `monitoring` also has what the backend added. */
  config: Config;
  monitoring: Monitoring;
  /** The files that it was all read from. */
  texts: Texts;
  cache?: Cache | undefined;
}

/** Throws an InputError for bad input. */
export async function prepareRuns(
  options: CheckOptions,
  backend: { major?: PrometheusMajor | undefined; widen?(config: Config, run: Run): Promise<Config> } = {},
  plan?: PlanRuns,
): Promise<PreparedRuns> {
  const { scenarios: named = [], seed = DEFAULT_SEED } = options;
  refuseConfigElsewhere(options);
  const texts: Texts = new Map();
  const config = withTexts(texts, () =>
    loadConfig({ ...options, major: options.prometheus, defaultMajor: backend.major }),
  );
  const { scenarios, skipped } = plan ? { scenarios: [], skipped: new Map() } : resolveSelection(named, config);
  const runs = plan?.(config, seed) ?? planRuns(scenarios, config, seed);
  if (!runs[0]) {
    const needs = [...(skipped.get("need")?.keys() ?? [])];
    const next =
      needs.length > 0
        ? `Those left out need ${needs.join(", ")}. If the server has that, say so under \`features\` or \`protocols\`.`
        : "See `mcp-firedrill list`.";
    throw new InputError({ message: "no scenario was selected", next });
  }
  const plans = runs.map((run) => run.plan);
  const widened = (await backend.widen?.(config, runs[0])) ?? config;
  const monitoring = withTexts(texts, () => loadMonitoring(widened, plans));
  refuseUnknownNames(monitoring, plans);
  return { runs, skipped, config, monitoring, texts, cache: openCache(options) };
}
