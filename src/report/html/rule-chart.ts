// Adds to a run's chart the rules that decided it: their values, and their text.

import { SECOND } from "../../base/duration.js";
import { unmetChecks } from "../../check/result/baseline.js";
import type { Chart, Plot, RuleText } from "../../check/result/chart.js";
import { statusChart } from "../../check/result/chart.js";
import type { Monitoring } from "../../check/run/monitoring.js";
import type { JudgedRun } from "../../check/run/timing-search.js";
import { evaluate } from "../../prometheus/promql/evaluate.js";
import { findThresholds, type Threshold } from "../../prometheus/promql/thresholds.js";
import { findHolds } from "../../prometheus/routing/holds.js";
import type { Rule, RuleSet } from "../../prometheus/rules/rule-set.js";
import { isNeighbours, isOtherServers } from "../../setup/scenario/neighbour.js";
import { withSource } from "../explain/source.js";
import type { Detail, ScenarioResult } from "../result.js";

const MOST_RULES = 3;
const MOST_PLOTS = 3;
const MOST_POINTS = 120;
const LONGEST_LINE = 400;
/** In a quiet run, a rule is drawn if its value went this far of the way to its threshold. */
const STIRRED = 0.1;

export function runChart(judged: JudgedRun, monitoring: Monitoring, result: ScenarioResult): Chart {
  const { checks, record } = judged.judgement;
  const { ruleSet, scope, routing } = monitoring;
  const details = unmetChecks(result).flatMap((expectation) => expectation.details);
  const blamed = [...new Set(details.flatMap((detail) => ruleSet.rules.find((rule) => holds(rule, detail)) ?? []))];
  const deciding = checks.flatMap(({ alerts: [alert] = [] }) => (alert ? ruleSet.rules[alert.rule]! : []));
  const blips = record.timeline.alerts.filter(
    ({ firedAt, rule, labels }) =>
      firedAt === undefined &&
      !isNeighbours(labels, record.plan) &&
      !isOtherServers(labels, record.plan) &&
      !record.outOfScope.has(rule),
  );
  const drawn = [...new Set([...deciding, ...blamed])].filter((rule) => scope.alerts.includes(rule));
  if (drawn.length === 0) drawn.push(...new Set(blips.map(({ rule }) => ruleSet.rules[rule]!)));
  if (drawn.length === 0 && record.plan.disturbances.length > 0) drawn.push(...nearestToFiring(scope.alerts, judged));
  const since = (at: number): number => (at - record.start) / SECOND;
  const quoted = result.status === "pass" ? [] : [...new Set([...blamed, ...deciding])];
  const ours = new Set<unknown>(judged.judgement.alerts.map(({ interval }) => interval));
  const held = routing ? findHolds(routing, record.timeline.alerts, record.start + record.plan.duration) : [];
  return {
    ...statusChart(judged.recorded.recording, record.plan),
    rules: drawn.slice(0, MOST_RULES).map((rule) => ({
      name: rule.name,
      plots: plotsOf(rule, judged),
      blips: blips
        .filter((blip) => blip.rule === rule.index)
        .map(({ pendingAt, endedAt }) => ({
          from: since(pendingAt),
          to: endedAt === undefined ? result.duration : since(endedAt),
        })),
    })),
    texts: quoted.map((rule) => ruleText(rule, ruleSet)),
    holds: held
      .filter(({ alert }) => ours.has(alert))
      .map((hold) => ({ ...hold, alert: hold.alert.name, from: since(hold.from), to: since(hold.to) })),
  };
}

function nearestToFiring(alerts: Rule[], judged: JudgedRun): Rule[] {
  const progress = ({ values, threshold }: Plot): number => {
    const [healthy = Number.NaN] = values;
    const from = Number.isNaN(healthy) ? 0 : healthy;
    return Math.max(...values.map((value) => (value - from) / (threshold - from)).filter(Number.isFinite));
  };
  const [nearest] = alerts
    .map((rule) => ({ rule, progress: Math.min(...plotsOf(rule, judged).map(progress)) }))
    .filter(({ progress }) => progress >= STIRRED && progress !== Infinity)
    .sort((a, b) => b.progress - a.progress);
  return nearest ? [nearest.rule] : [];
}

function plotsOf(rule: Rule, judged: JudgedRun): Plot[] {
  return findThresholds(rule.expr)
    .filter(({ threshold }) => Number.isFinite(threshold))
    .slice(0, MOST_PLOTS)
    .map((comparison) => ({
      text: rule.text.slice(comparison.from, comparison.to),
      op: comparison.op,
      threshold: comparison.threshold,
      values: valuesOf(rule, comparison, judged),
    }));
}

/** Where a point stands for several series or evaluations, it is the one that is nearest to firing. */
function valuesOf(
  rule: Rule,
  { value, op, threshold }: Threshold,
  { judgement, evaluation, shift = 0 }: JudgedRun,
): number[] {
  const { store, grid, options } = evaluation.viewOf(rule);
  const start = judgement.record.start - shift;
  const first = Math.max(0, Math.floor((start - grid.start) / grid.step));
  const during = { start: grid.start + first * grid.step, step: grid.step, count: grid.count - first };
  const { plan } = judgement.record;
  const columns = evaluate(value, store, during, options).columns.filter(
    ({ labels }) => !isNeighbours(labels, plan) && !isOtherServers(labels, plan),
  );
  const heat = (x: number): number =>
    op[0] === ">" ? x : op[0] === "<" ? -x : Math.abs(x - threshold) * (op === "==" ? -1 : 1);
  const stepAt = (share: number): number => Math.floor((start + share * plan.duration - during.start) / grid.step);
  return Array.from({ length: MOST_POINTS }, (_, point) => {
    const [from, to] = [stepAt(point / MOST_POINTS), stepAt((point + 1) / MOST_POINTS)];
    let hottest = Number.NaN;
    for (const { values, present } of columns) {
      for (let step = Math.min(from + 1, to); step <= to; step++) {
        const x = values[step]!;
        if (present[step] && Number.isFinite(x) && !(heat(x) <= heat(hottest))) hottest = x;
      }
    }
    return hottest;
  });
}

/** From the rule's first line to the last of its expression, timers and labels. */
function linesOf({ node, text, labels }: Rule): { first: number; last: number } {
  const keys = [["for"], ["keep_firing_for"], ...Object.keys(labels).map((name) => ["labels", name])];
  const places = [node.at("expr").placeIn(text.trimEnd().length - 1), ...keys.map((path) => node.placeOf(path))];
  const first = node.placeOf().line!;
  return { first, last: Math.max(first, ...places.map(({ line }) => line!)) };
}

function holds(rule: Rule, { file, line, message }: Detail): boolean {
  if (file !== rule.node.file || line === undefined) return false;
  const { first, last } = linesOf(rule);
  // In JSON or base64, many rules share a line.
  return first === last ? line === first && message.includes(rule.name) : line >= first && line <= last;
}

function ruleText(rule: Rule, { sources }: RuleSet): RuleText {
  const { name, node } = rule;
  const { file } = node;
  const { first, last } = linesOf(rule);
  const lines = Array.from({ length: last - first + 1 }, (_, i) => {
    const { source } = withSource({ file, line: first + i, message: "" }, sources);
    return source !== undefined && source.length <= LONGEST_LINE ? source : undefined;
  });
  if (lines.every((line) => line !== undefined)) return { name, file, line: first, lines };
  return { name, file, lines: rule.text.trimEnd().split("\n") };
}
