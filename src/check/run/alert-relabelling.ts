import { relabel } from "../../prometheus/scrape/relabel.js";
import type { AlertInterval } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";

/** An alert as it leaves Prometheus, past its `alert_relabel_configs`. */
export function asSent(alert: AlertInterval, { alertRelabelling, major }: Config): AlertInterval {
  let { labels } = alert;
  for (const step of alertRelabelling) {
    const next = relabel(labels, [step], major);
    if (!next) return { ...alert, labels, droppedBy: step.place };
    labels = next;
  }
  return { ...alert, labels };
}
