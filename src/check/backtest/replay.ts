// What evaluating one version of the files on history gave, and what it could not see.

import type { Period } from "../../base/period.js";
import type { Place } from "../../base/problem.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";
import type { Chain } from "../run/chain.js";

/** One version of a team's files. */
export interface Version extends Chain {
  config: Config;
}

export type BlindReason =
  /** `why` is one of our own messages, and holds nothing of the server's. */
  | { kind: "unreachable"; why: string }
  /** No sample of anything. */
  | { kind: "hole"; where: "all" | "start" | "middle" | "end" }
  /** The history begins too shortly before the period to fill the rules' windows. */
  | { kind: "warm_up"; begins: number }
  /** A job's samples stop with no staleness marker, in a store that gathers them from elsewhere. */
  | { kind: "lost"; job: string }
  | { kind: "unread"; selector: string; why: string }
  | {
      kind: "partial" | "histograms" | "too_many_series" | "too_many_samples" | "fixed_time" | "reads_ahead";
      selector: string;
    }
  | { kind: "no_series" | "unrecorded"; selector: string; metric: string | undefined }
  /** `begins` and `gap` are times in the history. A rule with an offset meets them later. */
  | { kind: "late_series"; selector: string; metric: string | undefined; begins: number }
  | { kind: "series_gap"; selector: string; metric: string | undefined; job: string | undefined; gap: Period }
  | { kind: "no_label"; selector: string; label: string }
  | { kind: "unevaluated" | "failed"; rule: string; why: string }
  | { kind: "too_many_alerts" };

/** A time in which the history can't show whether some alerts fired. */
export interface BlindSpot extends Period {
  reason: BlindReason;
  /** The names of those alerts. Undefined means all of them. */
  alerts?: string[];
  place?: Place;
}

export interface ReplayedAlert extends AlertInterval {
  firedAt: number;
  /** It fired in a blind spot, so it may be wrong. */
  isDoubtful: boolean;
}

export interface Replay {
  period: Period;
  /** As Prometheus would send them, from a little before the period. */
  alerts: ReplayedAlert[];
  blindSpots: BlindSpot[];
  /** The holes in the history that `accept_holes` allows. */
  acceptedHoles: Period[];
  /** By alert name, the selectors that matched nothing, of metrics that exist. */
  unmatched: Map<string, string[]>;
  /** Names in the style of recording rules that the files don't record, and that were read as stored. */
  borrowed: string[];
}
