// What calibration makes of one family, and of the declaration that it had.

import type { Family } from "../../model/metrics/family.js";
import type { Untried } from "../../model/metrics/untried.js";
import { labelKey } from "../../prometheus/promql/labels.js";
import { sampledLabelValues } from "../../prometheus/scrape/exposition.js";
import type { Measurements, PagedFamily, Trial } from "./experiment.js";
import { type Fit, fitFamily, type WrittenDeclaration } from "./fit.js";
import { isCounting } from "./ledger.js";
import { countedAs, countedIn, noiseOf, type Reading, readingsOf } from "./readings.js";
import { layerOf, type Mismatch, predictions, replay } from "./replay.js";
import type { Conditions } from "./rows.js";
import { untriedOf } from "./unsettled.js";

/** What the config says of a family, in a declaration or through a profile. */
export interface Claim {
  family: Family;
  isGuess: boolean;
  /** Of an HTTP family: whether the model has it count health checks. */
  background?: boolean | undefined;
  /** Why the scrape alone refuses it. */
  refusal?: string | undefined;
}

export type Contradiction =
  | { kind: "replay"; mismatch: Mismatch }
  | { kind: "scrape"; message: string }
  | { kind: "missing" | "layer" }
  | { kind: "background"; isCounted: boolean };

export interface FamilyResult {
  name: string;
  state: "measured" | "unmoved" | "unexplained";
  /** Of one that is unexplained. */
  why?: "drowned" | "odd" | "no_fit" | undefined;
  isGateways: boolean;
  readings: Reading[];
  /** The family that replays, and how to write it unless the config's stays. */
  family?: Family | undefined;
  written?: WrittenDeclaration | undefined;
  /** Of one that is unmoved: the keys to set in its declaration, which then is a guess. */
  changes?: WrittenDeclaration | undefined;
  untried: Untried[];
  doubt?: Fit["doubt"];
  /** What becomes of the config's declaration. One that is `kept` was neither proved nor disproved. */
  claim?: "confirmed" | "kept" | "replaced" | "removed" | undefined;
  contradiction?: Contradiction | undefined;
  /** It belongs on a page that was read, and isn't there. */
  isAwaited?: boolean;
}

/** Without these, a family's layer and scope are unknown. Any other drowned experiment only stays untried. */
const ESSENTIAL: Trial[] = ["call", "wrong_token", "malformed"];
const ESSENTIAL_AT_HANDLER: Trial[] = ["listing", "unknown_tool", "unfit_arguments"];

/** No request of ours can make a gateway answer by itself. The lab does, for these. */
const OWN_ANSWERS: [RegExp, boolean][] = [
  [/^traefik_entrypoint_/, true],
  [/^traefik_(service|router)_/, false],
];

export function familyResult(
  paged: PagedFamily,
  claim: Claim | undefined,
  isUnrelated: boolean,
  measurements: Measurements,
  conditions: Conditions,
): FamilyResult {
  const seen = readingsOf(paged, measurements);
  const all = pastTheParser(seen);
  const { readings, fit } = bestFit(paged, all, isUnrelated, measurements, conditions);
  const counted = countedIn(readings);
  const base = { name: paged.name, isGateways: paged.isGateways, readings: seen, untried: [] };
  const isDrowned = (trials: Trial[]): boolean =>
    readings.some(({ is, experiment }) => is === "drowned" && trials.includes(experiment.trial));
  const isOuter = fit?.layer === "http" || fit?.layer === "edge";
  // A body parser may have kept the malformed bodies from it, so only another refusal shows that it skips them all.
  const needsInvalid = countedAs(readings, "malformed") === "nothing" && !countedAs(readings, "wrong_token");
  if (
    isCounting(paged) &&
    (isDrowned(ESSENTIAL) ||
      (needsInvalid && isDrowned(["invalid"])) ||
      (!isOuter && isDrowned(ESSENTIAL_AT_HANDLER)) ||
      (!fit && readings.some(({ is }) => is === "drowned")))
  ) {
    const contradiction =
      claim?.refusal === undefined ? undefined : ({ kind: "scrape", message: claim.refusal } as const);
    return {
      ...base,
      state: "unexplained",
      why: "drowned",
      claim: claim && (contradiction ? "removed" : "kept"),
      contradiction,
    };
  }

  const background = countsBackground(paged, readings, measurements);
  const contradiction =
    claim && contradictionOf(claim, paged, without(claim.family.untried ?? [], all), background, fit, conditions);
  // A guess that replays may still say more than was seen, so it gives way to the fit.
  if (claim && !claim.isGuess && !contradiction) {
    const { family } = claim;
    if (layerOf(family) && predictions(family, counted, conditions).length > 0) {
      const untried = untriedOf({ family, isEitherLayer: fit?.isEitherLayer ?? false }, readings, conditions);
      const stillUntried = (family.untried ?? []).filter((one) => untried.includes(one));
      return { ...base, state: "measured", family, untried: stillUntried, claim: "confirmed" };
    }
  }
  if (fit) {
    const ownAnswers = fit.layer === "edge" ? ownAnswersOf(paged.name, claim) : undefined;
    const untried = untriedOf(fit, readings, conditions).filter(
      (one) => one !== "own_answers" || ownAnswers === undefined,
    );
    const { labels: ours, ...settings } = fit.written;
    // Others' requests may have a label that ours lack.
    const lacking = [...sampledLabelValues(paged).keys()].filter((name) => !Object.hasOwn(ours ?? {}, name));
    const labels = lacking.length > 0 ? { ...ours, ...Object.fromEntries(lacking.map((name) => [name, ""])) } : ours;
    // OpenTelemetry's HTTP conventions add this label to a 5xx alone.
    if (labels && "http_response_status_code" in labels && fit.layer !== "dependency")
      labels.error_type ||= "$error_type";
    const more = {
      own_answers: ownAnswers,
      background: fit.layer === "http" && isCounting(paged) && countsSuccesses(readings) ? background : undefined,
      zero: zeroOf(paged, readings, fit),
    };
    const known = Object.entries({ ...settings, ...more, labels }).filter(([, value]) => value !== undefined);
    const found = { family: fit.family, written: Object.fromEntries(known), untried, doubt: fit.doubt };
    return { ...base, state: "measured", ...found, claim: claim && "replaced", contradiction };
  }
  const isStill = isCounting(paged)
    ? readings.every(({ is }) => is === "nothing")
    : !hasMoved(paged.name, measurements);
  const why = isStill ? undefined : readings.some(({ is }) => is === "odd") ? "odd" : "no_fit";
  const changes = isStill && contradiction?.kind === "replay" ? blinded(claim!, readings, conditions) : undefined;
  const outcome = claim && (changes ? "replaced" : contradiction ? "removed" : "kept");
  return { ...base, state: isStill ? "unmoved" : "unexplained", why, claim: outcome, changes, contradiction };
}

