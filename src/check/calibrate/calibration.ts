// From the measurements and the config's claims to all that a calibration has learnt.

import { SECOND } from "../../base/duration.js";
import type { Measurements, PagedFamily, Trial } from "./experiment.js";
import { absentResult, type Claim, type FamilyResult, familyResult } from "./family-result.js";
import { isCounting } from "./ledger.js";
import { countedAs, countedIn, idleSeconds, noiseOf, readingsOf } from "./readings.js";
import type { Conditions } from "./rows.js";

export interface Claims {
  families: Map<string, Claim>;
  isUnrelated(name: string): boolean;
  dependencyErrors: Conditions["dependencyErrors"] | undefined;
}

export interface Calibration {
  families: FamilyResult[];
  /** How a tool ends when its dependency fails, if the counts show it. */
  dependencyErrors?: Conditions["dependencyErrors"] | undefined;
  /** The server's own timeout, in milliseconds, if it ran out. */
  dependencyTimeout?: number | undefined;
  /** The health checks a minute that others send to each replica, if they can be told from calls. */
  background?: number | undefined;
}

export function calibrationOf(measurements: Measurements, claims: Claims): Calibration {
  const { protocol, experiments, families } = measurements;
  const experiment = (trial: Trial) => experiments.find((one) => one.trial === trial);
  const hasProxy = experiments.some(({ dependencyRequests }) => dependencyRequests !== undefined);
  const hasGateway = [...families.values()].some(({ isGateways }) => isGateways);
  const wasTried = experiment("dependency_error") ?? experiment("dependency_timeout");
  const isSeenToRaise = !!wasTried && [...families.values()].some((one) => showsRaising(one, measurements));
  const resultsIf = (dependencyErrors: Conditions["dependencyErrors"]): FamilyResult[] => {
    const conditions = { protocol, dependencyErrors, isSeenToRaise, hasProxy };
    const paged = [...families.values()].filter(({ name }) => !isBirthTime(name, measurements));
    return [
      ...paged.map((one) =>
        familyResult(one, claims.families.get(one.name), claims.isUnrelated(one.name), measurements, conditions),
      ),
      ...[...claims.families]
        .filter(([name]) => !families.has(name))
        .map(([, claim]) => absentResult(claim, measurements, conditions, hasGateway)),
    ];
  };
  const [raised, returned] = [resultsIf("raised"), wasTried && resultsIf("returned")];
  const isReturned = returned && prefersReturned(raised, returned, claims.dependencyErrors);
  const results = isReturned ? returned : raised;
  const isRaised = returned && (isSeenToRaise || merit(raised) > merit(returned));
  const waited = experiment("dependency_timeout")?.leastMilliseconds;
  return {
    families: results,
    dependencyErrors: isReturned ? "returned" : isRaised ? "raised" : undefined,
    dependencyTimeout: waited && roundTimeout(waited),
    background: backgroundOf(results, measurements),
  };
}

/** Some client libraries add a gauge with the time at which each series began. */
function isBirthTime(name: string, { families }: Measurements): boolean {
  const stem = name.replace(/_created$/, "");
  return stem !== name && (families.has(stem) || families.has(`${stem}_total`));
}

/** A family that wraps the tools, and takes a returned isError for a success, noticed the dependency's failure. */
function showsRaising(paged: PagedFamily, measurements: Measurements): boolean {
  if (!isCounting(paged)) return false;
  const readings = readingsOf(paged, measurements);
  const [call, returned, failed] = (["call", "is_error", "dependency_error"] as const).map((trial) =>
    countedAs(readings, trial),
  );
  // One that counts only the dependency's requests would do the same, however the tool ends.
  const wrapsTools = countedIn(readings).some(
    ({ experiment }) => experiment.method === "tools/call" && experiment.dependencyStatus === undefined,
  );
  return (
    wrapsTools && ![undefined, "nothing"].includes(call) && returned === call && ![undefined, call].includes(failed)
  );
}

function merit(results: FamilyResult[]): number {
  return results.reduce(
    (sum, { state, claim }) => sum + (state === "measured" ? 2 : 0) + (claim === "confirmed" ? 1 : 0),
    0,
  );
}

/** On the wire the two are the same. Where both fit, a failure that no handler family noticed was not raised past one. */
function prefersReturned(
  raised: FamilyResult[],
  returned: FamilyResult[],
  stated: Claims["dependencyErrors"],
): boolean {
  if (merit(raised) !== merit(returned)) return merit(returned) > merit(raised);
  const handlers = raised.filter(({ family }) => family?.source === "handler" && family.measure !== "inflight");
  const notices = ({ readings }: FamilyResult): boolean =>
    countedAs(readings, "call") !== countedAs(readings, "dependency_error");
  return stated ? stated === "returned" : handlers.length > 0 && !handlers.some(notices);
}

/** A call outlasts the timeout by its way there and back, so this rounds down unless it is very near the next step. */
function roundTimeout(ms: number): number {
  const step = ms >= 5 * SECOND ? SECOND : ms >= SECOND ? 500 : 100;
  return Math.max(step, Math.floor(ms / step + 0.05) * step);
}

/** Only while a family that counts calls shows that nobody else is making any. */
function backgroundOf(results: FamilyResult[], measurements: Measurements): number | undefined {
  const ofCalls = (layer: string): number[] =>
    results
      .filter(({ family }) => family?.source === layer && family.measure !== "inflight")
      .filter(({ readings }) => countedIn(readings).some(({ experiment }) => experiment.trial === "call"))
      .map(({ name }) => [...noiseOf(name, measurements).values()].reduce((sum, { others }) => sum + others, 0));
  const [requests, calls] = [ofCalls("http"), ofCalls("handler")];
  if (requests.length === 0) return undefined;
  const most = Math.max(...requests);
  if (most > 0 && (calls.length === 0 || calls.some((count) => count > 0))) return undefined;
  return Math.round((60 * most) / idleSeconds(measurements) / measurements.replicas);
}
