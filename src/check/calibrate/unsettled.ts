// The failures that no experiment caused, and that a family may count in some way of its own.

import { isModern } from "../../mcp/protocol/versions.js";
import type { Family } from "../../model/metrics/family.js";
import { copiesStatus, selectsByStatus, sortingLabels, valueAtStatus } from "../../model/metrics/statuses.js";
import type { Untried } from "../../model/metrics/untried.js";
import type { Trial } from "./experiment.js";
import type { Fit } from "./fit.js";
import { countedAs, countedIn, type Reading, readingFor } from "./readings.js";
import type { Conditions } from "./rows.js";

/** Words for a failure that don't say whose it is, as `client_error` and `4xx` do. */
const ANY_FAILURE = /^(err(or)?s?|fail(ed|ures?)?|ko|nok|true|false|yes|no|0|1)$/i;

/** Whether the statuses that were tried show how an HTTP family counts a 5xx. */
function standsFor5xx(family: Family, readings: Reading[]): boolean {
  const sorting = sortingLabels(family);
  if (!sorting.every((name) => ANY_FAILURE.test(valueAtStatus(family.labels[name]!, 400)))) return false;
  if (!selectsByStatus(family)) return sorting.length > 0 || Object.values(family.labels).some(copiesStatus);
  // A count that a body parser and the protocol's code both reach goes by the status, and not by where it was refused.
  const [malformed, invalid] = [countedAs(readings, "malformed"), countedAs(readings, "invalid")];
  const isOfAny = /err|fail/i.test(family.name) && !/4xx|client/i.test(family.name);
  return invalid !== undefined && invalid === malformed && isOfAny;
}

export function untriedOf(
  fit: Pick<Fit, "family" | "isEitherLayer">,
  readings: Reading[],
  conditions: Conditions,
): Untried[] {
  const { source, where } = fit.family;
  const reading = (trial: Trial): Reading | undefined => readingFor(readings, trial);
  const shown = (trial: Trial): string | undefined => countedAs(readings, trial);
  const counted = countedIn(readings).map(({ experiment }) => experiment);
  const unless = (isTried: unknown, what: Untried): Untried[] => (isTried ? [] : [what]);
  // A gauge of what is running, or a count of listings, makes no claim about how calls end.
  if (fit.family.measure === "inflight" || where.method?.includes("tools/call") === false) return [];
  const hangUps = unless(reading("hang_up") && (isModern(conditions.protocol) || reading("cancellation")), "hang_ups");

  if (source === "http" || source === "edge") {
    return [
      ...unless(reading("wrong_token") || !where.outcome?.includes("protocol_error"), "4xx"),
      ...unless(standsFor5xx(fit.family, readings) || counted.some(({ status }) => status >= 500), "5xx"),
      ...hangUps,
      ...unless(source === "http", "own_answers"),
    ];
  }
  const reached = (trial: Trial): boolean =>
    reading(trial) !== undefined && (source === "handler" || reading(trial)!.experiment.dependencyStatus !== undefined);
  const timeouts = unless(reached("dependency_timeout"), "dependency_timeout");
  if (source === "dependency") {
    // Until it skips a call that asks no dependency, it may be a handler's family that sees the tools' own errors.
    const isProved = !fit.isEitherLayer && shown("other_call") === "nothing" && shown("call") !== "nothing";
    const toolErrors = (["is_error", "raised"] as const).filter((trial) => !isProved && !reading(trial));
    // In a run, an abandoned call's request ends as any other, unless a cancellation stops the tool.
    const wasStopped = shown("cancellation") === "nothing" && isProved;
    const goesOn = (trial: Trial): boolean => !reading(trial) || shown(trial) === shown("call");
    const abandoned = unless(
      hangUps.length === 0 && goesOn("hang_up") && (wasStopped || goesOn("cancellation")),
      "hang_ups",
    );
    return [...toolErrors, ...unless(reached("dependency_error"), "dependency_error"), ...timeouts, ...abandoned];
  }
  // A dependency's error that was raised stands for any, unless the experiment that could deny that was drowned.
  const wasDrowned = readings.some(({ experiment }) => experiment.trial === "raised");
  const wasRaised =
    !wasDrowned &&
    conditions.dependencyErrors === "raised" &&
    conditions.isSeenToRaise &&
    reading("dependency_error") &&
    !fit.isEitherLayer;
  return [
    ...unless(reading("is_error"), "is_error"),
    ...unless(reading("raised") ?? wasRaised, "raised"),
    ...unless(reading("unknown_tool"), "unknown_tool"),
    ...unless(reading("dependency_error"), "dependency_error"),
    ...timeouts,
    ...hangUps,
  ];
}
