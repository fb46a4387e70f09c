// What the model would record of an experiment at each layer.

import { ERROR } from "../../mcp/protocol/errors.js";
import { CLIENT_CLOSED, classifyStatus } from "../../mcp/protocol/outcome.js";
import { HEALTH_CHECK } from "../../model/metrics/other-traffic.js";
import type { ExchangeKind } from "../../model/recording.js";
import { type Experiment, REPLICA, type Trial } from "./experiment.js";

export const MEASURED_LAYERS = ["edge", "http", "handler", "dependency"] as const;
export type MeasuredLayer = (typeof MEASURED_LAYERS)[number];

export interface Conditions {
  protocol: string;
  /** How a tool ends when its dependency fails. */
  dependencyErrors: "raised" | "returned";
  /** Whether the counts show that it raises, which the wire can't. */
  isSeenToRaise: boolean;
  /** Whether a proxy stood in front of the dependency. */
  hasProxy: boolean;
}

/** The ends of one request. A family counts at most one. If `isOptional`, it may have been sent to another dependency. */
export interface Rows {
  kinds: ExchangeKind[];
  isOptional?: boolean;
}

type Ends = Partial<ExchangeKind>[];

const HUNG_UP = { outcome: "timeout", httpStatus: CLIENT_CLOSED, ending: "hang_up" } as const;

/** Undefined where the model makes no claim, so that whatever was counted neither proves nor disproves a declaration. */
export function rowsAt(layer: MeasuredLayer, experiment: Experiment, conditions: Conditions): Rows | undefined {
  const { verb, method, tool } = experiment;
  const ends = (layer === "handler" ? atHandler : layer === "dependency" ? atDependency : atHttp)(
    experiment,
    conditions,
  );
  const { protocol } = conditions;
  const usual = { ...HEALTH_CHECK, layer, verb, method: layer === "dependency" ? tool : method, tool, protocol };
  return (
    ends && {
      kinds: ends.map((end) => ({ ...usual, replica: REPLICA, ...end })),
      isOptional: layer === "dependency" && !conditions.hasProxy,
    }
  );
}

function atHttp({ trial, status, held }: Experiment): Ends | undefined {
  // Health checks are `background`.
  if (trial === "health") return undefined;
  if (trial === "cancellation") return [{ ...HUNG_UP, isCancelled: true }];
  if (trial === "stream") return held && [{ ending: "close" }];
  return [trial === "hang_up" ? HUNG_UP : { httpStatus: status, outcome: classifyStatus(status, {}) }];
}

function atHandler({ trial }: Experiment, { protocol, dependencyErrors }: Conditions): Ends | undefined {
  const isReturned = dependencyErrors === "returned";
  const errorCode = ERROR.invalidParams;
  const abandoned: Ends = [HUNG_UP, { ending: "late" }];
  const ends: Partial<Record<Trial, Ends | undefined>> = {
    health: [],
    wrong_token: [],
    stream: [],
    // Some SDKs count what they could not parse, and no scenario sends any.
    malformed: undefined,
    invalid: undefined,
    is_error: [{ outcome: "tool_error", isReturned: true }],
    raised: [{ outcome: "tool_error" }],
    unknown_tool: [{ outcome: "unknown_tool", errorCode }],
    unfit_arguments: [{ outcome: protocol >= "2025-11-25" ? "tool_error" : "protocol_error", errorCode }],
    cancellation: abandoned.map((end) => ({ ...end, isCancelled: true })),
    hang_up: abandoned,
    dependency_timeout: [{ outcome: "dependency_timeout", isReturned }],
    dependency_error: [{ outcome: "tool_error", isReturned }],
  };
  return trial in ends ? ends[trial] : [{}];
}

function atDependency({ trial, method, dependencyStatus }: Experiment, { hasProxy }: Conditions): Ends | undefined {
  // A readiness check may ask the dependency too, and a cancelled tool may drop its request.
  if (["health", "cancellation", "hang_up"].includes(trial)) return undefined;
  if (method !== "tools/call" || ["wrong_token", "unknown_tool"].includes(trial)) return [];
  if (!hasProxy) return trial === "call" || trial === "other_call" ? [{}] : undefined;
  if (dependencyStatus === undefined) return [];
  if (trial === "dependency_timeout") return [{ outcome: "dependency_timeout", httpStatus: CLIENT_CLOSED }];
  return [{ httpStatus: dependencyStatus, outcome: classifyStatus(dependencyStatus, {}) }];
}
