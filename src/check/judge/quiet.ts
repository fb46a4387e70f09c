// Was nobody disturbed who shouldn't be?

import type { Owner, Urgency } from "../../setup/scenario/plan.js";
import type { JudgedAlert } from "./alerts.js";
import { URGENCIES } from "./alerts.js";
import type { CheckOutcome, FiredAlert } from "./check-result.js";
import { failure } from "./check-result.js";
import type { Policy, RunRecord } from "./record.js";

export const OWNERS = ["service", "workflow"] as const;

/** No alert of these urgencies may fire, wherever it is routed, and nothing else may reach a pager. */
export function checkQuiet(urgencies: readonly Urgency[], alerts: JudgedAlert[], policy: Policy): CheckOutcome {
  const loud = alerts.filter(({ urgency }) => urgency !== undefined && urgencies.includes(urgency));
  if (loud[0]) {
    const reason = { kind: "fired", urgency: loud[0].urgency!, inHealthyRun: loud[0].alsoFired !== undefined } as const;
    return failure("noise", reason, { alerts: loud.map(({ interval }) => interval) });
  }
  const inboxes = OWNERS.map((owner) => policy.ticket.receiver[owner]);
  const pagers = OWNERS.map((owner) => policy.page.receiver[owner]).filter((name) => !inboxes.includes(name));
  const stray = firstSent(alerts, (receiver) => pagers.includes(receiver));
  if (stray) return failure("stray", { kind: "reached_pager" }, { alerts: [stray.interval], receiver: stray.receiver });
  return { status: "pass", reason: { kind: "quiet", ticketsToo: urgencies.includes("ticket") } };
}

/** `owed` are the alerts that another expectation wants someone to get: if this owner gets one, the route is wrong. */
export function checkQuietFor(
  owner: Owner,
  urgencies: readonly Urgency[],
  alerts: JudgedAlert[],
  owed: FiredAlert[],
  { routed }: RunRecord,
  policy: Policy,
): CheckOutcome {
  const other = owner === "service" ? "workflow" : "service";
  const theirs = URGENCIES.map((urgency) => policy[urgency].receiver[other]);
  const receivers = urgencies.map((urgency) => policy[urgency].receiver[owner]);
  const own = receivers.filter((name) => !theirs.includes(name));
  const told = firstSent(alerts, (receiver) => own.includes(receiver));
  if (told) {
    const { interval, receiver, at } = told;
    return failure(
      owed.includes(interval) ? "stray" : "noise",
      { kind: "reached", at },
      { alerts: [interval], receiver },
    );
  }
  const known = [...theirs, ...URGENCIES.map((urgency) => policy[urgency].receiver[owner])];
  const astray = alerts.filter(
    ({ urgency, sent }) => urgency === "page" && !sent.some(({ receiver }) => known.includes(receiver)),
  );
  const stray = firstSent(astray, () => true);
  if (stray)
    return failure("stray", { kind: "paged_stranger" }, { alerts: [stray.interval], receiver: stray.receiver });
  const loud = alerts.filter(({ urgency }) => urgency !== undefined && urgencies.includes(urgency));
  if (!routed && loud.length > 0) return { status: "untested", reason: { kind: "no_routes" } };
  const shared = receivers.filter((name) => !own.includes(name));
  if (firstSent(loud, (receiver) => shared.includes(receiver)))
    return { status: "untested", reason: { kind: "shared_receiver", receivers: shared } };
  return { status: "pass", reason: { kind: "quiet", owner, ticketsToo: urgencies.includes("ticket") } };
}

/** A heartbeat, which has no urgency and fires with or without the fault, disturbs nobody. */
function firstSent(
  alerts: JudgedAlert[],
  isWatched: (receiver: string) => boolean,
): { interval: FiredAlert; receiver: string; at: number } | undefined {
  return alerts
    .filter(({ urgency, alsoFired }) => urgency !== undefined || !alsoFired)
    .flatMap(({ interval, sent }) =>
      sent
        .filter((one) => one.delivered && isWatched(one.receiver))
        .map(({ receiver, at }) => ({ interval, receiver, at })),
    )
    .sort((a, b) => a.at - b.at)[0];
}
