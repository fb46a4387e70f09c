// The reference rules that need only the monitor, under a team's own labels.

import { formatDuration } from "../../base/duration.js";
import { seriesNames } from "../../model/metrics/family.js";
import { MONITOR } from "../../model/metrics/reference.js";
import type { Expr } from "../../prometheus/promql/ast.js";
import { type GraphRule, rulesReadBy, scrapedSelectors } from "../../prometheus/rules/dependencies.js";
import { loadRules } from "../../prometheus/rules/load.js";
import type { Rule } from "../../prometheus/rules/rule-set.js";
import { referenceConfig } from "../../setup/config/load.js";
import { urgencyOf } from "../judge/alerts.js";
import type { Monitoring } from "../run/monitoring.js";
import { alertLabels } from "./manner.js";
import { documentOf, Inline } from "./yaml-text.js";

/** A rule file. Of a rule that joins several sources with `or`, it has the monitor's side. */
export function monitorRules(team: Monitoring): string {
  const reference = referenceConfig(team.config.major);
  const ruleSet = loadRules(reference.rules, reference.major);
  const names = MONITOR.flatMap(seriesNames);
  const ownPart = (rule: Rule, expr: Expr): Expr | undefined => {
    const selectors = scrapedSelectors<GraphRule>(ruleSet, { ...rule, expr });
    if (selectors.every(({ selector }) => names.includes(selector.name!))) return expr;
    return expr.kind === "binary" && expr.op === "or"
      ? (ownPart(rule, expr.left) ?? ownPart(rule, expr.right))
      : undefined;
  };
  // The heartbeat has no urgency, and needs a route of its own.
  const alerts = ruleSet.rules.filter(
    (rule) => rule.kind === "alert" && urgencyOf(rule.labels, reference) && ownPart(rule, rule.expr),
  );
  const read = alerts.flatMap((rule) => (ownPart(rule, rule.expr) === rule.expr ? rulesReadBy(ruleSet, rule) : []));
  const rules = ruleSet.rules
    .filter((rule) => alerts.includes(rule) || read.includes(rule))
    .map((rule) => {
      if (rule.kind === "record") return { record: rule.name, expr: rule.text };
      const part = ownPart(rule, rule.expr)!;
      const blanked = Object.entries(rule.labels).filter(([, value]) => value === "");
      const labels = alertLabels({ urgency: urgencyOf(rule.labels, reference)!, owner: "service" }, team);
      // The runbooks are served by the reference Prometheus alone.
      const { runbook_url: _, ...annotations } = rule.annotations;
      return {
        alert: rule.name,
        expr: part === rule.expr ? rule.text : rule.text.slice(part.from, part.to),
        for: rule.holdFor ? formatDuration(rule.holdFor) : undefined,
        keep_firing_for: rule.keepFiringFor ? formatDuration(rule.keepFiringFor) : undefined,
        labels: new Inline({ ...labels, ...Object.fromEntries(blanked) }),
        annotations,
      };
    });
  return documentOf({ groups: [{ name: "mcp-monitor", rules }] }).toString({ lineWidth: 0 });
}
