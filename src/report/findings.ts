// The sentences for what is wrong with a team's monitoring.
import { formatDuration } from "../base/duration.js";
import { formatPlace, type Problem } from "../base/problem.js";
import { nearest } from "../base/suggest.js";
import { listed } from "../base/words.js";
import type { RuleProblem, WiringProblem } from "../check/rules/problem.js";
import type { MonitoringProblem } from "../check/rules/problems.js";
import { seriesNames } from "../model/metrics/family.js";
import type { Config } from "../setup/config/config.js";
import { listSome } from "../setup/config/sample.js";
import { UNTRIED_WORDS } from "./words/untried.js";

export interface MonitoringFinding extends Problem {
  alert?: string;
}

const IF_TARGET = "If Prometheus adds it, put it under `target` in firedrill.yaml.";

export const CONFIRM_BUCKETS = "Those are assumed. Give its `buckets`, or a `sample`, in firedrill.yaml.";

export function describeProblems(problems: MonitoringProblem[], config: Config): MonitoringFinding[] {
  return problems.map((problem) => {
    if (problem.kind === "file") return problem.problem;
    const [message, next] = sentences(problem, config);
    return { ...problem.place, message, next, ...("alert" in problem && { alert: problem.alert }) };
  });
}

function sentences(problem: RuleProblem | WiringProblem, config: Config): [message: string, next: string] {
  const { sample } = config.metrics;
  switch (problem.kind) {
    case "native_histogram":
      return nativeHistogramSentences(problem.alert, problem.metric);
    case "not_recorded":
      return [`no rule records ${problem.metric}`, guess(problem.meant).trim()];
    case "no_such_metric":
      return sample
        ? [
            `the sample has no metric ${problem.metric}`,
            `${guess(problem.meant)}If it appears only after a failure, scrape again after one. If another exporter has it, add that scrape to \`sample\`.`,
          ]
        : [
            `no metric ${problem.metric} is declared`,
            `${guess(problem.meant)}If it is another metric, declare it in firedrill.yaml.`,
          ];
    case "other_target":
      return [
        `${problem.matcher} doesn't select the server's ${problem.metric}, whose ${problem.label} is "${problem.ours}"`,
        "Correct the rule, or `target` in firedrill.yaml.",
      ];
    case "no_target_label":
      return [`the target has no label "${problem.label}", so in a run ${problem.matcher} matches nothing`, IF_TARGET];
    case "no_such_label": {
      const { metric, matcher, label, labels } = problem;
      const meant = guess(nearest(label, labels)[0]);
      return sample
        ? [
            `${metric} has no label "${label}" in the sample, so ${matcher} matches nothing`,
            `${meant || `It has ${labels.join(", ")}. `}${IF_TARGET} If only failures have it, scrape again after one.`,
          ]
        : [
            `no label "${label}" is declared for ${metric}, so in a run ${matcher} matches nothing`,
            `${meant}If the server exports it, declare it, or give a \`sample\`. ${IF_TARGET}`,
          ];
    }
    case "no_such_value": {
      const { metric, matcher, label, values, spelling } = problem;
      const isStatus = values.length > 50 && values.every((value) => /^\d{3}$/.test(value));
      return [
        `${matcher} matches nothing: "${label}" of ${metric}${sample ? "" : ", as declared,"} is ${isStatus ? "an HTTP status, such as 503" : listSome(values)}`,
        spelling
          ? `Prometheus ${config.major} stores this bound as "${spelling}". Match it so, or set prometheus.version in firedrill.yaml.`
          : (untriedAdvice(metric, config) ??
            "Select a value that it has, or correct its declaration in firedrill.yaml."),
      ];
    }
    case "dropped": {
      const { metric, matcher, by } = problem;
      return [
        `the relabelling at ${formatPlace({ ...by, column: undefined })} drops ${matcher ? `what ${matcher} selects of ` : ""}${metric}`,
        "Keep it in metric_relabel_configs, or select what Prometheus stores.",
      ];
    }
    case "top_bucket": {
      const { op, threshold, ceiling } = problem;
      const never = `this quantile can never be ${op} ${threshold}`;
      return config.metrics.families.some(({ name, hasAssumedBuckets }) => name === ceiling.metric && hasAssumedBuckets)
        ? [`${never} if ${ceiling.metric} has the default buckets, which end at ${ceiling.bound}`, CONFIRM_BUCKETS]
        : [
            `${never}: the top bucket of ${ceiling.metric} is ${ceiling.bound}`,
            "Add higher buckets, or lower the threshold.",
          ];
    }
    case "short_window": {
      const { call, range, holds, setting, interval, enough } = problem;
      return [
        `${call}() needs two samples, and a window of ${formatDuration(range)} ${holds === "never" ? holds : "only sometimes"} holds two at the ${setting} interval of ${formatDuration(interval)}`,
        `Widen it to ${formatDuration(enough)}. If your interval is shorter, set intervals.${setting} in firedrill.yaml.`,
      ];
    }
    case "lifetime":
      return [
        "this counter holds all since its process started, so a fault hardly moves the result on a server that has been up for long",
        "Take rate(…[5m]) of each counter first.",
      ];
    case "diluted": {
      const pinned = `${problem.label}=${JSON.stringify(problem.ours)}`;
      return [
        `${problem.percent}% of this total in the sample is not ${pinned}, so a fault moves the real ratio far less than it does in a run`,
        `Select ${pinned} on both sides, or keep ${problem.label} in the sums.`,
      ];
    }
    case "vmalert":
      return [
        "these rules are vmalert's, and were evaluated as PromQL",
        "MetricsQL's results can differ: its increase() counts a new series' first value. Confirm with a drill.",
      ];
    case "unevaluated":
      return [
        `${problem.name} was left out (${problem.reason})`,
        "Check that your version and its feature flags take it: one rule that doesn't load stops all.",
      ];
    case "shorter_interval":
      return [
        `the ${problem.setting} interval here is ${formatDuration(problem.interval)}, but Prometheus's is ${formatDuration(problem.real)}, which was used`,
        "Remove it here.",
      ];
  }
}

/** The rule may be right: a value that only a failure brings is missing until calibration has caused that failure. */
function untriedAdvice(metric: string, { metrics }: Config): string | undefined {
  const untried = metrics.families.find((family) => seriesNames(family).includes(metric))?.untried ?? [];
  if (untried.length === 0) return undefined;
  const failures = listed(untried.map((one) => UNTRIED_WORDS[one].what));
  return `Calibration has not tried ${failures}. If such a failure gets this value, calibrate with it. If not, correct the rule.`;
}

function guess(meant: string | undefined): string {
  return meant ? `Did you mean "${meant}"? ` : "";
}

export function nativeHistogramSentences(alert: string, metric: string): [message: string, next: string] {
  return [
    `${alert} reads ${metric} as a native histogram, which no scenario makes`,
    'Read the classic _bucket, _count and _sum series, in its place or beside it with "or".',
  ];
}
