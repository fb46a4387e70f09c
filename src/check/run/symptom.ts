// Where a fault shows in a recording, and which metric families can show it.

import { memo } from "../../base/memo.js";
import { type Family, readsExchanges } from "../../model/metrics/family.js";
import { FamilyReader } from "../../model/metrics/reader.js";
import type { ExchangeKind, Recording } from "../../model/recording.js";
import { keptWith } from "../../record/origin.js";
import type { RecordedRun } from "./recorded-run.js";

export type Failures = Map<ExchangeKind["layer"], ExchangeKind>;

export interface Symptom {
  /** For each layer that saw calls fail, its commonest failure. */
  failed: Failures;
  /** Whether what is wrong is how long calls take, or how many there are. */
  isInTiming: boolean;
  /** Whether a replica stopped, or left service discovery. */
  isDown: boolean;
}

type Recordings = Pick<RecordedRun, "recording" | "healthy">;

export const symptomOf = memo(
  ({ recording, healthy }: Recordings) =>
    keptWith([recording, healthy], ["symptom"], () => findSymptom(recording, healthy)),
  new WeakMap(),
);

/** The agents' exchanges of which the healthy run has none. */
export const unusualKindsOf = memo(
  ({ recording, healthy }: Recordings) =>
    keptWith([recording, healthy], ["unusual"], () => unusualKinds(recording, healthy)),
  new WeakMap(),
);

function unusualKinds(recording: Recording, healthy: Recording): ExchangeKind[] {
  const usual = new Set(kindsIn(healthy).map((kind) => JSON.stringify(kind)));
  return kindsIn(recording).filter((kind) => !usual.has(JSON.stringify(kind)));
}

/** Of the agents' exchanges that began in time. */
function kindsIn({ exchanges: { kinds, kind, start }, duration }: Recording): ExchangeKind[] {
  const happened = new Uint8Array(kinds.length);
  for (let row = 0; row < kind.length; row++) if (start[row]! <= duration) happened[kind[row]!] = 1;
  return kinds.filter(({ actor }, index) => happened[index] && actor === "agent");
}

function findSymptom(recording: Recording, healthy: Recording): Symptom {
  const failed = newFailures(recording, healthy);
  const checks = recording.events.filter((event) => event.type === "check");
  const isSlow = [...failed.values(), ...checks].some(({ outcome }) => outcome.endsWith("timeout"));
  const isWell = failed.size === 0 && checks.every(({ outcome }) => outcome === "ok");
  const isDown = recording.events.some((event) => event.type === "target" && event.exporter === "server" && !event.up);
  return { failed, isInTiming: isSlow || (isWell && hasOtherPace(recording, healthy)), isDown };
}

/** A few more requests, as for a refresh, move every counter without showing anything. */
const CLEAR_CHANGE = 1.25;

function hasOtherPace(recording: Recording, healthy: Recording): boolean {
  const [run, usual] = [paceOf(recording), paceOf(healthy)];
  return run.some((value, i) => value > usual[i]! * CLEAR_CHANGE || usual[i]! > value * CLEAR_CHANGE);
}

/** The agents' requests that reach the server, and the time that they wait for theirs, each per millisecond. */
const paceOf = memo(({ exchanges: { kinds, kind, start, end, weight }, duration }: Recording): number[] => {
  const reaches = kinds.map(({ actor, layer }) => actor === "agent" && layer === "handler");
  const waits = kinds.map(
    ({ actor, layer, method }) => actor === "agent" && layer === "client" && method === "tools/call",
  );
  let [requests, waiting] = [0, 0];
  for (let row = 0; row < kind.length; row++) {
    if (reaches[kind[row]!]) requests += weight[row]!;
    if (waits[kind[row]!]) waiting += weight[row]! * (Math.min(end[row]!, duration) - start[row]!);
  }
  return [requests / duration, waiting / duration];
}, new WeakMap());

/** A failure this much rarer than the commonest is a side effect, as a lost session is of a restart. */
const INCIDENTAL = 0.05;

/** For each layer, the agents' commonest failure that the healthy run doesn't have. */
function newFailures(recording: Recording, healthy: Recording): Failures {
  const keyOf = ({ actor, layer, outcome, httpStatus }: ExchangeKind): string =>
    `${actor} ${layer} ${outcome} ${httpStatus}`;
  const usual = new Set(healthy.exchanges.kinds.map(keyOf));
  const { kinds, kind } = recording.exchanges;
  const counts = new Uint32Array(kinds.length);
  for (let row = 0; row < kind.length; row++) counts[kind[row]!]!++;
  const failures = kinds
    .map((one, index) => ({ one, count: counts[index]! }))
    .filter(({ one, count }) => count > 0 && one.actor === "agent" && one.outcome !== "ok" && !usual.has(keyOf(one)))
    .sort((a, b) => a.count - b.count);
  const most = failures.at(-1)?.count ?? 0;
  return new Map(failures.filter(({ count }) => count >= most * INCIDENTAL).map(({ one }) => [one.layer, one]));
}

/** Fewer calls change every counter. To show a failure, a family has to count it apart from a success. */
export function tellsApart(family: Family, { failed, isInTiming }: Symptom): boolean {
  const failures = [...failed.values()];
  if (!readsExchanges(family)) return true;
  if (isInTiming && (failures.length === 0 || family.measure === "time" || family.measure === "inflight")) return true;
  const reader = new FamilyReader(family, { server: "", environment: "" });
  return failures.some((kind) => {
    const labels = reader.labelsOf(kind);
    return labels && labels !== reader.labelsOf({ ...kind, outcome: "ok", httpStatus: 200, errorCode: 0 });
  });
}
