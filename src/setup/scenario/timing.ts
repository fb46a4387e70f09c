import { formatDuration, MINUTE } from "../../base/duration.js";
import { LIMITS } from "../../base/limits.js";
import { InputError } from "../../base/problem.js";
import type { Config } from "../config/config.js";
import type { Scenario } from "./library.js";
import type { AlertExpectation, Disturbance, Expectation, Plan } from "./plan.js";

/** After the last disturbance, long enough to see whether health returns. */
const SHORTEST_TAIL = 5 * MINUTE;

function toldIn(expect: Expectation[]): (Expectation & AlertExpectation)[] {
  return expect.filter((expectation) => expectation.kind === "told");
}

/** Twice the deadline: long enough to tell an alert that is late from one that never comes. */
export function defaultHold(expect: Expectation[], { page }: Pick<Config, "page">): number {
  const deadlines = toldIn(expect).map(({ within }) => within);
  return 2 * (deadlines.length > 0 ? Math.max(...deadlines) : page.within);
}

/** When a scenario's clocks start, and how long it must run for every expectation to be decided. */
export function resolveTiming(
  scenario: Scenario,
  disturbances: Disturbance[],
  expect: Expectation[],
  config: Pick<Config, "page" | "intervals">,
): Pick<Plan, "onset" | "lifted" | "duration"> {
  const faults = disturbances.filter(({ kind }) => kind === "fault");
  const causes = faults.length > 0 ? faults : disturbances;
  const onset = causes.length > 0 ? Math.min(...causes.map(({ at }) => at)) : 0;
  const endOf = (some: Disturbance[]): number => Math.max(0, ...some.map(({ at, until }) => until ?? at));
  const lifted = faults.length > 0 || endOf(causes) > onset ? endOf(causes) : undefined;

  const told = toldIn(expect);
  const unresolvable = told.find(({ resolvesWithin }) => resolvesWithin !== undefined && lifted === undefined);
  if (unresolvable) {
    throw new InputError({
      ...unresolvable.place,
      message: "resolves_within has nothing to count from",
      next: "Add a fault, or a later change that undoes the first.",
    });
  }
  const resolved = Math.max(
    0,
    ...told.flatMap(({ resolvesWithin }) => (resolvesWithin ? lifted! + resolvesWithin : [])),
  );
  const needed = Math.max(
    resolved,
    ...disturbances.map(({ at }) => at + 1),
    ...told.map(({ within }) => onset + within),
    // Long enough for a beat to be missed.
    ...expect.map((one) => (one.kind === "heartbeat" && one.wanted ? onset + 2 * one.wanted.every : 0)),
  );
  const tail = expect.some(({ kind }) => kind === "quiet") ? config.page.within : SHORTEST_TAIL;
  const slack = config.intervals.scrape + config.intervals.evaluation;
  const { duration: written, expect: entries } = scenario.value;
  const isOwnLimit = entries.some((entry) => typeof entry === "object" && entry.resolves_within !== undefined);
  // A scenario can't know how long the config gives an alert to resolve, so its own duration makes room.
  const room = isOwnLimit || resolved <= (written ?? 0) ? 0 : resolved + slack;
  const duration =
    written === undefined
      ? Math.max(needed + slack, onset + defaultHold(expect, config), endOf(disturbances) + tail)
      : Math.max(written, room);

  const refuse = (message: string, next: string): never => {
    throw new InputError({ ...scenario.placeOf(["duration"]), message, next });
  };
  if (duration < needed) {
    refuse(
      `the run ends at ${formatDuration(duration)}, before its last fault, change or deadline`,
      `Make it at least ${formatDuration(Math.ceil(needed / MINUTE) * MINUTE)}, or leave "duration" out.`,
    );
  }
  if (duration > LIMITS.scenarioMs) {
    refuse(
      `this run would last ${formatDuration(duration)}, and the limit is ${formatDuration(LIMITS.scenarioMs)}`,
      "Shorten its faults or deadlines.",
    );
  }
  return { onset, duration, ...(lifted !== undefined && { lifted }) };
}
