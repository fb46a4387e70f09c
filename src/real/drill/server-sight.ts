// What the server's own metrics saw of a fault in a proxy, and what the config says that they would see of the real one.

import { definitionOf } from "../../../fakes/timeline.js";
import type { CaveatReason } from "../../check/judge/caveat.js";
import type { AlertExpectation, Expectation } from "../../setup/scenario/plan.js";
import type { Tally } from "../proxy/chaos.js";
import type { Preflight } from "./preflight.js";
import { candidatesFor, type StackRule, urgentIn } from "./stack-rules.js";

type Tallies = ReadonlyMap<string, Tally>;

/**
 * Whether some fault that would really happen inside the server was played outside it, `wholly` or in part. One at the
 * client or the edge is hidden from it in real life too. Without tallies, this is what the plan expects.
 */
export function isImitated({ drillPlan }: Preflight, tallies: Tallies | undefined, how: "wholly" | "in_part"): boolean {
  return drillPlan.faults.map(definitionOf).some(({ name, layer, spoils, signalsChange }) => {
    if (layer !== "http" && layer !== "handler") return false;
    // The server never learns that its catalog has changed.
    if (signalsChange || name === "deploy") return true;
    if (!tallies) return spoils === undefined;
    const { real = 0, madeUp = 0 } = tallies.get(name) ?? {};
    return real === 0 || (how === "in_part" && madeUp > 0);
  });
}

/** Why rules on the server's metrics prove nothing by their silence: for `told`, or without it for quiet. */
export function whyServerIsBlind(
  preflight: Preflight,
  told: AlertExpectation | undefined,
  tallies: Tallies | undefined,
): CaveatReason | undefined {
  if (!isImitated(preflight, tallies, "in_part")) return undefined;
  const { rules } = preflight;
  const blind = (told ? candidatesFor(told, rules) : urgentIn(rules)).filter(({ inside }) => inside.length > 0);
  const isSilentAnyway =
    blind.every(({ undeclared }) => undeclared.length === 0) && isSilentInModel(preflight, told, blind);
  if (blind.length === 0 || isSilentAnyway) return undefined;
  return {
    kind: "server_metrics",
    alerts: blind.map(({ name }) => name),
    metrics: blind.flatMap(({ inside }) => inside),
  };
}

/** The model is sure of it: no guess, untried failure or unknown series leaves it open. */
function isSilentInModel(
  { prediction, drillPlan }: Preflight,
  told: AlertExpectation | undefined,
  rules: StackRule[],
): boolean {
  const { onStack } = prediction;
  if (!onStack) return false;
  const { checks, alerts, record } = onStack;
  if (!told) {
    const isLoud = alerts.some(({ interval }) => rules.some(({ name }) => name === interval.name));
    return !isLoud && checks.every(({ quietFor, status }) => !quietFor || status !== "unknown");
  }
  const same = record.plan.expect[drillPlan.plan.expect.indexOf(told as Expectation)];
  const cause = checks.find(({ expectation }) => same && expectation === same)?.cause;
  return cause === "never" || cause === "unmeasured";
}

/** Whether the real fault, after a healthy past, fires this rule in the model by the deadline. */
export function firesInModel({ prediction: { onStack } }: Preflight, { name }: StackRule): boolean {
  if (!onStack) return false;
  const { start, plan } = onStack.record;
  const deadline = start + plan.onset + Math.max(...plan.expect.map((one) => (one.kind === "told" ? one.within : 0)));
  return onStack.alerts.some(
    ({ interval, alsoFired }) => interval.name === name && !alsoFired && interval.firedAt <= deadline,
  );
}
