// From what was observed on the real clock to the timeline that the judge takes.

import { labelValue } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Episode, Notification, Timeline } from "../../prometheus/timeline.js";
import type { Heard } from "../stack/pager.js";
import type { FailedRule, Spell } from "./alert-watch.js";

interface NamedRule {
  name: string;
  labels: Labels;
  inScope?: boolean;
}

/** Episodes come in the order of `spells`. `rule` is an index into `rules`, or past them for a rule loaded since. */
export function observedTimeline(
  { spells, failures }: { spells: readonly Spell[]; failures: readonly FailedRule[] },
  heard: readonly Heard[],
  rules: readonly NamedRule[],
): Timeline {
  const episodes = spells.map(
    ({ silentAt: _, ...spell }): Episode => ({
      ...spell,
      name: labelValue(spell.labels, "alertname"),
      rule: ruleOf(spell.labels, rules),
    }),
  );
  const notifications = heard.flatMap(({ labels, delivered = true, ...message }): Notification[] => {
    const index = spellMeant(spells, labels, message.at, message.status);
    const episode = episodes[index];
    if (!episode) return [];
    // A message can get here before the next poll.
    if (message.status === "firing" && message.at < episode.firedAt!) {
      episode.firedAt = message.at;
      episode.pendingAt = Math.min(episode.pendingAt, message.at);
    }
    return [{ at: message.at, receiver: message.receiver, status: message.status, episode: index, delivered }];
  });
  return {
    episodes,
    notifications: notifications.sort((a, b) => a.at - b.at),
    failures: failures.flatMap(({ name, at, message }) =>
      rules.flatMap((rule, index) => (rule.name === name ? { rule: index, at, message } : [])),
    ),
  };
}

export function ruleOf(labels: Labels, rules: readonly NamedRule[]): number {
  const name = labelValue(labels, "alertname");
  // Rules for different servers often share a name and labels, and an alert doesn't say which one raised it.
  const fitting = rules.filter((rule) => rule.name === name && agree(fixedLabels(rule), labels));
  const rule = fitting.find(({ inScope }) => inScope) ?? fitting[0];
  return rule ? rules.indexOf(rule) : rules.length;
}

/** On its way to Alertmanager, an alert gains the external labels, and relabelling may drop some of its own. */
export function agree(a: Labels, b: Labels): boolean {
  return Object.entries(a).every(([name, value]) => !Object.hasOwn(b, name) || b[name] === value);
}

/** The index of the spell that Alertmanager spoke of at that time, or -1. */
function spellMeant(spells: readonly Spell[], labels: Labels, at: number, status: Heard["status"]): number {
  const begun = spells.filter(
    (spell) =>
      spell.firedAt !== undefined &&
      (status === "firing" ? spell.silentAt : spell.firedAt) <= at &&
      agree(spell.labels, labels),
  );
  const likeness = (spell: Spell): number =>
    Object.keys(spell.labels).reduce((sum, name) => sum + (Object.hasOwn(labels, name) ? 1 : -1), 0);
  const best = Math.max(...begun.map(likeness));
  return spells.indexOf(begun.findLast((spell) => likeness(spell) === best)!);
}
