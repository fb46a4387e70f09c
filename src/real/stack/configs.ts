// The files that the real programs are given. They are JSON, which is YAML too. Each is built up from the few
// things that decide an alert or its route, so no address, secret or template of a user's can get into them.

import type { Labels } from "../../prometheus/promql/series.js";
import { WEEKDAYS } from "../../prometheus/routing/calendar.js";
import type { RoutingConfig } from "../../prometheus/routing/config.js";
import type { RawConfig, RawInterval } from "../../prometheus/routing/file/document.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Relabelling } from "../../prometheus/scrape/relabel.js";
import { NOBODY_PATH } from "./pager.js";

export interface ScrapeTarget {
  /** With the path and any parameters. */
  url: string;
  /** What Prometheus gives its series and its `up`. */
  labels: Labels;
  /** The target's own labels win over those. */
  honorLabels?: boolean;
}

export interface PrometheusSettings {
  ruleSet: RuleSet;
  intervals: { scrape: number; evaluation: number };
  targets: ScrapeTarget[];
  externalLabels?: Labels;
  queryOffset?: number;
  alertRelabelling?: readonly Relabelling[];
}

const duration = (ms: number | undefined): string | undefined => (ms === undefined ? undefined : `${ms}ms`);

export function prometheusConfig(settings: PrometheusSettings, ruleFiles: string[], alertmanagerUrl?: string): object {
  const { intervals, targets, externalLabels = {} } = settings;
  const { major } = settings.ruleSet;
  return {
    global: {
      scrape_interval: duration(intervals.scrape),
      evaluation_interval: duration(intervals.evaluation),
      rule_query_offset: duration(settings.queryOffset),
      // Version 3 would fill in variables, from an environment that isn't the team's.
      external_labels: Object.fromEntries(
        Object.entries(externalLabels).map(([name, value]) => [
          name,
          major === 3 ? value.split("$").join("$$") : value,
        ]),
      ),
    },
    rule_files: ruleFiles,
    alerting: alertmanagerUrl && {
      alert_relabel_configs: settings.alertRelabelling?.map(stepOf),
      alertmanagers: [{ static_configs: [{ targets: [new URL(alertmanagerUrl).host] }] }],
    },
    scrape_configs: targets.map(({ url, labels, honorLabels }, index) => {
      const { host, pathname, searchParams } = new URL(url);
      return {
        job_name: `target-${index + 1}`,
        metrics_path: decodeURI(pathname),
        params: Object.fromEntries([...searchParams.keys()].map((name) => [name, searchParams.getAll(name)])),
        honor_labels: honorLabels,
        static_configs: [{ targets: [host], labels }],
      };
    }),
  };
}

/** Some actions refuse source labels or a regex, even those that say the default. */
function stepOf({ action, sourceLabels, separator, regex, targetLabel, replacement, modulus }: Relabelling): object {
  return {
    action,
    source_labels: sourceLabels.length > 0 ? sourceLabels : undefined,
    regex: regex === "(.*)" ? undefined : regex,
    target_label: targetLabel,
    separator,
    replacement,
    modulus,
  };
}

/** A file for each group, since a group's name need only be unique within its file. */
export function ruleFiles(ruleSet: RuleSet, only: readonly Rule[] = ruleSet.rules): object[] {
  const wanted = new Set(only);
  return ruleSet.groups.flatMap(({ name, interval, queryOffset, limit, rules }) => {
    const kept = rules.filter((rule) => wanted.has(rule)).map(ruleOf);
    const group = { name, interval: duration(interval), query_offset: duration(queryOffset), limit, rules: kept };
    return kept.length > 0 ? { groups: [group] } : [];
  });
}

function ruleOf({ kind, name, text, holdFor, keepFiringFor, labels, annotations }: Rule): object {
  if (kind === "record") return { record: name, expr: text, labels };
  const timers = { for: duration(holdFor), keep_firing_for: duration(keepFiringFor || undefined) };
  return { alert: name, expr: text, ...timers, labels, annotations };
}

/** The user's routes, with one webhook to the pager in place of all that each receiver had. */
export function alertmanagerConfig({ raw, receivers, intervals }: RoutingConfig, pagerUrl: string): object {
  const { route, inhibit_rules, time_intervals, mute_time_intervals } = raw as RawConfig;
  // Before 0.35, a range of weekdays can't run past the end of the week.
  const unwrapped = ({ name, time_intervals: specs }: RawInterval): object => ({
    name,
    time_intervals: specs?.map((spec, i) => ({
      ...spec,
      weekdays: intervals.get(name!)!.specs[i]!.weekdays?.map((range) =>
        range
          .map((day) => WEEKDAYS[day])
          .join(":")
          .toLowerCase(),
      ),
    })),
  });
  return {
    route,
    inhibit_rules,
    time_intervals: time_intervals?.map(unwrapped),
    mute_time_intervals: mute_time_intervals?.map(unwrapped),
    receivers: [...receivers.values()].map(({ name, integrations }) => ({
      name,
      webhook_configs: [
        {
          url: pagerUrl + (integrations.length > 0 ? "/" : NOBODY_PATH),
          send_resolved: integrations.some(({ sendResolved }) => sendResolved),
        },
      ],
    })),
  };
}
