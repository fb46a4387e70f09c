// A pass is earned: the alert must have a way to its receiver on which nothing is broken, and nothing is guessed.
import type { AlertExpectation } from "../../setup/scenario/plan.js";
import type { JudgedAlert } from "./alerts.js";
import type { Caveat, CaveatReason } from "./caveat.js";
import { caveatOnTheWay } from "./caveat.js";
import type { CheckOutcome } from "./check-result.js";
import { failure, LINKS, undecided } from "./check-result.js";
import type { Policy, RunRecord } from "./record.js";
import { checkTold } from "./told.js";

const CAUSES = { evidence: "unscraped", rule: "unloaded", route: "unsent", receiver: "undelivered" } as const;

export function checkEarned(
  told: AlertExpectation,
  alerts: JudgedAlert[],
  record: RunRecord,
  policy: Policy,
): CheckOutcome {
  const receiver = record.routed ? policy[told.urgency].receiver[told.owner] : undefined;
  const caveatOn = (about: "alert" | "broken", rule: number | undefined): Caveat | undefined =>
    caveatOnTheWay(record.caveats, about, rule, receiver);
  const sound = alerts.filter(({ interval }) => !caveatOn("broken", interval.rule));
  const confirmed = sound.filter(({ interval }) => !caveatOn("alert", interval.rule));
  const earned = checkTold(told, confirmed, record, policy);
  if (earned.status === "pass") return earned;

  const possible = checkTold(told, sound, record, policy);
  if (possible.status === "pass") return undecided(possible, [caveatOn("alert", possible.alerts![0]!.rule)!]);
  const unhindered = checkTold(told, alerts, record, policy);
  const broken = caveatOn("broken", unhindered.alerts?.[0]?.rule);
  // A gap that lies earlier in the chain is still the first thing to mend.
  const outcome = broken && brokenOutcome(broken);
  if (!outcome || LINKS.indexOf(unhindered.brokenLink ?? "receiver") < LINKS.indexOf(outcome.brokenLink!))
    return broken ? unhindered : possible;
  return { ...outcome, alerts: unhindered.alerts, receiver };
}

/** Quiet proves nothing of a stack that scrapes nothing, or loads no rule. */
export function checkStackListens({ caveats }: RunRecord): CheckOutcome | undefined {
  const outcomes = caveats.filter(({ about, rules }) => about === "broken" && !rules).map(brokenOutcome);
  return outcomes.find(({ brokenLink }) => brokenLink === "evidence" || brokenLink === "rule");
}

export function brokenOutcome({ reason }: Caveat): CheckOutcome {
  const { problem } = reason as Extract<CaveatReason, { kind: "stack" }>;
  return failure(CAUSES[problem.link], { kind: "stack", problem });
}
