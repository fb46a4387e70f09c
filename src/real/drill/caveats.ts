// What a drill will not be able to tell. The plan says it beforehand, and the result keeps to it.

import { isDeepStrictEqual } from "node:util";
import { definitionOf } from "../../../fakes/timeline.js";
import type { Caveat, CaveatReason } from "../../check/judge/caveat.js";
import type { Seen } from "../../check/judge/record.js";
import type { Statuses } from "../../mcp/probe/check.js";
import type { AlertExpectation, Expectation } from "../../setup/scenario/plan.js";
import { scenarioFile } from "../../setup/scenario/schema.js";
import type { DrillEvidence } from "./evidence.js";
import { alertName } from "./guard.js";
import { unlabelledSince } from "./match.js";
import { whyCopyIsNoProof } from "./other-integrations.js";
import type { Preflight } from "./preflight.js";
import { firesInModel, isImitated, whyServerIsBlind } from "./server-sight.js";
import { alertsIn, candidatesFor, type StackRule, urgentIn } from "./stack-rules.js";

export function drillCaveats(preflight: Preflight, evidence: DrillEvidence, { statuses }: Seen): Caveat[] {
  const { options, routing, rules, drillPlan } = preflight;
  const { aborted, unwitnessed, watch, start, tallies, earlierLifted } = evidence;
  const caveats: Caveat[] = [];
  const add = (about: Caveat["about"], reason: CaveatReason | undefined | false, more: Partial<Caveat> = {}): void => {
    if (reason) caveats.push({ about, reason, ...more });
  };
  // A rule that wasn't evaluated since the fault began, and until the end, has not had its chance to fire.
  const stalled = alertsIn(rules).filter((rule) => !watch.isEvaluated(rule, start + drillPlan.plan.onset));
  const unevaluated =
    stalled.length > 0 && ({ kind: "not_evaluated", alerts: stalled.map(({ name }) => name) } satisfies CaveatReason);
  // Someone may have been told, and the drill can't tell whether it was by its doing.
  const unmatched = unlabelledSince(preflight, watch.alerts, start).find(({ firedAt }) => firedAt !== undefined);

  add("ending", aborted !== undefined && { kind: "aborted", reason: aborted });
  const indexes = (test: (rule: StackRule) => boolean): number[] => rules.flatMap((rule, i) => (test(rule) ? i : []));
  const doubt = (reason: CaveatReason | false, test: (rule: StackRule) => boolean): void =>
    add("alert", reason, { rules: indexes(test) });
  // The server counts the drill's own requests like anyone's. A monitor or a gateway never sees them.
  const ownOnly = unwitnessed.length > 0 && ({ kind: "own_traffic_only", faults: unwitnessed } as const);
  const ownOnlyFor = (some: StackRule[]) => some.some(({ readsOutside }) => readsOutside) && ownOnly;
  if (urgentIn(rules).every(({ inside }) => inside.length === 0)) add("cause", ownOnly);
  else doubt(ownOnly, ({ inside }) => inside.length === 0);
  for (const [fault, { oddStatus: status }] of tallies)
    add("cause", status !== undefined && { kind: "odd_refusal", fault, status });
  // The drill calls few tools, so a fault on one of them is a larger share of its calls than of the agents'.
  doubt(
    ownOnly && drillPlan.faults.some(({ scope }) => scope.tool !== undefined) && { kind: "own_mix" },
    (rule) => !firesInModel(preflight, rule),
  );
  // What the proxy answers itself is missing from the server's counts, which the real fault might have left as they were.
  doubt(
    isImitated(preflight, tallies, "wholly") && { kind: "imitation_alert" },
    (rule) => rule.inside.length > 0 && !rule.readsOutside && !firesInModel(preflight, rule),
  );
  doubt(
    forgesTokens(preflight) && { kind: "spoilt_token" },
    (rule) => FORGED.test(rule.query) && !EXPIRED.test(rule.query),
  );
  doubt(
    earlierLifted !== undefined && { kind: "earlier_fault" },
    (rule) => rule.window > start + drillPlan.plan.onset - earlierLifted! && !firesInModel(preflight, rule),
  );
  add("quiet", unmatched && { kind: "alert_unmatched", alert: alertName(unmatched) });
  add("owner", !routing && options.upTo !== "rule" && { kind: "owner_unseen" });
  add("quiet", unevaluated || ownOnlyFor(urgentIn(rules)) || whySilenceIsNoProof(preflight, undefined, tallies));
  add("assumed_delivery", options.upTo === "route" && { kind: "due_is_enough" });
  for (const [expectation, one] of drillPlan.plan.expect.entries()) {
    if (one.kind === "told") {
      add(
        "silence",
        ownOnlyFor(candidatesFor(one, rules)) || (whySilenceIsNoProof(preflight, one, tallies) ?? unevaluated),
        { expectation },
      );
      add("delivery", whyDeliveryIsUnseen(preflight, one), { expectation });
      const receiver = options.config[one.urgency].receiver[one.owner];
      add("alert", whyCopyIsNoProof(preflight, evidence, receiver), { receivers: [receiver] });
    } else if (one.kind === "status") {
      for (const status of Object.keys(one.status) as (keyof Statuses)[]) {
        const unchecked = statuses[status] === null && ({ kind: "no_check" } as const);
        add("observation", whyUnobservable(preflight, one, [status]) ?? unchecked, { expectation, status });
      }
    } else if (one.kind !== "quiet")
      add("observation", whyUnobservable(preflight, one) ?? { kind: "own_requests_only" }, { expectation });
  }
  return caveats;
}

