// Whether the series that the job stores are the server's, under the labels that the scenarios gave them.
import { UP } from "../../model/metrics/family.js";
import type { ScrapeJob } from "../../prometheus/config/job.js";
import { knownLabels, withoutInternalLabels } from "../../prometheus/config/targets.js";
import type { Labels } from "../../prometheus/promql/series.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { RuleInput } from "../rules/input.js";
import { alertsReading, type StackContext, stackProblem } from "./problem.js";

export function identityProblems(context: StackContext, job: ScrapeJob): StackProblem[] {
  return [prober, relay, contradictedTarget, discoveredJob].flatMap((find) => find(context, job));
}

const isEvery = ({ targets }: ScrapeJob, holds: (labels: Labels) => boolean): boolean =>
  knownLabels(targets).length > 0 && knownLabels(targets).every(holds);

const namesJob = ({ selector, families }: RuleInput): boolean =>
  selector.matchers.some(({ name }) => name === "job") && families.some(({ target }) => !target);

function prober(context: StackContext, job: ScrapeJob): StackProblem[] {
  if (!isEvery(job, ({ __metrics_path__: path }) => path === "/probe")) return [];
  return stackProblem(context, {
    link: "evidence",
    rules: alertsReading(context, ({ families }) =>
      families.some(({ target, exporter }) => !target && exporter === "server"),
    ),
    place: job.node.placeOf(["metrics_path"]),
    message: `"${job.name}" scrapes a prober such as blackbox_exporter, which has none of the server's series`,
    next: "Add a job that scrapes the server, and name it under prometheus.job.",
    unless: { vouch: "metrics_path", when: "If the server shows its metrics at that path" },
  });
}

const RELAY = /(^|[^a-z])(push.?gateway|otel.?col(lector)?|opentelemetry.collector)/i;

function relay(context: StackContext, job: ScrapeJob): StackProblem[] {
  const isRelay = ({ __metrics_path__: path, __address__: address = job.name }: Labels): boolean =>
    path === "/federate" || RELAY.test(address);
  if (context.config.stack.pipeline !== undefined || !isEvery(job, isRelay)) return [];
  const rules = alertsReading(context, ({ families }) =>
    families.some((one) => one === UP || one.exporter === "server"),
  );
  if (rules.length === 0) return [];
  const message = `"${job.name}" seems to scrape a relay, whose \`up\` stays 1 and whose series linger when the server dies`;
  const next = "Add `pipeline: collector` to firedrill.yaml. If it is the server itself, add `pipeline: scraped`.";
  return [{ link: "evidence", isCertain: false, rules, problem: { ...job.node.placeOf(), message, next } }];
}

/** What a series or its relabelling says of a label may overrule the target, and the user may have written that. */
function contradictedTarget(context: StackContext, job: ScrapeJob): StackProblem[] {
  const { target, pipeline = "scraped" } = context.config.stack;
  if (job.honorLabels || pipeline !== "scraped") return [];
  return Object.entries(target).flatMap(([name, value]) => {
    const isOther = (labels: Labels): boolean => ![value, "", undefined].includes(withoutInternalLabels(labels)[name]);
    const isRewritten = job.metricRelabelling.some(({ targetLabel }) => targetLabel === name);
    if (name === "instance" || isRewritten || !isEvery(job, isOther)) return [];
    return stackProblem(context, {
      link: "evidence",
      rules: name === "job" ? alertsReading(context, namesJob) : undefined,
      place: job.node.placeOf(),
      message: `this gives the server's series ${name}="${knownLabels(job.targets)[0]![name]}", and \`target\` says "${value}"`,
      next: "Make them agree.",
      unless: { vouch: "target", when: "If the deployed files differ from these" },
    });
  });
}

function discoveredJob(context: StackContext, { targets: { kept, discovered } }: ScrapeJob): StackProblem[] {
  const step = discovered[0]?.varying.get("job");
  if (!step || kept.length > 0 || context.config.stack.target.job !== undefined) return [];
  return stackProblem(context, {
    link: "evidence",
    rules: alertsReading(context, namesJob),
    place: step.place,
    message: "this step may take the job label from service discovery, and the rules select on it",
    next: "Write its value under target.job, and the job's own name under prometheus.job.",
    unless: { vouch: "job", when: "If it leaves the label as it is" },
  });
}
