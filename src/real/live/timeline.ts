import { asSent } from "../../check/run/alert-relabelling.js";
import { withLabels } from "../../prometheus/promql/labels.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Timeline } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";
import type { AlertWatch } from "../drill/alert-watch.js";
import { observedTimeline } from "../drill/observed-timeline.js";
import type { ReceivedNotification } from "../stack/pager.js";

/** Prometheus lists an alert as its rule made it. The pager hears it with the external labels, and relabelled. */
export function liveTimeline(
  watch: AlertWatch,
  heard: ReceivedNotification[],
  rules: Rule[],
  config: Config,
): Timeline {
  // Until the past has run out, Prometheus can store nothing that a rule writes.
  const failures = watch.failures.filter(({ message }) => message !== "out of bounds");
  const sent = observedTimeline(watch, [], rules).alerts.map((alert) =>
    asSent({ ...alert, labels: withLabels(config.externalLabels, alert.labels) }, config),
  );
  const alerts = watch.alerts.map((interval, i) => ({ ...interval, labels: sent[i]!.labels }));
  const timeline = observedTimeline({ alerts, failures }, heard, rules);
  const intervals = timeline.alerts.map(({ pendingAt, firedAt }, i) => ({ ...sent[i]!, pendingAt, firedAt }));
  return { ...timeline, alerts: intervals };
}
