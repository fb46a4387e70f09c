import type { Rule } from "../../alerting/rules/rule-set.js";
import type { Timeline } from "../../alerting/timeline.js";
import { withLabels } from "../../promql/labels.js";
import { asSent } from "../../run/alert-relabelling.js";
import type { Config } from "../../scenario/config.js";
import type { AlertWatch } from "../drill/alert-watch.js";
import { observedTimeline } from "../drill/observed-timeline.js";
import type { Heard } from "../stack/pager.js";

/** Prometheus lists an alert as its rule made it. The pager hears it with the external labels, and relabelled. */
export function timelineOf(watch: AlertWatch, heard: Heard[], rules: Rule[], config: Config): Timeline {
  // Until the past has run out, Prometheus can store nothing that a rule writes.
  const failures = watch.failures.filter(({ message }) => message !== "out of bounds");
  const sent = observedTimeline(watch, [], rules).episodes.map((episode) =>
    asSent({ ...episode, labels: withLabels(config.externalLabels, episode.labels) }, config),
  );
  const spells = watch.spells.map((spell, i) => ({ ...spell, labels: sent[i]!.labels }));
  const timeline = observedTimeline({ spells, failures }, heard, rules);
  const episodes = timeline.episodes.map(({ pendingAt, firedAt }, i) => ({ ...sent[i]!, pendingAt, firedAt }));
  return { ...timeline, episodes };
}
