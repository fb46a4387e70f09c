// Was nobody disturbed who shouldn't be?
import type { Owner, Urgency } from "../../setup/scenario/plan.js";
import { type Alert, URGENCIES, when } from "./alerts.js";
import { type Decision, type Fired, failure, inDoubt, listed } from "./ruling.js";
import type { Policy, Trial } from "./trial.js";

export const OWNERS = ["service", "workflow"] as const;

/** No alert of these urgencies may fire, wherever it is routed, and nothing else may reach a pager. */
export function decideQuiet(urgencies: readonly Urgency[], alerts: Alert[], trial: Trial, policy: Policy): Decision {
  const loud = alerts.filter(({ urgency }) => urgency !== undefined && urgencies.includes(urgency));
  if (loud[0]) {
    const { episode, urgency, alsoFired } = loud[0];
    const always = alsoFired && trial.plan.disturbances.length > 0 ? ", as it does with no fault" : "";
    const message = `${episode.name} fired as a ${urgency} ${when(episode.firedAt, trial)}${always}`;
    return failure("noise", message, { episodes: loud.map((alert) => alert.episode) });
  }
  const inboxes = OWNERS.map((owner) => policy.ticket.receiver[owner]);
  const pagers = OWNERS.map((owner) => policy.page.receiver[owner]).filter((name) => !inboxes.includes(name));
  const stray = firstSent(alerts, (receiver) => pagers.includes(receiver));
  if (stray) {
    const { episode, receiver } = stray;
    return failure("stray", `${episode.name} is no page, but it reached ${receiver}`, {
      episodes: [episode],
      receiver,
    });
  }
  const doubt = trial.doubts?.find(({ urgency }) => urgencies.includes(urgency));
  if (doubt) return inDoubt(doubt);
  return { status: "pass", message: urgencies.includes("ticket") ? "nobody was told" : "nobody was paged" };
}

/** `owed` are the alerts that another expectation wants someone to get: if this owner gets one, the route is wrong. */
export function decideQuietFor(
  owner: Owner,
  urgencies: readonly Urgency[],
  alerts: Alert[],
  owed: Fired[],
  trial: Trial,
  policy: Policy,
): Decision {
  const other = owner === "service" ? "workflow" : "service";
  const theirs = URGENCIES.map((urgency) => policy[urgency].receiver[other]);
  const receivers = urgencies.map((urgency) => policy[urgency].receiver[owner]);
  const own = receivers.filter((name) => !theirs.includes(name));
  const told = firstSent(alerts, (receiver) => own.includes(receiver));
  if (told) {
    const { episode, receiver, at } = told;
    const message = `${episode.name} reached ${receiver} ${when(at, trial)}`;
    return failure(owed.includes(episode) ? "stray" : "noise", message, { episodes: [episode], receiver });
  }
  const known = [...theirs, ...URGENCIES.map((urgency) => policy[urgency].receiver[owner])];
  const astray = alerts.filter(
    ({ urgency, sent }) => urgency === "page" && !sent.some(({ receiver }) => known.includes(receiver)),
  );
  const stray = firstSent(astray, () => true);
  if (stray) {
    const { episode, receiver } = stray;
    const message = `${episode.name} paged ${receiver}, which is neither owner's receiver`;
    return failure("stray", message, { episodes: [episode], receiver });
  }
  const loud = alerts.filter(({ urgency }) => urgency !== undefined && urgencies.includes(urgency));
  if (!trial.routed && loud.length > 0) {
    return { status: "untested", message: "without an Alertmanager config, an alert has no owner" };
  }
  const shared = receivers.filter((name) => !own.includes(name));
  if (firstSent(loud, (receiver) => shared.includes(receiver))) {
    return { status: "untested", message: `both owners share ${listed(shared)}` };
  }
  const doubt = trial.doubts?.find(({ urgency }) => urgencies.includes(urgency));
  if (doubt) return inDoubt(doubt);
  return { status: "pass", message: `the ${owner} owner was not ${urgencies.includes("ticket") ? "told" : "paged"}` };
}

/** A heartbeat, which has no urgency and fires with or without the fault, disturbs nobody. */
function firstSent(
  alerts: Alert[],
  isWatched: (receiver: string) => boolean,
): { episode: Fired; receiver: string; at: number } | undefined {
  return alerts
    .filter(({ urgency, alsoFired }) => urgency !== undefined || !alsoFired)
    .flatMap(({ episode, sent }) =>
      sent
        .filter((one) => one.delivered && isWatched(one.receiver))
        .map(({ receiver, at }) => ({ episode, receiver, at })),
    )
    .sort((a, b) => a.at - b.at)[0];
}
