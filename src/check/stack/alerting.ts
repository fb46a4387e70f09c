// Whether Prometheus sends its alerts to an Alertmanager.

import type { PrometheusFile } from "../../prometheus/config/file.js";
import { PLACEHOLDER } from "../../prometheus/config/shape.js";
import { alertmanagerTargets } from "../../prometheus/config/targets.js";
import { durationField, items, text, textMap } from "../../prometheus/files/fields.js";
import type { Yaml } from "../../prometheus/files/yaml.js";
import type { PlacedMatcher, Route, RoutingConfig } from "../../prometheus/routing/config.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { chosenEntries, readAlerting } from "../../setup/config/alertmanagers.js";
import { IF_ELSEWHERE, type StackContext, stackProblem } from "./problem.js";
import { SHORTEST_TIMEOUT, targetProblems } from "./targets.js";

export const NO_ALERTMANAGER = "Prometheus has no Alertmanager to send alerts to";

export function alertingProblems(context: StackContext): StackProblem[] {
  const { file, config } = context;
  if (!file) return [];
  const { document } = file;
  const entries = items(document.at("alerting", "alertmanagers"));
  if (entries.length === 0) {
    // Until it is known to evaluate the rules, it needs none.
    if (items(document.at("rule_files")).length === 0 && !config.stack.vouched.includes("rule_files")) return [];
    return stackProblem(context, {
      link: "route",
      place: document.placeOf([document.at("alerting").value === undefined ? "rule_files" : "alerting"]),
      message: NO_ALERTMANAGER,
      next: `Name it under alerting.alertmanagers. ${IF_ELSEWHERE}`,
    });
  }
  const chosen = chosenEntries(readAlerting(context, config.major), config.stack.vouched).map(({ node }) => node);
  const problems = (chosen.length > 0 ? chosen : entries).map((entry) => entryProblems(context, file, entry));
  // Of entries that get the same alerts, one that works is enough.
  if (config.alertmanagers.length > 1) return problems.flat();
  if (problems.some(({ length }) => length === 0)) return [];
  return problems.find((some) => some.every(({ isCertain }) => !isCertain)) ?? problems[0]!;
}

function entryProblems(context: StackContext, file: PrometheusFile, entry: Yaml): StackProblem[] {
  const targets = alertmanagerTargets(entry, file, context.config.major);
  const doubt = (key: string, message: string, next: string, when: string): StackProblem[] =>
    stackProblem(context, { link: "route", place: entry.placeOf([key]), message, next, unless: { vouch: key, when } });
  const timeout = PLACEHOLDER.test(text(entry.at("timeout"))) ? undefined : durationField(entry.at("timeout"));
  return [
    ...targetProblems(context, targets, { link: "route", lacks: NO_ALERTMANAGER, place: entry.placeOf() }),
    ...(text(entry.at("api_version")) === "v1"
      ? doubt("api_version", "Alertmanager has refused API v1 since 0.27", "Use v2.", "If yours is older")
      : []),
    ...(/\/api\/v\d/.test(text(entry.at("path_prefix")))
      ? doubt(
          "path_prefix",
          "Prometheus adds /api/v2/alerts to this prefix",
          "Leave that part out.",
          "If a proxy expects it twice",
        )
      : []),
    ...(timeout !== undefined && timeout < SHORTEST_TIMEOUT
      ? doubt(
          "timeout",
          "an alert that takes longer than this to send is lost",
          "Lengthen it.",
          "If Alertmanager always answers sooner",
        )
      : []),
  ];
}

const matchersIn = (route: Route): PlacedMatcher[] => [...route.matchers, ...route.routes.flatMap(matchersIn)];

export function matchersOf({ root, inhibitions }: RoutingConfig): PlacedMatcher[] {
  return [...matchersIn(root), ...inhibitions.flatMap(({ source, target }) => [...source, ...target])];
}

/** Prometheus 3 fills in an external label from its environment, and another program doesn't add them to its alerts. */
export function externalLabelProblems(context: StackContext, routing: RoutingConfig): StackProblem[] {
  const { file, config } = context;
  const labels = file?.global.at("external_labels");
  if (!labels) return [];
  const matchers = matchersOf(routing);
  return Object.entries(textMap(labels))
    .filter(([name]) => matchers.some((one) => one.name === name))
    .flatMap(([name, value]) => {
      const about = { link: "route", place: labels.placeOf([name]) } as const;
      if (config.stack.hasRulesElsewhere) {
        return stackProblem(context, {
          ...about,
          message: `Alertmanager's config matches on "${name}", which Prometheus adds only to alerts of its own`,
          next: "Have the program that evaluates the rules add it.",
          unless: { vouch: "external_labels", when: "If its alerts have that label" },
        });
      }
      if (config.major === 2 || !/\$\{?\w/.test(value.replaceAll("$$", ""))) return [];
      return stackProblem(context, {
        ...about,
        message: `Alertmanager's config matches on "${name}", whose value comes from Prometheus's environment`,
        next: "Test a copy of this file with the value filled in.",
        unless: { vouch: "external_labels", when: "If the value changes no route" },
      });
    });
}
