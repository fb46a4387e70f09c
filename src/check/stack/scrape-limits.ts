// A scrape that passes one of its job's limits fails whole.

import { groupBy } from "../../base/memo.js";
import { readSource } from "../../base/read.js";
import { type Family, labelFields } from "../../model/metrics/family.js";
import { withClashesRenamed } from "../../model/metrics/metrics.js";
import { SCRAPE_LIMITS, type ScrapeJob, type ScrapeLimit } from "../../prometheus/config/job.js";
import { PLACEHOLDER } from "../../prometheus/config/shape.js";
import { byteSize, integer, keyOf, text } from "../../prometheus/files/fields.js";
import { dropLabels, labelKey, withLabels } from "../../prometheus/promql/labels.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { parseExposition } from "../../prometheus/scrape/exposition.js";
import { relabel } from "../../prometheus/scrape/relabel.js";
import type { StackProblem } from "../../prometheus/stack-problem.js";
import type { Config } from "../../setup/config/config.js";
import { type StackContext, stackProblem } from "./problem.js";

/** `unborn` counts the series that a first failure would add. */
type Sizes = Record<ScrapeLimit | "unborn", number>;

const HAS: Record<ScrapeLimit, (size: number) => string> = {
  sample_limit: (size) => `the sample has ${size} series`,
  target_limit: (size) => `the job has ${size} targets`,
  label_limit: (size) => `a series has ${size} labels, with its name and its target's`,
  label_name_length_limit: (size) => `a label's name has ${size} bytes`,
  label_value_length_limit: (size) => `a label's value or a metric's name has ${size} bytes`,
  body_size_limit: (size) => `the sample has ${size} bytes`,
};

export function scrapeLimitProblems(context: StackContext, job: ScrapeJob): StackProblem[] {
  const { config } = context;
  const limits = SCRAPE_LIMITS.flatMap((key) => {
    const node = job.limitAt(key);
    return node && !PLACEHOLDER.test(text(node)) ? [{ key, node }] : [];
  });
  if (limits.length === 0) return [];
  const scrapes = serverScrapes(config).map((path) => sizesOf(path, job, config));
  return limits.flatMap(({ key, node }) => {
    const about = { link: "evidence", place: node.placeOf() } as const;
    const setting = `${keyOf(node)} of ${text(node)}`;
    const unless = { vouch: keyOf(node), when: "If the server stays within it" };
    if (scrapes.length === 0 && key !== "target_limit") {
      const message = `a scrape over the ${setting} fails completely, and there is no sample to check against that limit`;
      return stackProblem(context, { ...about, message, next: "Give a `sample`.", unless });
    }
    const sizes = key === "target_limit" ? [job.targets.kept.length] : scrapes.map((one) => one[key]);
    // A body fails on reaching its limit, and the others on passing theirs.
    const over = sizes.filter((size) => (key === "body_size_limit" ? size >= byteSize(node)! : size > integer(node)!));
    const grown = Math.max(...scrapes.map((one) => one.sample_limit + one.unborn));
    if (over.length === 0 && key === "sample_limit" && grown > integer(node)!) {
      const message = `failures add series, up to ${grown} with the sample's labels, and a scrape over the ${setting} fails completely`;
      return stackProblem(context, { ...about, message, next: "Raise the limit.", unless });
    }
    if (over.length === 0) return [];
    return stackProblem(context, {
      ...about,
      message: `${HAS[key](Math.max(...over))}, so the ${setting} fails the whole scrape`,
      next: "Raise the limit.",
      unless: over.length < sizes.length ? unless : undefined,
    });
  });
}

/** Other exporters' scrapes may be among the samples. */
function serverScrapes({ stack: { samples }, metrics }: Config): string[] {
  const names = metrics.families
    .filter(({ target, exporter }) => !target && exporter === "server")
    .map(({ name }) => name);
  const own = samples.filter((path) => {
    const scrape = parseExposition(readSource(path));
    return names.some((name) => scrape.has(name));
  });
  return own.length > 0 ? own : samples;
}

function sizesOf(path: string, job: ScrapeJob, { metrics, major }: Config): Sizes {
  const source = readSource(path);
  const target = { job: job.name, ...metrics.target, instance: metrics.instances[0] ?? "?" };
  const scrape = parseExposition(source);
  const store = (all: Labels[]): Labels[] =>
    all.flatMap((exposed) => {
      const scraped = job.honorLabels ? withLabels(target, exposed) : withClashesRenamed(exposed, target);
      return [relabel(scraped, job.metricRelabelling, major)].filter((one) => one !== undefined);
    });
  const seriesOf = (name: string): Labels[] =>
    (scrape.get(name)?.series ?? []).map(({ name, labels }) => ({ __name__: name, ...labels }));
  const stored = store([...scrape.keys()].flatMap(seriesOf));
  const unborn = store(metrics.families.flatMap((family) => unbornSeries(family, seriesOf(family.name))));
  const most = (sizes: number[]): number => sizes.reduce((a, b) => Math.max(a, b), 0);
  const bytes = (word: string): number => Buffer.byteLength(word);
  return {
    unborn: unborn.length,
    sample_limit: stored.length,
    target_limit: job.targets.kept.length,
    label_limit: most(stored.map((labels) => Object.keys(labels).length)),
    label_name_length_limit: most(stored.flatMap((labels) => Object.keys(labels)).map(bytes)),
    label_value_length_limit: most(stored.flatMap((labels) => Object.values(labels)).map(bytes)),
    body_size_limit: bytes(source.text),
  };
}

/** One more for each series that the sample has under a single outcome, such as a tool that has never failed. */
function unbornSeries({ labels }: Family, sampled: Labels[]): Labels[] {
  const ofOutcome = Object.keys(labels).filter((name) =>
    labelFields(labels[name]!).some((field) => /^(outcome|http_|error_)/.test(field)),
  );
  if (ofOutcome.length === 0) return [];
  const alike = groupBy(sampled, (one) => labelKey(dropLabels(one, ofOutcome)));
  return [...alike.values()].filter(({ length }) => length === 1).flat();
}
