import { memo } from "../../base/memo.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { type Event, type ExchangeKind, LAYERS, type TargetState } from "../recording.js";
import { type AMOUNTS, type Field, fieldNamedBy } from "./fields.js";
import type { Untried } from "./untried.js";

/** The process that holds a family in production. Its series end when it does. */
export type ExporterKind = TargetState["exporter"];

/** A constant, a `$field`, or a choice between those by the value of a field. "" leaves the label out. */
export type LabelRule = string | { of: Field; cases: Readonly<Record<string, string>>; else: string };

/** What a family may fail to count, each by the key that says otherwise. */
export type BlindSide = "is_error" | "hang_ups" | "own_answers";

/** Requests of which the recording has no rows, all alike. */
export interface OtherRequests {
  /** In place of those that the family would give a successful GET. */
  labels: Labels;
  /** What each adds or observes. */
  amount: number;
  /** Its part of the background, or how many go alongside each of the agents' requests. */
  share: number;
  /** It fails while its replica isn't ready. */
  isReadiness?: boolean;
}

/** Health checks and scrapes, which go on whatever the agents do. */
export interface Background {
  /** Requests a second: for each replica, or if that is more, `inAll` shared among them. */
  rate: { each: number; inAll: number };
  requests: readonly OtherRequests[];
  /** Neither the user nor a sample has said that the family counts them. */
  isAssumed: boolean;
}

/** One metric family, as data: it serves a recording and a production exporter alike. */
export interface Family {
  name: string;
  help: string;
  /** Of a summary, only the sum and the count are made. */
  type: "counter" | "gauge" | "histogram" | "summary";
  exporter: ExporterKind;
  source: ExchangeKind["layer"] | Event["type"];
  /** `last` keeps the latest `amount`. `state` counts the vantages or agents whose latest event has these labels. */
  measure: "count" | "time" | "size" | "inflight" | "last" | "state";
  /** What an event adds or sets. Without it, an event counts as 1. */
  amount?: keyof typeof AMOUNTS;
  /** The values that stand for false and true, if they are not 0 and 1. */
  levels?: readonly [number, number];
  /** It sees only what has, for each field here, one of the values. */
  where: Partial<Record<Field, readonly string[]>>;
  labels: Readonly<Record<string, LabelRule>>;
  /** The series of every outcome, verdict or change exists at 0 before its first use. If false, no series does. */
  zero?: boolean;
  /** Upper bounds, without +Inf, as the exporter spells them. */
  buckets?: readonly string[];
  /** Neither the user nor a sample gave them. */
  hasAssumedBuckets?: boolean;
  /** Times are in seconds otherwise. */
  inMilliseconds?: boolean;
  /** For a family that another scrape job brings: labels in place of the target's. */
  target?: Labels;
  /** What it doesn't count, and whether the user said so. */
  blind?: Partial<Record<BlindSide, "default" | "stated">>;
  /** The failures of which nobody knows how it counts them. */
  untried?: readonly Untried[] | undefined;
  /** A cancellation ends the request for it, though a silent hang-up doesn't. */
  endsOnCancel?: boolean;
  background?: Background;
  /** What a sample shows beside the agents' calls: their streams, and the opening and closing of their sessions. */
  alongside?: readonly OtherRequests[];
}

/** What Prometheus itself writes of every target. */
export const UP: Family = {
  name: "up",
  help: "1 if the target answered its scrape.",
  type: "gauge",
  exporter: "server",
  source: "target",
  measure: "last",
  where: {},
  labels: {},
};

const TYPE_OF_MEASURE: Record<Family["measure"], Family["type"]> = {
  count: "counter",
  time: "histogram",
  size: "histogram",
  inflight: "gauge",
  last: "gauge",
  state: "gauge",
};

const EXPORTER_OF_SOURCE: Record<Family["source"], ExporterKind> = {
  client: "agent",
  workflow: "agent",
  edge: "gateway",
  http: "server",
  handler: "server",
  dependency: "server",
  check: "monitor",
  capability_change: "monitor",
  audit: "agent",
  tools_offered: "agent",
  workflow_run: "agent",
  approval: "agent",
  target: "server",
  scrapes: "server",
};

type Essentials = Pick<Family, "name" | "help" | "source" | "measure">;

/** Fills in what follows from a family's source and measure. */
export function declare(family: Essentials & Partial<Family>): Family {
  return {
    type: TYPE_OF_MEASURE[family.measure],
    exporter: EXPORTER_OF_SOURCE[family.source],
    where: {},
    labels: {},
    ...family,
  };
}

export function readsExchanges({ source }: Family): boolean {
  return source === "workflow" || (LAYERS as readonly string[]).includes(source);
}

/** One of the series that a label set of the family has. */
export interface Part {
  name: string;
  le?: string;
}

/** For a histogram: its buckets in order, then its count, then its sum. */
export function familyParts({ name, type, buckets = [] }: Pick<Family, "name" | "type" | "buckets">): Part[] {
  if (type !== "histogram" && type !== "summary") return [{ name }];
  const bounds = type === "histogram" ? [...buckets, "+Inf"] : [];
  return [...bounds.map((le) => ({ name: `${name}_bucket`, le })), { name: `${name}_count` }, { name: `${name}_sum` }];
}

export const seriesNames = memo(
  (family: Family): readonly string[] => [...new Set(familyParts(family).map(({ name }) => name))],
  new WeakMap(),
);

/** Whether a label holds this field. It may have a stand-in for some requests, as "other" is for an unknown tool. */
export function holdsField(rule: LabelRule | undefined, field: Field): boolean {
  return (typeof rule === "object" ? rule.else : rule) === `$${field}`;
}

/** The constants and `$field`s that a rule can give. */
export function labelChoices(rule: LabelRule): string[] {
  return typeof rule === "string" ? [rule] : [...Object.values(rule.cases), rule.else];
}

export function labelFields(rule: LabelRule): Field[] {
  const fields = labelChoices(rule).flatMap((choice) => fieldNamedBy(choice) ?? []);
  return typeof rule === "string" ? fields : [rule.of, ...fields];
}

const VERBS = { count: "counts", time: "times", size: "sizes", inflight: "counts the running" };

/** A phrase to follow the family's name: "counts failed tool calls at the handler layer". */
export function describeFamily(family: Family): string {
  const { source, measure, where } = family;
  if (source === "target") return family === UP ? "tells whether the scrape is answered" : "is a constant";
  if (source === "workflow_run") return "adds up whole runs of a workflow";
  if (source === "approval") return "times the waits for approval";
  if (!readsExchanges(family) || measure === "last" || measure === "state") {
    return `follows ${EXPORTER_OF_SOURCE[source] === "monitor" ? "the probe's checks" : "the agents' registries"}`;
  }
  const failed = where.outcome && !where.outcome.includes("ok") ? "failed " : "";
  if (source === "workflow") return `${VERBS[measure]} ${failed}tasks in the agent`;
  const what = where.method?.join() === "tools/call" ? "tool calls" : "requests";
  return `${VERBS[measure]} ${failed}${what} at the ${source} layer`;
}

/** And nothing else. */
export function countsEachToolCall({ source, type, where: { method, refused: _, ...narrower } }: Family): boolean {
  return (
    source === "handler" && type !== "gauge" && method?.join() === "tools/call" && Object.keys(narrower).length === 0
  );
}
