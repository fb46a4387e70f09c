// What a run that names no scenario plays.
import { hasProbe } from "../../model/metrics/metrics.js";
import type { Config } from "../config/config.js";
import { loadScenarios, type Scenario, scenarioFamily } from "./library.js";
import { mustExist } from "./names.js";
import { NEEDS, spokenProtocols, unmetNeed } from "./needs.js";

export interface Selection {
  scenarios: Scenario[];
  /** How many were left out for each entry of `skip`, and for each need that the server doesn't meet. */
  skipped: Map<"skip" | "need", Map<string, number>>;
}

/** The library's tags for those that test the reference monitoring itself, or a server that no Prometheus scrapes. */
const REFERENCE_TAGS = ["stdio", "secrets", "overlaps", "thresholds", "monitor"];

function defaultSkip({ scenarios, usesReferenceMetrics, features, metrics }: Config): string[] {
  if (scenarios || usesReferenceMetrics) return [];
  const isWanted = (tag: string) => (tag === "stdio" && features.stdio) || (tag === "monitor" && hasProbe(metrics));
  return REFERENCE_TAGS.filter((tag) => !isWanted(tag));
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
    const isPinned = scenario.name in config.alerts || scenario.name in config.expect;
    return isPinned ? undefined : scenario.value.tags.find((tag) => unwanted.includes(tag));
  };
  const scenarios = all.filter((scenario) => {
    const need = unmetNeed(scenario, config, spoken);
    const name = need ?? skippedAs(scenario);
    if (name === undefined) return true;
    const why = need === undefined ? "skip" : "need";
    const counts = skipped.get(why) ?? new Map<string, number>();
    skipped.set(why, counts.set(name, (counts.get(name) ?? 0) + 1));
    return false;
  });
  return { scenarios, skipped };
}
