// How a team writes its alerts: their names, labels and annotations, and the group that a new one belongs in.

import { MINUTE } from "../../base/duration.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { allRoutes, matchReceivers, pathTo } from "../../prometheus/routing/tree.js";
import { fixedLabels } from "../../prometheus/rules/dependencies.js";
import type { Rule, RuleGroup } from "../../prometheus/rules/rule-set.js";
import type { Config } from "../../setup/config/config.js";
import { urgencyOf } from "../judge/alerts.js";
import type { Monitoring } from "../run/monitoring.js";
import type { Draft } from "./draft.js";
import { MESSAGE_KEYS } from "./figures.js";
import type { Audience } from "./levels.js";

/** This server's alerts, or if it has none, all. */
function modelsOf({ ruleSet, scope }: Monitoring): Rule[] {
  const alerts = ruleSet.rules.filter(({ kind }) => kind === "alert");
  const own = alerts.filter(({ index }) => !scope.outOfScope.has(index));
  return own.length > 0 ? own : alerts;
}

const wordsOf = (name: string): string[] => name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+/g) ?? [];

/** `subject` after the words with which most of the team's alerts begin. No rule has the name yet. */
export function alertName(subject: string, { urgency }: Audience, monitoring: Monitoring): string {
  const names = modelsOf(monitoring)
    .filter(({ index }) => !monitoring.scope.outOfScope.has(index))
    .map(({ name }) => name);
  const starts = names.flatMap((name) =>
    wordsOf(name)
      .slice(0, -1)
      .map((_, i, words) => words.slice(0, i + 1)),
  );
  const isShared = (start: string[]): boolean =>
    names.filter((name) => start.every((word, i) => wordsOf(name).slice(0, -1)[i] === word)).length >
    names.length * 0.7;
  const shared = starts.filter(isShared).sort((a, b) => b.length - a.length)[0] ?? [];
  const prefix = shared
    .slice(0, names.length > 1 ? undefined : 1)
    .filter((word) => !/^(high|low|tools?|errors?)$/i.test(word));
  const isSnake = names.length > 0 && names.every((name) => name === name.toLowerCase());
  const named = (suffix: string): string => {
    const words = [...(prefix.length > 0 ? prefix : ["MCP"]), ...wordsOf(subject + suffix)];
    return isSnake ? words.join("_").toLowerCase() : words.join("");
  };
  const isFree = (name: string): boolean => !monitoring.ruleSet.rules.some((rule) => rule.name === name);
  const suffixes = [
    "",
    urgency === "page" ? "Critical" : "Warning",
    ...monitoring.ruleSet.rules.map((_, i) => `${i + 2}`),
  ];
  return suffixes.map(named).find(isFree)!;
}

function sharedBy([first = {}, ...others]: Labels[]): Labels {
  return Object.fromEntries(
    Object.entries(first).filter(
      ([name, value]) => !value.includes("{{") && others.every((one) => one[name] === value),
    ),
  );
}

/** Whether an alert with these labels has this urgency, and is routed to this owner. */
export function reaches(labels: Labels, { urgency, owner }: Audience, { config, routing }: Monitoring): boolean {
  const all = { ...config.externalLabels, ...config.metrics.target, ...labels };
  const receiver = config[urgency].receiver[owner];
  return urgencyOf(all, config) === urgency && (!routing || matchReceivers(routing, all).includes(receiver));
}

/** The fewest of the team's labels that give an alert this urgency, and take it to this owner. */
export function alertLabels({ urgency, owner }: Audience, monitoring: Monitoring): Labels {
  const { config, routing, ruleSet, scope } = monitoring;
  const receiver = config[urgency].receiver[owner];
  const given = { ...config.externalLabels, ...config.metrics.target };
  const arrives = (labels: Labels): boolean => reaches(labels, { urgency, owner }, monitoring);
  const models = modelsOf(monitoring).map(({ labels }) => sharedBy([labels]));
  const alike = models.filter(arrives);
  // A switch, such as one that drops an alert at night, must not pass from tickets to a page.
  const base = Object.fromEntries(
    Object.entries(models.length > 1 ? sharedBy(models) : {}).filter(([, value]) => !/^(true|false)$/.test(value)),
  );
  const wanted = Object.entries(config[urgency].labels);
  const inUse = wanted.map(([name, values]) => [
    name,
    values.find((value) => ruleSet.rules.some((rule) => fixedLabels(rule)[name] === value)) ?? values[0]!,
  ]);
  const plain: Labels = { ...base, ...Object.fromEntries(inUse) };
  // If the team's own alerts don't get there, the route is at fault. Another team's label is no way round that.
  const isRouteBroken =
    receiver === config[urgency].receiver.service &&
    alike.length === 0 &&
    scope.alerts.some(({ labels }) => urgencyOf({ ...given, ...labels }, config) === urgency);
  const routed = (routing && !isRouteBroken ? allRoutes(routing.root) : [])
    .filter((route) => route.receiver === receiver)
    .map((route) => pathTo(route).flatMap(({ matchers }) => matchers))
    .map((matchers) =>
      matchers.filter((one) => one.name !== "alertname" && !one.test({ ...given, ...plain }[one.name] ?? "")),
    )
    .map((matchers) => ({
      ...plain,
      ...Object.fromEntries(matchers.map(({ name, value }) => [name, value.split("|")[0]!])),
    }));
  return [alike.length > 1 ? sharedBy(alike) : plain, plain, ...routed, ...alike].find(arrives) ?? plain;
}

/** The sentence goes under each key that most of the team's alerts have one under. Links are not made up. */
export function alertAnnotations(summary: string, monitoring: Monitoring): Labels {
  const models = modelsOf(monitoring).map(({ annotations }) => annotations);
  const isUsual = (key: string): boolean => models.filter((one) => key in one).length > models.length / 2;
  const keys = MESSAGE_KEYS.filter(isUsual);
  const sentences = (keys.length > 0 ? keys : ["summary"]).map((key) => [key, summary]);
  return { ...(models.length > 1 && sharedBy(models)), ...Object.fromEntries(sentences) };
}

/** Whether a rule in it would fire as soon as in a group with no settings. */
export function isPrompt({ limit, interval = 0, queryOffset = 0 }: RuleGroup, { intervals }: Config): boolean {
  return limit === 0 && Math.max(interval, queryOffset) <= Math.max(intervals.evaluation, MINUTE);
}

/** Best is a group of this server's alerts that Prometheus loads, evaluates often, and whose file can be edited. */
export function homeGroup(draft: Draft): RuleGroup | undefined {
  const { ruleSet, stackProblems, config } = draft.monitoring;
  const models = modelsOf(draft.monitoring);
  const rank = (group: RuleGroup): number =>
    [
      !stackProblems.some(({ rules }) => group.rules.some(({ index }) => rules?.includes(index))),
      !draft.sourceOf(group.node.placeOf()),
      isPrompt(group, config),
      group.rules.some((rule) => models.includes(rule)),
    ].reduce((sum, sign) => sum * 2 + Number(sign), 0);
  return ruleSet.groups.toSorted((a, b) => rank(b) - rank(a))[0];
}
