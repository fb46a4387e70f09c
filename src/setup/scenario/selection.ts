// What a run that names no scenario plays.
import { hasProbe } from "../../model/metrics/metrics.js";
import type { Config } from "../config/config.js";
import { loadScenarios, type Scenario, scenarioFamily } from "./library.js";
import { mustExist } from "./names.js";
import { NEEDS, spokenProtocols, unmetNeed } from "./needs.js";

export interface Selection {
  scenarios: Scenario[];
  /** How many were left out for each entry of `skip`, for each need that the server doesn't meet, and unasked. */
  skipped: Map<"skip" | "need" | "unasked", Map<string, number>>;
}

/** The library's tags for those that test the reference monitoring itself, or a server that no Prometheus scrapes. */
const REFERENCE_TAGS = ["stdio", "secrets", "overlaps", "thresholds", "monitor"];

function defaultSkip({ scenarios, usesReferenceMetrics, features, metrics }: Config): string[] {
  if (scenarios || usesReferenceMetrics) return [];
  const isWanted = (tag: string) => (tag === "stdio" && features.stdio) || (tag === "monitor" && hasProbe(metrics));
  return REFERENCE_TAGS.filter((tag) => !isWanted(tag));
}

/** What an `opt-in` scenario expects is a choice that a sound set-up may make otherwise. */
function isUnasked({ name, value }: Scenario, config: Config): boolean {
  if (!value.tags.includes("opt-in") || config.scenarios?.includes(name)) return false;
  return value.expect.includes("heartbeat") ? !config.heartbeat : !isPinned(name, config);
}

function isPinned(name: string, { alerts, expect }: Config): boolean {
  return name in alerts || name in expect;
}

/** Scenarios that are named are always played. */
export function resolveSelection(named: string[], config: Config): Selection {
  const skipped: Selection["skipped"] = new Map();
  if (named.length > 0) return { scenarios: loadScenarios(named), skipped };
  const all = loadScenarios(config.scenarios ?? []);
  const namesOf = (scenario: Scenario): string[] => [scenario.name, scenarioFamily(scenario), ...scenario.value.tags];
  const known = new Set([...REFERENCE_TAGS, ...NEEDS, ...all.flatMap(namesOf)]);
  const skip = config.skip?.map((name, i) => mustExist("scenario or group", name, known, config.placeOf(["skip", i])));
  const unwanted = defaultSkip(config);
  const spoken = spokenProtocols(config);

  const skippedAs = (scenario: Scenario): string | undefined => {
    if (skip) return namesOf(scenario).find((name) => skip.includes(name));
    return isPinned(scenario.name, config) ? undefined : scenario.value.tags.find((tag) => unwanted.includes(tag));
  };
  const scenarios = all.filter((scenario) => {
    const need = unmetNeed(scenario, config, spoken);
    const skippedName = skippedAs(scenario);
    const name = need ?? skippedName ?? (isUnasked(scenario, config) ? scenario.name : undefined);
    if (name === undefined) return true;
    const why = need ? "need" : skippedName ? "skip" : "unasked";
    const counts = skipped.get(why) ?? new Map<string, number>();
    skipped.set(why, counts.set(name, (counts.get(name) ?? 0) + 1));
    return false;
  });
  return { scenarios, skipped };
}
