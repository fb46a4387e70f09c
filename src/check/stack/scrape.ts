// What keeps the server's series out of Prometheus.

import { formatDuration, parseDuration } from "../../base/duration.js";
import { jobName, type PrometheusFile } from "../../prometheus/config/file.js";
import { readJob, type ScrapeJob } from "../../prometheus/config/job.js";
import { knownLabels, withoutInternalLabels } from "../../prometheus/config/targets.js";
import { keyOf, text } from "../../prometheus/files/fields.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import { PLATFORM_JOB } from "../../setup/config/deployed.js";
import { fitsTarget } from "../../setup/config/prometheus.js";
import type { RuleInput } from "../rules/input.js";
import { federationProblems } from "./federation.js";
import { identityProblems } from "./identity.js";
import { alertsReading, type StackContext, stackProblem } from "./problem.js";
import { scrapeLimitProblems } from "./scrape-limits.js";
import { SHORTEST_TIMEOUT, targetProblems } from "./targets.js";

export function scrapeProblems(context: StackContext): StackProblem[] {
  const { file, job, config } = context;
  if (config.stack.pipeline === "pushed") return [];
  return [
    ...(file ? [...missingJob(context, file), ...otherJobs(context, file)] : []),
    ...(job
      ? [
          lostTargets,
          identityProblems,
          federationProblems,
          scrapeLimitProblems,
          shortTimeout,
          convertedHistograms,
        ].flatMap((find) => find(context, job))
      : []),
  ];
}

function missingJob(context: StackContext, file: PrometheusFile): StackProblem[] {
  const { job, config } = context;
  const isNamed = (config.stack.job ?? config.stack.target.job) !== undefined;
  if (job && (isNamed || !PLATFORM_JOB.test(job.name))) return [];
  return stackProblem(context, {
    link: "evidence",
    place: file.document.placeOf(["scrape_configs"]),
    message: job
      ? `the only job is "${job.name}", so nothing seems to scrape the server`
      : "no job here scrapes the server",
    next: "Add one.",
    unless: { vouch: "scrape_configs", when: "If its series arrive another way" },
  });
}

function lostTargets(context: StackContext, { name, node, targets }: ScrapeJob): StackProblem[] {
  const { stack } = context.config;
  const lacks = `"${name}" has no target for the server`;
  const kept = targets.kept.filter((labels) => fitsTarget(withoutInternalLabels(labels), stack));
  // With none lost, a `target` that fits none is the user's own spelling of one that is kept.
  const ours = targets.lost.length > 0 ? { ...targets, kept } : targets;
  return targetProblems(context, ours, { link: "evidence", lacks, place: node.placeOf() });
}

/** A gateway, a monitor or an agent has a job of its own. */
function otherJobs(context: StackContext, file: PrometheusFile): StackProblem[] {
  const { config, job: ours } = context;
  const jobOf = ({ target, exporter }: RuleInput["families"][number]): string => target?.job ?? `mcp-${exporter}`;
  const others = config.metrics.families.filter(({ target, exporter }) => target?.job ?? exporter !== "server");
  return [...new Set(others.map(jobOf))].flatMap((name) => {
    const families = others.filter((family) => jobOf(family) === name);
    const rules = alertsReading(context, (input) => input.families.some((family) => families.includes(family)));
    if (rules.length === 0 || name === ours?.name) return [];
    const jobs = file.jobs.map((node) => readJob(node, file, config.major));
    const job = jobs.find(
      ({ node, targets }) => jobName(node) === name || knownLabels(targets).some(({ job }) => job === name),
    );
    if (job) {
      const subject = { link: "evidence", rules, lacks: `"${name}" has no target`, place: job.node.placeOf() } as const;
      return targetProblems(context, job.targets, subject);
    }
    if (!families.some(({ target }) => target?.job)) return [];
    return stackProblem(context, {
      link: "evidence",
      rules,
      place: file.document.placeOf(["scrape_configs"]),
      message: `no job here is named "${name}", which should scrape ${families[0]!.name}`,
      next: "Add it.",
      unless: { vouch: name, when: "If its series arrive another way" },
    });
  });
}

function shortTimeout(context: StackContext, { node, targets, timeout: written }: ScrapeJob): StackProblem[] {
  const timeout = parseDuration(knownLabels(targets)[0]?.__scrape_timeout__ ?? (written ? text(written) : ""));
  if (timeout === undefined || timeout >= SHORTEST_TIMEOUT) return [];
  const key = written ? keyOf(written) : "scrape_timeout";
  return stackProblem(context, {
    link: "evidence",
    place: (written ?? node).placeOf(),
    message: `every scrape that takes over ${formatDuration(timeout)} fails`,
    next: `Lengthen ${key}.`,
    unless: { vouch: key, when: "If the server always answers sooner" },
  });
}

function convertedHistograms(context: StackContext, { convertsHistograms }: ScrapeJob): StackProblem[] {
  if (!convertsHistograms) return [];
  return stackProblem(context, {
    link: "evidence",
    rules: alertsReading(context, ({ families }) =>
      families.some(({ type, target }) => type === "histogram" && !target),
    ),
    place: convertsHistograms.placeOf(),
    message: "Prometheus converts the server's histograms, and stores no _bucket, _count or _sum series",
    next: `Add "${context.file ? "always_scrape_classic_histograms" : "scrapeClassicHistograms"}: true".`,
  });
}
