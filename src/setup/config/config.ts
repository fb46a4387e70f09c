import type { Place } from "../../base/problem.js";
import type { Metrics, OtherServer } from "../../model/metrics/metrics.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { RoutingOptions } from "../../prometheus/routing/config.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";
import type { AlertmanagerEntry, TargetGroup } from "./alternatives.js";
import type { BacktestSettings } from "./backtest.js";
import type { DrillSettings } from "./drill.js";
import type { ExporterCommand } from "./exporters.js";
import type { Guess } from "./guess.js";
import type { PolicySettings } from "./policy.js";
import type { StackSettings } from "./prometheus-keys.js";
import type { WorldSettings } from "./world.js";

/** firedrill.yaml and the command's options, with every default filled in. Durations are milliseconds. */
export interface Config extends StackSettings, WorldSettings, PolicySettings {
  /** The file that this came from, if any. */
  file?: string;
  placeOf(path: readonly PropertyKey[]): Place;
  /** Paths, folders and globs, resolved against the file's folder. */
  rules: string[];
  /** The user named no rules, so these are ours. */
  usesReferenceRules: boolean;
  alertmanager?: string;
  routingOptions: RoutingOptions;
  baseline?: string;
  dashboard?: string;
  major: PrometheusMajor;
  metrics: Metrics;
  guesses: Guess[];
  /** The `reference` profile is among the metrics. */
  usesReferenceMetrics: boolean;
  exporters: ExporterCommand[];
  intervals: { scrape: number; evaluation: number; probe: number };
  externalLabels: Labels;
  /** For the groups that set no `query_offset`. */
  queryOffset?: number;
  alertRelabelling: Relabelling[];
  /** Those that get different alerts. `alertRelabelling` is the first one's. */
  alertmanagers: AlertmanagerEntry[];
  /** Those whose labels differ. `metrics` has the first one's. */
  targets: TargetGroup[];
  /** The path of a fake's definition, a catalog or a manifest, or the name of a shipped fake. */
  server?: string;
  /** The rate is a team's, so the shipped scenarios must keep to it. */
  hasOwnRate: boolean;
  /** The labels that tell one server's series and alerts from another's. */
  serverLabels: string[];
  drill?: DrillSettings | undefined;
  backtest?: BacktestSettings | undefined;
  /** Its name under `servers`, if the file has that key. */
  serverName?: string | undefined;
  /** The rest of `servers`. */
  others: (Config & OtherServer)[];
}
