import { storedBound } from "../../prometheus/promql/floats.js";
import { labelValue, withLabels } from "../../prometheus/promql/labels.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { Exposition } from "../../prometheus/scrape/exposition.js";
import { type Relabelling, relabel } from "../../prometheus/scrape/relabel.js";
import { type ExporterKind, type Family, type Part, UP } from "./family.js";

export const PIPELINES = ["scraped", "collector", "pushed"] as const;
export type Pipeline = (typeof PIPELINES)[number];

/** A series of kube-state-metrics or blackbox_exporter. One that is about a pod gets a `pod` label for each replica. */
export interface PlatformSeries {
  labels: Labels;
  follows: "available" | "unavailable" | "desired" | "reachable" | "pod_ready" | "pod_unready" | "pod_restarts";
}

/** What a team's Prometheus holds of its MCP server. */
export interface Metrics {
  families: readonly Family[];
  /** The labels that Prometheus gives every series of the target, but for `instance`. */
  target: Labels;
  /** The replicas' `instance` labels, as far as the team has named them. */
  instances: readonly string[];
  /** Each replica's value of the other labels in which they differ, such as `pod`. */
  replicaLabels?: Readonly<Record<string, readonly string[]>> | undefined;
  relabelling: readonly Relabelling[];
  honorLabels: boolean;
  /** Without one, the metrics are assumed. */
  sample?: Exposition;
  /** The sampled families that nobody declared. Their series go on as sampled, though a fault may really move them. */
  unmodelled: readonly string[];
  /** The sampled families that no fault moves. */
  unrelated?: readonly string[];
  /** For how long the sampled process had been counting. */
  sampleAge?: number;
  /** Whether the user says that no series of this name exists. */
  isAbsent?(name: string): boolean;
  /** Whether prometheus.yml shows that no job gives such a series. */
  isUnscraped?: ((matchers: readonly Matcher[]) => boolean) | undefined;
  /** How the server's series reach Prometheus. They are scraped from it by default. */
  pipeline?: Pipeline;
  /** The platform's series about this server. Undefined if nobody has said which they are. */
  platform?: readonly PlatformSeries[] | undefined;
  /** The jobs of the team's own exporters, which only the live backend runs. */
  liveJobs?: readonly string[];
  /** The config's other servers, whose series the rules see too. */
  others?: readonly OtherServer[];
}

export interface Scraping {
  metrics: Metrics;
  intervals: { scrape: number };
  major: PrometheusMajor;
}

/** Another server whose series the same Prometheus holds. */
export interface OtherServer extends Scraping {
  serverName: string;
  /** The labels of its targets, with the values that none of ours has. At least one. */
  ownLabels: [name: string, value: string][];
}

/** A process that Prometheus scrapes. `index` is its place among those of its kind. */
export interface TargetName {
  exporter: ExporterKind;
  instance: string;
  index: number;
}

/** Health checks are not MCP traffic. Without a family that needs a real call, nobody is running a probe. */
export function hasProbe({ families }: Metrics): boolean {
  const isHealthCheck = ({ amount, where }: Family): boolean =>
    amount === "live" || amount === "ready" || "live" in where || "ready" in where;
  return families.some((family) => ["check", "capability_change"].includes(family.source) && !isHealthCheck(family));
}

export function targetLabels(metrics: Metrics, family: Family, { exporter, instance, index }: TargetName): Labels {
  const job = `mcp-${exporter}`;
  const ofReplica = (values: readonly string[]): string => values[index] ?? `${values[0]}-${index + 1}`;
  const named = exporter === "server" && metrics.instances[0] && ofReplica(metrics.instances);
  const differing = exporter === "server" && !family.target ? Object.entries(metrics.replicaLabels ?? {}) : [];
  const own = Object.fromEntries(differing.map(([name, values]) => [name, ofReplica(values)]));
  // `up` of the team's job must tell of its server alone.
  const ownJob: Labels = family === UP && exporter !== "server" ? { job } : {};
  return { job, instance: named || instance, ...(family.target ?? metrics.target), ...own, ...ownJob };
}

/** A series as an exporter shows it, with the target's labels on it, before metric relabelling. */
export function scrapedLabels({ metrics, major }: Scraping, part: Part, labels: Labels, target: Labels): Labels {
  // Prometheus 3 normalises the bounds that it scrapes, and not those that are pushed to it.
  const boundLabel = (le: string): string =>
    metrics.pipeline === "pushed" ? le.replace(/\.0$/, "") : storedBound(le, major);
  const le: Labels = part.le === undefined ? {} : { le: boundLabel(part.le) };
  const exposed = withLabels({}, { __name__: part.name, ...labels, ...le });
  return metrics.honorLabels ? withLabels(target, exposed) : withClashesRenamed(exposed, target);
}

/** Unless a job honours a series' own labels, those that the target has too get the prefix `exported_`. */
export function withClashesRenamed(exposed: Labels, target: Labels): Labels {
  const clashes = Object.keys(target).map((name) => [`exported_${name}`, labelValue(exposed, name)]);
  return withLabels(exposed, { ...Object.fromEntries(clashes.filter(([, value]) => value)), ...target });
}

/** Metric relabelling belongs to one scrape job, and never touches `up`. */
export function familyRelabelling(metrics: Metrics, family: Family): readonly Relabelling[] {
  return family === UP || family.target ? [] : metrics.relabelling;
}

/** A series as Prometheus stores it, or undefined if relabelling drops it. */
export function storedLabels(scraping: Scraping, family: Family, scraped: Labels): Labels | undefined {
  const stored = relabel(scraped, familyRelabelling(scraping.metrics, family), scraping.major);
  return stored?.__name__ ? stored : undefined;
}
