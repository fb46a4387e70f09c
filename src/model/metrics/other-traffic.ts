// Counts what reaches a server besides the recorded calls. It is arithmetic, so any rate costs the same.

import { SECOND } from "../../base/duration.js";
import type { Check } from "../../mcp/probe/check.js";
import { classifyStatus } from "../../mcp/protocol/outcome.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { ExchangeKind } from "../recording.js";
import type { Background, Family, OtherRequests } from "./family.js";
import { labelFields } from "./family.js";
import type { FamilyReader } from "./reader.js";

export const HEALTH_CHECK: ExchangeKind = {
  layer: "http",
  actor: "agent",
  method: "",
  tool: "",
  outcome: "ok",
  verb: "GET",
  httpStatus: 200,
  errorCode: 0,
  protocol: "",
  transport: "http",
  replica: "",
  dependency: "",
  client: "",
  workflow: "",
};

/** The labels of some other requests at a replica, or undefined if the family doesn't count them. */
export function otherLabels(
  family: Family,
  reader: FamilyReader,
  replica: string,
  { labels }: OtherRequests,
  isFailing = false,
): Labels | undefined {
  if (!isFailing) {
    const ours = reader.labelsOf({ ...HEALTH_CHECK, replica });
    return ours && { ...ours, ...labels };
  }
  const ours = reader.labelsOf({ ...HEALTH_CHECK, replica, httpStatus: 503, outcome: classifyStatus(503, {}) });
  const constants = Object.entries(labels).filter(
    ([name]) => labels[name]!.startsWith("/") || labelFields(family.labels[name]!).length === 0,
  );
  return ours && { ...ours, ...Object.fromEntries(constants) };
}

/** How many of them one replica gets in a millisecond. */
export function paceOf({ rate }: Background, { share }: OtherRequests, replicas: number): number {
  return (share * Math.max(rate.each, rate.inAll / replicas)) / SECOND;
}

/** How many evenly paced requests fall after `from`, and no later than `to`. */
export function countBetween(pace: number, from: number, to: number): number {
  return Math.round(pace * to) - Math.round(pace * from);
}

/** Whether a replica passes its readiness checks after this one. Finding no process says nothing of the next process. */
export function leavesReady({ live, ready }: Check): boolean {
  return ready !== false || live === false;
}
