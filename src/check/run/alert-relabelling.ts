import { relabel } from "../../prometheus/scrape/relabel.js";
import type { Episode } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";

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
