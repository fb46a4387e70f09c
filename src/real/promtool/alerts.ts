// Has promtool run an alerting rule (its `for`, labels, annotations and limit) on what its expression returned.

import { SECOND } from "../../base/duration.js";
import { groupBy } from "../../base/memo.js";
import { descendants, type Expr } from "../../prometheus/promql/ast.js";
import { dropLabels, labelKey } from "../../prometheus/promql/labels.js";
import type { Labels, Series } from "../../prometheus/promql/series.js";
import type { Store } from "../../prometheus/promql/store.js";
import { CALENDAR_FUNCTIONS } from "../../prometheus/promql/syntax/signatures.js";
import { ALERTS, ALERTS_FOR_STATE, queriesIn, ruleReads } from "../../prometheus/rules/dependencies.js";
import { OutputSeries, type Sample } from "../../prometheus/rules/output-series.js";
import type { RuleOptions, RuleTask } from "../../prometheus/rules/plan.js";
import type { RuleSet } from "../../prometheus/rules/rule-set.js";
import type { Template } from "../../prometheus/template/render.js";
import { promtoolInput, sliceSeries } from "./input.js";
import type { PromtoolJob, PromtoolOutput } from "./process.js";
import { refuseRule } from "./queries.js";

/** Marks the input series, which keep their own names for the templates' sake. */
const MARK = "firedrill_result";

export interface PrintedAlert {
  labels: Labels;
  annotations?: Labels;
  pendingAt: number;
  firedAt?: number;
  endedAt?: number;
}

/** What a rule's annotations may query, and for how long before the first evaluation promtool must have it. */
export interface Queried {
  series: Series[];
  lead: number;
}

const TELL_TIME = ["time", "timestamp", ...CALENDAR_FUNCTIONS];

/** promtool's clock starts at 0 and it has no other rule's output, so only queries that need neither can be given to it. */
export function queriedBy({ rule, grid }: RuleTask, ruleSet: RuleSet, scraped: Store): Queried {
  const { labels, annotations } = rule.templates;
  if (labels.some(([, one]) => one.asksPrometheus) || annotations.some(([, one]) => one.asksSetting))
    refuseRule(rule, "one of its templates calls query for a label, or now, externalURL or pathPrefix");
  const reads = ruleReads(ruleSet, rule).filter(({ inTemplate }) => inTemplate);
  const isTimeless = (part: Expr): boolean =>
    part.kind === "selector"
      ? part.at === undefined && part.offset >= 0
      : part.kind !== "subquery" && !(part.kind === "call" && TELL_TIME.includes(part.name));
  const isPlain = (template: Template): boolean => {
    const queries = queriesIn(template, ruleSet.major);
    // A bare word, such as a label's name, reads as a query too.
    const isKnown = queries.some((query) => query.kind !== "selector" || scraped.select(query.matchers).length > 0);
    return isKnown && queries.flatMap((query) => descendants(query)).every(isTimeless);
  };
  if (
    reads.some(({ producers }) => producers.length > 0) ||
    annotations.some(([, one]) => one.asksPrometheus && !isPlain(one))
  )
    refuseRule(
      rule,
      "an annotation's query reads the time, another rule's output, or series that can't be known beforehand",
    );
  return {
    series: [...new Set(reads.flatMap(({ selector }) => scraped.select(selector.matchers)))],
    lead: Math.ceil(Math.max(0, ...reads.map(({ reach }) => reach)) / grid.step) * grid.step,
  };
}

/** `results` holds the expression's samples at each evaluation. */
export function alertJob(
  { rule, grid }: RuleTask,
  results: Sample[][],
  options: RuleOptions,
  { series, lead }: Queried,
): PromtoolJob {
  const origin = grid.start - lead;
  const written = new OutputSeries();
  for (const [i, samples] of results.entries()) {
    written.write(
      grid.start + i * grid.step,
      samples.map(({ labels, value }) => ({ labels: { ...labels, [MARK]: "1" }, value })),
    );
  }
  const times = results.map((_, i) => lead + i * grid.step);
  const definition = {
    alert: rule.name,
    expr: `label_replace({${MARK}="1"}, "${MARK}", "", "", "")`,
    for: `${rule.holdFor}ms`,
    ...(rule.keepFiringFor > 0 && { keep_firing_for: `${rule.keepFiringFor}ms` }),
    labels: rule.labels,
    annotations: rule.annotations,
  };
  return {
    evaluationInterval: grid.step,
    group: { name: rule.group.name, limit: rule.group.limit, rules: [definition] },
    test: {
      ...promtoolInput(
        [...written.series(), ...series].map((one) => sliceSeries(one, origin, options.end)),
        origin,
      ),
      external_labels: options.externalLabels,
      external_url: options.externalUrl,
      alert_rule_test: times.map((at) => ({ alertname: rule.name, eval_time: `${at}ms` })),
    },
    queries: times.map((at) => ({ expr: `{__name__=~"${ALERTS}|${ALERTS_FOR_STATE}", ${MARK}=""}`, at })),
  };
}

export function readAlerts(
  { rule, grid, queryOffset }: RuleTask,
  { answers, firing }: PromtoolOutput,
  lead: number,
): { alerts: PrintedAlert[]; series: Series[] } {
  const written = new OutputSeries();
  const alerts: PrintedAlert[] = [];
  const firingAt = groupBy(firing, ({ at }) => grid.start - lead + at);
  let active = new Map<string, PrintedAlert>();
  for (const [i, answer] of answers.entries()) {
    if (typeof answer === "string") refuseRule(rule, answer);
    const at = grid.start + i * grid.step;
    const states = answer.filter(({ labels }) => labels.__name__ === ALERTS_FOR_STATE);
    for (const state of states) state.value += Math.floor((grid.start - lead) / SECOND);
    written.write(at - queryOffset, answer);
    const before = active;
    active = new Map(
      states.map((state) => {
        // In these series, a label that rendered to nothing shows as its template.
        const unrendered = Object.keys(rule.labels).filter(
          (name) => rule.labels[name]!.includes("{{") && rule.labels[name] === state.labels[name],
        );
        const labels = dropLabels(state.labels, ["__name__", ...unrendered]);
        return [labelKey(labels), before.get(labelKey(labels)) ?? { labels, pendingAt: at }];
      }),
    );
    for (const [key, alert] of active) if (!before.has(key)) alerts.push(alert);
    for (const [key, alert] of before) if (!active.has(key)) alert.endedAt = at;
    for (const { labels, annotations } of firingAt.get(at) ?? []) {
      const alert = active.get(labelKey(labels))!;
      alert.firedAt ??= at;
      alert.annotations ??= annotations;
    }
  }
  return { alerts, series: written.series() };
}