/**
 * A body parser often refuses a malformed body before the middleware that counts, or before the route is known. No
 * scenario sends one, so it is left out where other refusals show better what the family does.
 */
function pastTheParser(readings: Reading[]): Reading[] {
  const rest = readings.filter(({ experiment }) => experiment.trial !== "malformed");
  const [malformed, invalid] = [countedAs(readings, "malformed"), countedAs(readings, "invalid")];
  if (malformed === undefined || countedIn(rest).length === 0) return readings;
  if (invalid !== undefined) return invalid === malformed ? readings : rest;
  const call = countedIn(rest).find(({ experiment }) => experiment.trial === "call");
  const hasStatus = Object.values(call?.labels ?? {}).some((value) => value === "200" || value === "2xx");
  const countsRefusals = countedIn(rest).some(({ experiment }) => experiment.trial === "wrong_token");
  return malformed === "nothing" && call && (hasStatus || countsRefusals) ? rest : readings;
}

/** The experiments that a family may be declared without, as it then has them in `untried`. */
const DISPENSABLE: Partial<Record<Trial, Untried>> = {
  cancellation: "hang_ups",
  hang_up: "hang_ups",
  // FastMCP lists its tools again for each, and its middleware counts that too.
  unknown_tool: "unknown_tool",
};

function without(untried: readonly Untried[], readings: Reading[]): Reading[] {
  return readings.filter(({ experiment }) => !untried.some((one) => one === DISPENSABLE[experiment.trial]));
}

/** Where no declaration reproduces every experiment, one may reproduce all but the dispensable. */
function bestFit(
  paged: PagedFamily,
  all: Reading[],
  isUnrelated: boolean,
  measurements: Measurements,
  conditions: Conditions,
): { readings: Reading[]; fit: Fit | undefined } {
  const fitTo = (readings: Reading[]): Fit | undefined => {
    const [first, second] = countedIn(readings);
    // Something else, such as a garbage collector, may hit one count by chance.
    const isChance = !second && (isUnrelated || !first?.isExact || noiseOf(paged.name, measurements).size > 0);
    if (isChance || !returnsToRest(paged, readings)) return undefined;
    return fitFamily(paged, readings, conditions, countsScrapes(paged, measurements));
  };
  const isOdd = countedAs(all, "unknown_tool") === "odd";
  const unknown: Untried[] = isOdd ? ["unknown_tool"] : [];
  for (const readings of [without(unknown, all), without([...unknown, "hang_ups"], all)]) {
    const fit = fitTo(readings);
    if (fit && (!isOdd || fit.layer === "handler")) return { readings, fit };
  }
  return { readings: all, fit: undefined };
}

/**
 * A family that nothing moved is blind to all that was tried. If its declaration is wrong only in seeing some of that,
 * it stays as a guess, so that a run which needs it to see that fails.
 */
