// Which defaults kept a fault from the families that the rules read.

import type { ExchangeKind, Recording } from "../recording.js";
import type { BlindSide, Family } from "./family.js";
import { labelFields } from "./family.js";
import { FamilyReader } from "./reader.js";

export interface HidingDefault {
  /** The key in firedrill.yaml: `monitor_calls` at its top, the others in a family. */
  key: BlindSide | "background" | "monitor_calls";
  /** The value that says otherwise. */
  otherwise: string;
  /** The names of the families that would then have counted the fault differently. */
  families: string[];
}

const OTHERWISE = { is_error: "failure", hang_ups: "true", own_answers: "true" };

/** That a default hid something is no proof that a rule would have fired without it. */
export function hidingDefaults(recording: Recording, healthy: Recording, families: readonly Family[]): HidingDefault[] {
  const unusual = unusualKinds(recording, healthy);
  const counted = (family: Family): string => {
    const reader = new FamilyReader(family, recording);
    return JSON.stringify(unusual.map((kind) => reader.labelsOf(kind)));
  };
  const found = (key: HidingDefault["key"], otherwise: string, hides: (family: Family) => boolean): HidingDefault => ({
    key,
    otherwise,
    families: families.filter(hides).map(({ name }) => name),
  });
  const blindSides = (Object.keys(OTHERWISE) as BlindSide[]).map((key) =>
    found(
      key,
      OTHERWISE[key],
      (family) =>
        family.blind?.[key] === "default" &&
        counted(family) !== counted({ ...family, blind: { ...family.blind, [key]: undefined } }),
    ),
  );
  // Health checks thin out a share of failures, and fill a silence.
  const failsOutside = unusual.some(({ layer, outcome }) => (layer === "edge" || layer === "http") && outcome !== "ok");
  const hasFailed = (isUnexported: boolean): boolean =>
    recording.events.some(
      (event) => event.type === "check" && !!event.isUnexported === isUnexported && event.outcome !== "ok",
    );
  const isCallMissed = hasFailed(true) && !hasFailed(false);
  return [
    ...blindSides,
    found("background", "false", ({ background }) => failsOutside && background?.isAssumed === true),
    found("monitor_calls", "true", (family) => isCallMissed && followsCalls(family)),
  ].filter((one) => one.families.length > 0);
}

function followsCalls({ source, amount, where, labels }: Family): boolean {
  const fields = [amount, ...Object.keys(where), ...Object.values(labels).flatMap(labelFields)];
  return source === "check" && fields.some((field) => ["synthetic_ok", "outcome", "finding"].includes(field!));
}

/** The agents' exchanges of which the healthy run has none. */
export function unusualKinds(recording: Recording, healthy: Recording): ExchangeKind[] {
  const usual = new Set(kindsIn(healthy).map((kind) => JSON.stringify(kind)));
  return kindsIn(recording).filter((kind) => !usual.has(JSON.stringify(kind)));
}

/** Of the agents' exchanges that began in time. */
function kindsIn({ exchanges: { kinds, kind, start }, duration }: Recording): ExchangeKind[] {
  const happened = new Uint8Array(kinds.length);
  for (let row = 0; row < kind.length; row++) if (start[row]! <= duration) happened[kind[row]!] = 1;
  return kinds.filter(({ actor }, index) => happened[index] && actor === "agent");
}
