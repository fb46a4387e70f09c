// Did one fault disturb each owner only once?
import type { JudgedAlert } from "./alerts.js";
import { type CheckOutcome, type FiredAlert, failure } from "./check-result.js";
import { OWNERS } from "./quiet.js";
import type { Policy } from "./record.js";

interface Delivery {
  interval: FiredAlert;
  at: number;
}

/** One page for each owner, and no ticket to the same owner while it fires. */
export function checkOnePage(alerts: JudgedAlert[], policy: Policy): CheckOutcome {
  const firstTo = (receiver: string): Delivery[] =>
    alerts
      .filter(({ urgency }) => urgency !== undefined)
      .flatMap(({ interval, sent }) => {
        const first = sent.find((one) => one.delivered && one.receiver === receiver);
        return first ? { interval, at: first.at } : [];
      })
      .sort((a, b) => a.at - b.at)
      // One rule that fires for several tools at once is one message.
      .filter(
        (one, i, all) =>
          !all.slice(0, i).some(({ at, interval }) => at === one.at && interval.rule === one.interval.rule),
      );
  const repeated = ({ interval, at }: Delivery, page: Delivery, receiver: string): CheckOutcome =>
    failure("repeated", { kind: "told_again", at }, { alerts: [interval, page.interval], receiver });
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
    const ticket = firstTo(inbox).find(({ at }) => at >= page.at && at < (page.interval.endedAt ?? Infinity));
    if (ticket) return repeated(ticket, page, inbox);
  }
  return { status: "pass", reason: { kind: "told_once" } };
}
