import type { Place } from "../../base/problem.js";
import type { Verdict } from "../../mcp/catalog/verdict.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Protocol } from "../../mcp/protocol/versions.js";
import type { Traced } from "../../model/recording.js";
import type { Labels } from "../../prometheus/promql/series.js";

export type Owner = "service" | "workflow";
export type Urgency = "page" | "ticket";

export type SecretLocation = Traced["planted"][number];
/** Synthetic secrets, by where they are planted. */
export type Secrets = Partial<Record<SecretLocation, string | undefined>>;

/** Someone must be told. Durations are milliseconds. */
export interface AlertExpectation {
  kind: "told";
  urgency: Urgency;
  owner: Owner;
  within: number;
  resolvesWithin?: number;
  /** From the scenario, or from `alerts` in firedrill.yaml. */
  alert?: string;
  labels?: Labels;
  carries?: string[];
}

/** An alert that always fires must keep reaching a dead man's switch. Without `wanted`, the config names none. */
export interface HeartbeatExpectation {
  kind: "heartbeat";
  wanted: { receiver: string; every: number } | undefined;
}

export type Expectation = { place: Place } & (
  | AlertExpectation
  | HeartbeatExpectation
  | { kind: "quiet"; owner?: Owner }
  | { kind: "status"; status: Partial<Statuses> }
  | { kind: "outcome"; outcome: Outcome }
  | { kind: "verdict"; verdict: Verdict }
  | { kind: "panel"; title: string }
);

/** A fault or a change, for those who only tell of it. Times are milliseconds from the scenario's start. */
export interface Disturbance {
  kind: "fault" | "change";
  name: string;
  /** The layer at which a fault acts. */
  layer?: string;
  at: number;
  /** When a fault lifts. A change has no end. */
  until?: number;
  /** A fault that is aimed at part of the traffic, however little that turns out to be. */
  isNarrow?: boolean;
  place: Place;
}

/** One scenario on one protocol version, with every default filled in. */
export interface Plan {
  name: string;
  about: string;
  file: string;
  /** Nobody may be told. */
  control: boolean;
  protocol: Protocol;
  duration: number;
  /** The faults, then the changes: the order of a recording's `touched`. */
  disturbances: Disturbance[];
  /** Where `within` starts: the first fault, or else the first change, or else 0. The probe runs just before it. */
  onset: number;
  /** Where `resolves_within` starts: the end of the last fault, or else the last of several changes. */
  lifted?: number;
  expect: Expectation[];
  /** Another server, which goes through this scenario meanwhile, and the labels that tell its alerts from ours. */
  neighbour?: { scenario: string; labels: string[]; place: Place };
  /** Its name under `servers`, and the labels that mark an alert as its own or as another server's. */
  server?: { name: string; ownLabels: [name: string, value: string][]; othersLabels: [name: string, value: string][] };
  /** None of them may come out anywhere. */
  secrets?: { values: Secrets; place: Place } | undefined;
}
