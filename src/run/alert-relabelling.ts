import type { Episode } from "../alerting/timeline.js";
import { relabel } from "../measure/relabel.js";
import type { Config } from "../scenario/config.js";

/** An alert as it leaves Prometheus, past its `alert_relabel_configs`. */
export function asSent(episode: Episode, { alertRelabelling, major }: Config): Episode {
  let { labels } = episode;
  for (const step of alertRelabelling) {
    const next = relabel(labels, [step], major);
    if (!next) return { ...episode, labels, droppedBy: step.place };
    labels = next;
  }
  return { ...episode, labels };
}
