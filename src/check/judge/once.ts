// Did one fault disturb each owner only once?
import { type Alert, when } from "./alerts.js";
import { OWNERS } from "./quiet.js";
import { type Decision, type Fired, failure } from "./ruling.js";
import type { Policy, Trial } from "./trial.js";

interface Delivery {
  episode: Fired;
  at: number;
}

/** One page for each owner, and no ticket to the same owner while it fires. */
export function decideOnce(alerts: Alert[], trial: Trial, policy: Policy): Decision {
  const firstTo = (receiver: string): Delivery[] =>
    alerts
      .filter(({ urgency }) => urgency !== undefined)
      .flatMap(({ episode, sent }) => {
        const first = sent.find((one) => one.delivered && one.receiver === receiver);
        return first ? { episode, at: first.at } : [];
      })
      .sort((a, b) => a.at - b.at)
      // One rule that fires for several tools at once is one message.
      .filter(
        (one, i, all) => !all.slice(0, i).some(({ at, episode }) => at === one.at && episode.rule === one.episode.rule),
      );
  const repeated = ({ episode, at }: Delivery, page: Delivery, receiver: string): Decision => {
    const message = `${episode.name} reached ${receiver} ${when(at, trial)}, though ${page.episode.name} had paged`;
    return failure("repeated", message, { episodes: [episode, page.episode], receiver });
  };
  const receivers = OWNERS.flatMap((owner) => [policy.page.receiver[owner], policy.ticket.receiver[owner]]);
  const usesOf = (receiver: string): number => receivers.filter((name) => name === receiver).length;
  for (const owner of OWNERS) {
    const [pager, inbox] = [policy.page.receiver[owner], policy.ticket.receiver[owner]];
    const pages = firstTo(pager);
    // A receiver that serves both owners may be told for each.
    const extra = pages[usesOf(pager)];
    if (extra) return repeated(extra, pages[0]!, pager);
    const [page] = pages;
    if (!page || usesOf(pager) > 1 || usesOf(inbox) > 1) continue;
    const ticket = firstTo(inbox).find(({ at }) => at >= page.at && at < (page.episode.endedAt ?? Infinity));
    if (ticket) return repeated(ticket, page, inbox);
  }
  return { status: "pass", message: "nobody was told again after a page" };
}