function blinded({ family }: Claim, readings: Reading[], conditions: Conditions): WrittenDeclaration | undefined {
  if (family.source !== "handler") return undefined;
  const blind: Family = { ...family, blind: { ...family.blind, is_error: "stated" } };
  const narrow: Family = { ...blind, where: { ...family.where, refused: ["no"] } };
  if (!replay(blind, readings, conditions)) return { is_error: "success" };
  return replay(narrow, readings, conditions) ? undefined : { is_error: "success", unknown_tools: false };
}

/** A family that is on no page. One that the experiments would have moved is gone; any other may be unborn. */
export function absentResult(
  claim: Claim,
  { experiments }: Measurements,
  conditions: Conditions,
  hasGateway: boolean,
): FamilyResult {
  const { family } = claim;
  const readings = experiments.map((experiment): Reading => ({ experiment, is: "nothing" }));
  const isOnOurPages = family.exporter === "server" ? !family.target : family.exporter === "gateway" && hasGateway;
  const isGone = isOnOurPages && layerOf(family) !== undefined && replay(family, readings, conditions) !== undefined;
  const base = {
    name: family.name,
    state: "unmoved",
    isGateways: false,
    readings: [],
    untried: [],
  } satisfies FamilyResult;
  if (!isGone) return { ...base, claim: "kept", isAwaited: isOnOurPages };
  const changes = blinded(claim, readings, conditions);
  return { ...base, claim: changes ? "replaced" : "removed", changes, contradiction: { kind: "missing" } };
}

function contradictionOf(
  claim: Claim,
  paged: PagedFamily,
  readings: Reading[],
  isCounted: boolean | undefined,
  fit: Fit | undefined,
  conditions: Conditions,
): Contradiction | undefined {
  const { family, refusal } = claim;
  if (refusal !== undefined) return { kind: "scrape", message: refusal };
  if (!layerOf(family)) return fit && { kind: "layer" };
  if (paged.isGateways && family.exporter !== "gateway") return { kind: "layer" };
  // An untyped series is read as a counter, which says nothing of a gauge.
  if (family.measure === "inflight" && isCounting(paged)) return undefined;
  const mismatch = replay(family, readings, conditions);
  if (mismatch) return { kind: "replay", mismatch };
  const isDenied = claim.background !== undefined && isCounted === !claim.background && countsSuccesses(readings);
  return isDenied ? { kind: "background", isCounted: isCounted! } : undefined;
}

const countsSuccesses = (readings: Reading[]): boolean =>
  countedIn(readings).some(({ experiment }) => experiment.trial === "call");

/** Undefined if no health check was sent, and our scrapes don't show it. */
function countsBackground(paged: PagedFamily, readings: Reading[], measurements: Measurements): boolean | undefined {
  const health = readings.find(({ experiment }) => experiment.trial === "health")?.is;
  if (health === "counted" || countsScrapes(paged, measurements)) return true;
  return health === "nothing" && noiseOf(paged.name, measurements).size === 0 ? false : undefined;
}

function countsScrapes(paged: PagedFamily, measurements: Measurements): boolean {
  const noise = [...noiseOf(paged.name, measurements).values()];
  return isCounting(paged) && noise.some(({ perScrape, others }) => perScrape > 0 && others === 0);
}

function ownAnswersOf(name: string, claim: Claim | undefined): boolean | undefined {
  const known = OWN_ANSWERS.find(([pattern]) => pattern.test(name))?.[1];
  const side = claim?.family.blind?.own_answers;
  const isStated = claim && !claim.isGuess && claim.family.source === "edge" && side !== "default";
  return isStated ? side === undefined : known;
}

/** Undefined where the default is right. */
function zeroOf({ before, type }: PagedFamily, readings: Reading[], { written }: Fit): boolean | undefined {
  const rules = Object.values(written.labels ?? {});
  if (rules.every((rule) => typeof rule === "string" && !rule.startsWith("$")))
    return before.size === 0 ? false : undefined;
  const usual = countedIn(readings).find(({ experiment }) => experiment.trial === "call");
  const failures = countedIn(readings)
    .filter(({ experiment }) => ["is_error", "raised", "dependency_error"].includes(experiment.trial))
    .map(({ labels }) => labelKey(labels))
    .filter((key) => !usual || key !== labelKey(usual.labels));
  return type !== "gauge" && failures.length > 0 && failures.every((key) => before.get(key) === 0) ? true : undefined;
}

/** A gauge of open connections also rises with held requests, but stays up after them. */
function returnsToRest(paged: PagedFamily, readings: Reading[]): boolean {
  const stays = ({ experiment, labels }: ReturnType<typeof countedIn>[number]): boolean =>
    (experiment.rises.get(paged.name)?.get(labelKey(labels))?.count ?? 0) > 1;
  return isCounting(paged) || !countedIn(readings).some(stays);
}

function hasMoved(name: string, { experiments }: Measurements): boolean {
  return experiments.some(({ rises }) => rises.has(name));
}
