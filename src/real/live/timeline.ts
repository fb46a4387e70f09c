import { asSent } from "../../check/run/alert-relabelling.js";
import { withLabels } from "../../prometheus/promql/labels.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import type { Timeline } from "../../prometheus/timeline.js";
import type { Config } from "../../setup/config/config.js";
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
