// On the real clock a webhook stands in for a receiver's integrations, so it shows that a message was due, not that they could send it.

import { groupBy } from "../../../base/memo.js";
import { keepLabels, labelKey } from "../../promql/labels.js";
import type { AlertInterval, Notification, Timeline } from "../../timeline.js";
import type { Route, RoutingConfig } from "../config.js";
import { matchRoutes } from "../tree.js";
import { bestDelivery } from "./delivery.js";

/** Gives each of these notifications the text and the fate that the receiver's own integrations would. */
export function rendered(
  config: RoutingConfig | undefined,
  alerts: Timeline["alerts"],
  notifications: Notification[],
): Notification[] {
  if (!config) return notifications;
  const routeOf = ({ alertIndex, receiver }: Notification): Route | undefined =>
    matchRoutes(config, alerts[alertIndex]!.labels).find((route) => route.receiver === receiver);
  const messages = groupBy(notifications, (one) => {
    const { labels } = alerts[one.alertIndex]!;
    const by = routeOf(one)?.groupBy ?? "all";
    return JSON.stringify([one.at, one.receiver, labelKey(by === "all" ? labels : keepLabels(labels, by))]);
  });
  return [...messages.values()].flatMap((entries) => {
    const { at, receiver, delivered } = entries[0]!;
    const route = routeOf(entries[0]!);
    if (!route || !delivered) return entries;
    const having = (status: Notification["status"]): AlertInterval[] =>
      entries.filter((one) => one.status === status).map(({ alertIndex }) => alerts[alertIndex]!);
    const deliveries = config.receivers
      .get(receiver)!
      .integrations.filter(({ sendResolved }) => sendResolved || having("firing").length > 0)
      .map(({ send, sendResolved }) =>
        send({ at, route, firing: having("firing"), resolved: sendResolved ? having("resolved") : [] }),
      );
    return entries.map((one) => ({ ...one, ...bestDelivery(deliveries) }));
  });
}