/** Why it would prove nothing if no alert came: for `told`, or without it for a scenario that expects none. */
export function whySilenceIsNoProof(
  preflight: Preflight,
  told?: AlertExpectation,
  tallies?: DrillEvidence["tallies"],
): CaveatReason | undefined {
  const { options, drillPlan, rules } = preflight;
  const { plan, isCutShort } = drillPlan;
  const { agents, traffic, monitor } = options.scenario.value;
  if (!isDeepStrictEqual(agents, scenarioFile.shape.agents.parse(undefined))) return { kind: "simulated_agents" };
  if (monitor && urgentIn(rules).some(({ readsOutside }) => readsOutside)) return { kind: "simulated_monitor" };
  if (traffic === 0) return { kind: "real_traffic" };
  if (!told && urgentIn(rules).length === 0) return { kind: "no_urgent_rule" };
  if (plan.disturbances.length === 0) return undefined;
  const { share = 1, clients, tools } = options.radius;
  const sparesAgents = drillPlan.faults.some((fault) => definitionOf(fault).exposes);
  if (share < 1 || clients || tools || sparesAgents) return { kind: "partial_fault" };
  if (isCutShort && (!told || plan.lifted! < plan.onset + told.within))
    return { kind: "time_limit", limit: options.timeLimit };
  if (told && forgesTokens(preflight) && candidatesFor(told, rules).some(waitsForExpiry))
    return { kind: "spoilt_token" };
  return whyServerIsBlind(preflight, told, tallies);
}

// A server refuses a spoilt token for its signature, not its age. Only a rule's words show that it tells the two apart.
const FORGED = /signature|malformed/i;
const EXPIRED = /expir/i;
const waitsForExpiry = ({ inside, query }: StackRule): boolean => inside.length > 0 && EXPIRED.test(query);
const forgesTokens = ({ drillPlan }: Preflight): boolean =>
  drillPlan.faults.some((fault) => definitionOf(fault).name === "token-expired");

/** Why it can't be seen whether the owner gets the message, where the drill must see that. */
export function whyDeliveryIsUnseen(
  { options, routing }: Preflight,
  { urgency, owner }: AlertExpectation,
): CaveatReason | undefined {
  if (options.upTo === "rule") return undefined;
  if (!routing) return { kind: "no_alertmanager" };
  if (options.upTo === "route") return undefined;
  if (!options.webhook) return { kind: "no_webhook" };
  const { name, integrations } = routing.receivers.get(options.config[urgency].receiver[owner])!;
  if (integrations.length === 0 || integrations.some(({ kind }) => kind.startsWith("webhook"))) return undefined;
  return { kind: "no_webhook_receiver", receiver: name };
}

/** Why the drill has no way to observe this, or the part of it that `statuses` names. */
export function whyUnobservable(
  { options, roles, drillPlan }: Preflight,
  expectation: Expectation,
  statuses = expectation.kind === "status" ? Object.keys(expectation.status) : [],
): CaveatReason | undefined {
  if (expectation.kind === "verdict") return { kind: "registry_unseen" };
  if (expectation.kind === "panel") return { kind: "dashboard_unseen" };
  if (expectation.kind === "heartbeat") return { kind: "heartbeat_unseen" };
  if (expectation.kind === "outcome" && expectation.outcome === "dependency_timeout")
    return { kind: "dependency_timeout_unseen" };
  if (expectation.kind !== "status") return undefined;
  const { live, ready } = options.target.health ?? {};
  const lacking = [
    ...(statuses.includes("live") && !live ? ["--live-url"] : []),
    ...(statuses.includes("ready") && !ready ? ["--ready-url"] : []),
    ...(statuses.includes("synthetic_ok") && !roles.call ? ["--call"] : []),
  ];
  if (lacking.length > 0) return { kind: "probe_lacks", options: lacking };
  if (options.scenario.value.monitor) return { kind: "simulated_monitor" };
  const { synthetic_ok, contract_ok } = expectation.status;
  const mustNotice = statuses.some((name) => ({ synthetic_ok, contract_ok })[name] === false);
  if (mustNotice) return { kind: "probe_too_weak" };
  const { faults, changes } = options.scenario.value;
  // A dependency's fault meets every caller, and a drill approves no deployment.
  const mustSpare =
    drillPlan.faults.some(
      (fault, i) =>
        definitionOf(fault).layer === "dependency" && (faults[i]!.callers ?? faults[i]!.tool ?? faults[i]!.dependency),
    ) || changes.some(({ deploy }) => deploy?.approved);
  if (mustSpare && statuses.some((name) => name === "synthetic_ok" || name === "contract_ok"))
    return { kind: "probe_not_spared" };
  const isSpared = options.radius.tools || drillPlan.faults.some(({ scope }) => scope.times !== undefined);
  return isSpared ? { kind: "probe_spared" } : undefined;
}
