// What the server, the agents and the monitor can see for themselves. Metric families read nothing else,
// so one declaration serves a recording and a production exporter alike.

import { MINUTE } from "../base/duration.js";
import type { Verdict } from "../mcp/catalog/verdict.js";
import type { CapabilityChange, Check } from "../mcp/probe/check.js";
import type { Outcome } from "../mcp/protocol/outcome.js";

/** Where a request is seen on its way, from the outside in. */
export const LAYERS = ["client", "edge", "http", "handler", "dependency"] as const;
export type Layer = (typeof LAYERS)[number];

/** All that is known of an exchange at one layer, but for its times and size. A field that doesn't apply is "" or 0. */
export interface ExchangeKind {
  /** `workflow` is an agent's whole task: choosing a tool, the call, any retry or fallback, and the business result. */
  layer: Layer | "workflow";
  actor: "agent" | "probe";
  /** The JSON-RPC method. At `dependency`, the operation. */
  method: string;
  tool: string;
  /** As this layer sees it: `edge` and `http` know only the status, so an `isError` result is `ok` there. */
  outcome: Outcome;
  verb: string;
  httpStatus: number;
  /** The JSON-RPC error code. */
  errorCode: number;
  protocol: string;
  transport: "http" | "stdio";
  /** The replica that served it, at `http`, `handler` and `dependency`. */
  replica: string;
  dependency: string;
  /** At `client` and `workflow`: the client's name and version, and its workflow. */
  client: string;
  workflow: string;
  /**
   * Some exchanges have two ends, and a row for each, of which a family counts one. A caller hangs up (`hang_up`), and
   * the handler finishes all the same (`late`). A long-lived stream gets its head (`head`), and later closes (`close`).
   */
  ending?: "hang_up" | "late" | "head" | "close" | undefined;
  /** The caller had given up, and said so with `notifications/cancelled`. */
  isCancelled?: boolean;
  /** At `handler`: the tool returned `isError`, and raised nothing. */
  isReturned?: boolean;
  /** At `edge`: the gateway answered, and no replica heard of it. */
  isOwnAnswer?: boolean;
  /** Whether a wrapper found a failed call to be its caller's mistake. Without it, the error's code tells. */
  isMistake?: boolean;
}

/** The convergence audit of one agent. */
export interface Audit {
  type: "audit";
  agent: string;
  workflow: string;
  verdict: Verdict;
  reason: string;
}

/** An agent's registry changed. */
export interface ToolsOffered {
  type: "tools_offered";
  agent: string;
  workflow: string;
  count: number;
}

/** A scrape target went down or came up. Coming up resets its counters. `instance` is a replica, vantage or agent. */
export interface TargetState {
  type: "target";
  exporter: "server" | "monitor" | "agent" | "gateway";
  instance: string;
  up: boolean;
  /** It is down, and has left service discovery too, so its `up` goes stale instead of turning 0. */
  isRemoved?: boolean;
  /** What a server or an agent says of itself when it starts. */
  deployment?: string;
  region?: string;
  workflow?: string | undefined;
}

/** What every server and agent of a scenario says of itself. */
export const SIMULATED = { deployment: "simulated", region: "local" };

/** One whole run of a workflow has ended, with all its tasks. */
export interface WorkflowRun {
  type: "workflow_run";
  agent: string;
  workflow: string;
  outcome: Outcome;
  /** Its tool calls, with every retry. */
  attempts: number;
  responseBytes: number;
  billedUnits: number;
  /** The model's turns beyond those that it needs when nothing goes wrong. */
  extraTurns: number;
  /** How many real runs it stands for. Default 1. */
  weight?: number;
}

/** A wait for a person's decision has ended. */
export interface Approval extends Pick<WorkflowRun, "agent" | "workflow" | "weight"> {
  type: "approval";
  decision: "approved" | "denied" | "unanswered";
  milliseconds: number;
}

/** Scrapes of the server began to fail, or to work again. Its replicas go on serving, and counting. */
export interface ScrapeState {
  type: "scrapes";
  up: boolean;
}

export interface RecordedCheck extends Check {
  /** It was made beside a monitor that calls no tool. It tells the true status, and no metric has it. */
  isUnexported?: boolean;
}

/** Something that happens too seldom to need a column. */
export type Event =
  RecordedCheck | CapabilityChange | Audit | ToolsOffered | TargetState | ScrapeState | WorkflowRun | Approval;

/** Exchanges as columns, in the order in which they ended. */
export interface Exchanges {
  kinds: ExchangeKind[];
  /** Index into `kinds`. */
  kind: Uint16Array;
  start: Int32Array;
  /** Past the recording's duration for one that was still in flight then. */
  end: Int32Array;
  responseBytes: Uint32Array;
  /** How many real exchanges this one stands for: above a few calls a second, traffic is sampled. */
  weight: Uint32Array;
}

/** A span as plain data. Its times are the recording's. */
export interface RecordedSpan {
  traceId: string;
  spanId: string;
  parentId: string | undefined;
  name: string;
  kind: string;
  start: number;
  end: number;
  attributes: Record<string, unknown>;
  events: object[];
  /** The message of its status, if it failed. */
  error: string | undefined;
}

/** What is kept of a scenario that plants secrets. */
export interface Traced {
  spans: RecordedSpan[];
  /** The distinct records that the monitor would log, as JSON. */
  log: string[];
  /** Where a secret did travel. */
  planted: ("token" | "arguments" | "results" | "errors")[];
}

/** One run of one scenario. Times are milliseconds from the scenario's start; the world wakes a little before it. */
export interface Recording {
  server: string;
  environment: string;
  duration: number;
  exchanges: Exchanges;
  /** In time order. Every target but the gateway announces itself with a `target` event before anything else is seen of it. */
  events: (Event & { at: number })[];
  /** For each of the scenario's faults, then each of its changes: how many exchanges it altered. */
  touched: number[];
  traced?: Traced | undefined;
}

/** The healthy past is made from this much of a healthy run, so every healthy run is at least this long. */
export const STEADY_WINDOW = 30 * MINUTE;
