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

/**
 * `unusual` are the recording's exchanges that a healthy run lacks. That a default hid one is no proof that a rule would
 * have fired without it.
 */
export function hidingDefaults(
  recording: Recording,
  unusual: ExchangeKind[],
  families: readonly Family[],
): HidingDefault[] {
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
