// What a calibration did to a real server, and how the server's metrics moved. Plain data.

import type { Labels } from "../../prometheus/promql/series.js";
import type { SampledFamily } from "../../prometheus/scrape/exposition.js";

/**
 * Each kind of request, in the order in which they are sent, with how many. Neighbours differ by two or more, so that
 * counts which reach a page late can't pass for the next experiment's.
 */
export const TRIALS = {
  opening: 4,
  listing: 7,
  health: 5,
  call: 13,
  other_call: 10,
  is_error: 6,
  wrong_token: 9,
  unfit_arguments: 4,
  raised: 8,
  malformed: 5,
  /** JSON that isn't JSON-RPC 2.0. It gets past a body parser, and so shows what becomes of other refusals. */
  invalid: 3,
  unknown_tool: 7,
  /** Cancellations of nothing, which show what the notification itself adds to `cancellation`. */
  notification: 5,
  stream: 3,
  cancellation: 6,
  hang_up: 3,
  dependency_timeout: 5,
  dependency_error: 11,
} as const;
export type Trial = keyof typeof TRIALS;

/** How far one label set rose. For a histogram, `count` is of its observations. */
export interface Rise {
  labels: Labels;
  count: number;
  sum: number;
}

/** By family, and then by label set. What didn't move is left out. */
export type Rises = Map<string, Map<string, Rise>>;

/** The time from one scrape to a later one. */
export interface Interval {
  seconds: number;
  /** How many times each page was read. */
  scrapes: number;
  rises: Rises;
  /** How many requests the dependency's proxy passed, if there is one. */
  dependencyRequests?: number | undefined;
}

/** Requests that were all alike, and all got the same answer. */
export interface Experiment extends Interval {
  trial: Trial;
  count: number;
  verb: string;
  method: string;
  tool: string;
  status: number;
  /** What the dependency answered, if the proxy passed a request for each call. */
  dependencyStatus?: number | undefined;
  /** The means, as the caller saw them. */
  milliseconds: number;
  bytes: number;
  /** Until the first of them ended, or gave up on the dependency. */
  leastMilliseconds: number;
  /** How far each series had risen while the requests were still open. */
  held?: Rises | undefined;
}

/** A family as the last scrape had it. */
export interface PagedFamily extends SampledFamily {
  isGateways: boolean;
  /** The label sets that existed before the first request, with their counts. */
  before: Map<string, number>;
}

export interface Measurements {
  protocol: string;
  replicas: number;
  families: Map<string, PagedFamily>;
  /** Those in which we sent nothing but scrapes. */
  idle: Interval[];
  experiments: Experiment[];
}

/** Stands for the value of a label that tells one replica's page from another's. */
export const REPLICA = "\u{10fffe}";
