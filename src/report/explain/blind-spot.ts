// Why a team's rules can't see a fault, in the team's words: where it shows, against where they look.

import { listed } from "../../base/words.js";
import { describeFamily, type Family, readsExchanges, UP } from "../../model/metrics/family.js";
import { FamilyReader } from "../../model/metrics/reader.js";
import type { Event, ExchangeKind, Recording } from "../../model/recording.js";

/** How a fault shows. */
export interface Symptom {
  story: string;
  /** For each layer that saw calls fail, its commonest failure. */
  failures: ExchangeKind[];
  /** Whether what is wrong is how long calls take, or how many there are. */
  isInTiming: boolean;
}

export function findSymptom(recording: Recording, healthy: Recording): Symptom {
  const failed = newFailures(recording, healthy);
  const story = storyOfCalls(failed) ?? storyOfEvents(recording.events, failed);
  const checks = recording.events.filter((event) => event.type === "check");
  const isSlow = [...failed.values(), ...checks].some(({ outcome }) => outcome.endsWith("timeout"));
  const isInTiming = isSlow || (!story && hasOtherPace(recording, healthy));
  return { story: story ?? "no call fails", failures: [...failed.values()], isInTiming };
}

/** A few more requests, as for a refresh, move every counter without showing anything. */
const CLEAR_CHANGE = 1.25;

function hasOtherPace(recording: Recording, healthy: Recording): boolean {
  const [run, usual] = [paceOf(recording), paceOf(healthy)];
  return run.some((value, i) => value > usual[i]! * CLEAR_CHANGE || usual[i]! > value * CLEAR_CHANGE);
}

/** The agents' requests that reach the server, and the time that they wait for theirs, each per millisecond. */
function paceOf({ exchanges: { kinds, kind, start, end, weight }, duration }: Recording): number[] {
  let [requests, waiting] = [0, 0];
  for (const [i, index] of kind.entries()) {
    const { actor, layer, method } = kinds[index]!;
    if (actor !== "agent") continue;
    if (layer === "handler") requests += weight[i]!;
    if (layer === "client" && method === "tools/call")
      waiting += weight[i]! * (Math.min(end[i]!, duration) - start[i]!);
  }
  return [requests / duration, waiting / duration];
}

type Failures = Map<ExchangeKind["layer"], ExchangeKind>;

function storyOfCalls(failed: Failures): string | undefined {
  const [client, edge, http, handler] = (["client", "edge", "http", "handler"] as const).map((at) => failed.get(at));
  if (handler?.ending === "hang_up") return "the caller gives up, and the handler finishes late";
  if (handler) {
    const what =
      handler.outcome === "unknown_tool"
        ? "calls name a tool that the server lacks, so no tool's handler runs"
        : `the handler fails with ${handler.outcome}`;
    if (http) return `${what}, and the answer is ${statusOf(http)}`;
    const form = handler.errorCode === 0 ? "an isError result" : "a JSON-RPC error";
    return `${what}, and the answer is ${form}${handler.transport === "http" ? " inside an HTTP 200" : ""}`;
  }
  if (http?.httpStatus && http.httpStatus < 500)
    return `${statusOf(http)} is refused at the http layer, before any handler`;
  if (http) return `calls get ${statusOf(http)} at the http layer, and no handler fails`;
  if (edge) return `calls get ${statusOf(edge)} at the edge, and the server counts no failure`;
  return client && `the server counts no failure, and only its clients see ${client.outcome}`;
}

function storyOfEvents(events: Event[], failed: Failures): string | undefined {
  const check = events.filter((event) => event.type === "check").find(({ outcome }) => outcome !== "ok");
  if (check) return `no call to the server fails, and it takes a probe to see ${check.outcome}`;
  if (failed.has("workflow")) return "every call looks well, and only the agent knows that its task failed";
  if (failed.has("dependency")) return "a dependency fails, and the server hides it from its clients";
  if (events.some((event) => event.type === "audit" && ["stale", "incomplete"].includes(event.verdict))) {
    return "no call fails, and it takes an audit of the agents' registries to see it";
  }
  const hasChanged = events.some(({ type }) => type === "capability_change");
  return hasChanged ? "no call fails, and it takes a probe that compares catalogs to see it" : undefined;
}

function statusOf({ httpStatus, outcome }: ExchangeKind): string {
  return httpStatus === 0 ? `no answer (${outcome})` : `a ${httpStatus}`;
}

/** For each layer, the agents' commonest failure that the healthy run doesn't have. */
function newFailures(recording: Recording, healthy: Recording): Failures {
  const keyOf = ({ actor, layer, outcome, httpStatus }: ExchangeKind): string =>
    `${actor} ${layer} ${outcome} ${httpStatus}`;
  const usual = new Set(healthy.exchanges.kinds.map(keyOf));
  const { kinds, kind } = recording.exchanges;
  const counts = new Uint32Array(kinds.length);
  for (const index of kind) counts[index]!++;
  const failures = kinds
    .map((one, index) => ({ one, count: counts[index]! }))
    .filter(({ one, count }) => count > 0 && one.actor === "agent" && one.outcome !== "ok" && !usual.has(keyOf(one)))
    .sort((a, b) => a.count - b.count);
  return new Map(failures.map(({ one }) => [one.layer, one]));
}

/** Fewer calls change every counter. To show a failure, a family has to count it apart from a success. */
function tellsApart(family: Family, { failures, isInTiming }: Symptom): boolean {
  if (!readsExchanges(family)) return true;
  if (isInTiming && (failures.length === 0 || family.measure === "time" || family.measure === "inflight")) return true;
  const reader = new FamilyReader(family, { server: "", environment: "" });
  return failures.some((kind) => {
    const labels = reader.labelsOf(kind);
    return labels && labels !== reader.labelsOf({ ...kind, outcome: "ok", httpStatus: 200, errorCode: 0 });
  });
}

/** `read` are the families that the rules of the expected urgency read, and `changed` those that the fault moved. */
export function blindSpot(symptom: Symptom, read: Family[], changed: Family[], urgency: string): string {
  const rules = `your ${urgency} rules read`;
  const names = (families: Family[]): string =>
    listed(
      families.map(({ name }) => name),
      3,
    );
  const showing = changed.filter((family) => tellsApart(family, symptom));
  const watched = showing.filter((family) => read.includes(family));
  if (watched.length > 0) return `${symptom.story}; ${rules} ${names(watched)}, where it shows, but none fires`;
  const own = [...new Set(read)].filter((family) => family !== UP);
  const described = own.map((family) => `${family.name}, which ${describeFamily(family)}`);
  const looks =
    own.length === 0
      ? read.length > 0
        ? "only `up`"
        : "none of this server's metrics"
      : `only ${own.length <= 2 ? described.join(", and ") : `${names(own)}, none of which shows it`}`;
  return `${symptom.story}; ${rules} ${looks}${showing.length > 0 ? `; ${names(showing)} would show it` : ""}`;
}
