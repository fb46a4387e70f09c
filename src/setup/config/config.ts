import type { Place } from "../../base/problem.js";
import type { Metrics } from "../../model/metrics/metrics.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";
import type { Owner } from "../scenario/plan.js";
import type { ExporterCommand } from "./exporters.js";

export interface UrgencyPolicy {
  /** An alert has this urgency when, for each label here, it has one of the values. */
  labels: Readonly<Record<string, string[]>>;
  within: number;
  receiver: Record<Owner, string>;
  /** What every notification to that owner must hold. */
  carries?: Partial<Record<Owner, string[]>>;
  /** Of pages: one fault may page each owner only once. */
  once?: boolean;
  /** False if the receivers are our default names, which the user's routes need not have. */
  receiverNamed: boolean;
}

/** firedrill.yaml and the command's options, with every default filled in. Durations are milliseconds. */
export interface Config {
  /** The file that this came from, if any. */
  file?: string;
  placeOf(path: readonly PropertyKey[]): Place;
  /** Paths, folders and globs, resolved against the file's folder. */
  rules: string[];
  /** The user named no rules, so these are ours. */
  usesReferenceRules: boolean;
  alertmanager?: string;
  /** prometheus.yml, and the intervals that it sets. */
  prometheus?: { file: string; intervals: { scrape?: number; evaluation?: number } };
  baseline?: string;
  dashboard?: string;
  major: PrometheusMajor;
  metrics: Metrics;
  /** The `reference` profile is among the metrics. */
  usesReferenceMetrics: boolean;
  exporters: ExporterCommand[];
  intervals: { scrape: number; evaluation: number; probe: number };
  externalLabels: Labels;
  /** For the groups that set no `query_offset`. */
  queryOffset?: number;
  alertRelabelling: Relabelling[];
  /** The path of a fake's definition, a catalog or a manifest, or the name of a shipped fake. */
  server?: string;
  /** `rate` is calls a second. */
  traffic: { rate: number; latency: number };
  /** The rate is a team's, so the shipped scenarios must keep to it. */
  hasOwnRate: boolean;
  scenarios?: string[];
  skip?: string[];
  page: UrgencyPolicy;
  ticket: UrgencyPolicy;
  /** Scenario name to the alert that must catch it. */
  alerts: Readonly<Record<string, string>>;
  /** Scenario name to what this team expects of it, besides what its file says. */
  expect: Readonly<
    Record<string, { panel?: string; labels?: Labels; carries?: string[]; within?: number; beside?: string }>
  >;
  /** The labels that tell one server's series and alerts from another's. */
  serverLabels: string[];
}
