// What a run that names no scenario plays.
import { hasProbe } from "../../model/metrics/metrics.js";
import type { Config } from "../config/config.js";
import { isControl, isShipped, loadScenarios, type Scenario, scenarioFamily } from "./library.js";
import { mustExist } from "./names.js";
import { share } from "./schema.js";

export interface Selection {
  scenarios: Scenario[];
  /** For each entry of `skip`, how many it left out. */
  skipped: Map<string, number>;
}

/** Below this share of the calls, teams differ on whether anyone should be told. */
const SMALL_SHARE = 0.15;

/** The groups that cut across the families. */
const GROUPS: Record<string, (scenario: Scenario) => boolean> = {
  stdio: ({ value }) => value.transport === "stdio",
  secrets: ({ value }) => value.secrets !== undefined,
  monitor: ({ value: { faults, changes } }) =>
    faults.length + changes.length > 0 &&
    faults.every(({ callers }) => callers === "probe") &&
    changes.every(({ stop, start }) => (stop ?? start) === "monitor"),
  thresholds: probesThreshold,
};

/** Whether it is right to tell someone depends on where the reference rules draw a line. */
function probesThreshold(scenario: Scenario): boolean {
  const { faults, expect } = scenario.value;
  if (!isShipped(scenario.file)) return false;
  if (expect.some((entry) => entry !== "quiet" && entry.within !== undefined)) return true;
  return faults.some(
    (fault) =>
      (share.safeParse(fault.share).data ?? 1) < SMALL_SHARE ||
      (isControl(scenario) && fault.callers !== "probe" && ["share", "times", "for", "by"].some((key) => key in fault)),
  );
}

/** Those that test the reference monitoring itself, or a server that no Prometheus scrapes. */
function notForOwnMetrics({ metrics }: Config): string[] {
  return ["stdio", "secrets", "overlaps", "thresholds", ...(hasProbe(metrics) ? [] : ["monitor"])];
}

/** Scenarios that are named are always played. */
export function resolveSelection(named: string[], config: Config): Selection {
  const skipped = new Map<string, number>();
  if (named.length > 0) return { scenarios: loadScenarios(named), skipped };
  const all = loadScenarios(config.scenarios ?? []);
  const groupsOf = (scenario: Scenario): string[] => [
    scenario.name,
    scenarioFamily(scenario),
    ...Object.keys(GROUPS).filter((group) => GROUPS[group]!(scenario)),
  ];
  const known = [...Object.keys(GROUPS), ...all.map(scenarioFamily), ...all.map(({ name }) => name)];
  const skip =
    config.skip?.map((name, i) => mustExist("scenario or group", name, known, config.placeOf(["skip", i]))) ??
    (config.scenarios || config.usesReferenceMetrics ? [] : notForOwnMetrics(config));
  const scenarios = all.filter((scenario) => {
    const isPinned = scenario.name in config.alerts || scenario.name in config.expect;
    if (isPinned && !config.skip) return true;
    const group = groupsOf(scenario).find((name) => skip.includes(name));
    if (group) skipped.set(group, (skipped.get(group) ?? 0) + 1);
    return !group;
  });
  return { scenarios, skipped };
}
