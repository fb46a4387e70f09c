// Which servers to set up, and what in the repository belongs to which. One's sample never goes with another's job.

import { attemptInto } from "../../base/attempt.js";
import { LIMITS } from "../../base/limits.js";
import { InputError } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { listed } from "../../base/words.js";
import { jobScraping, jobTargets } from "../../check/calibrate/job.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import { namesIn } from "../../prometheus/scrape/exposition.js";
import { readPrometheus } from "../../setup/config/prometheus.js";
import type { Ask } from "./ask.js";
import { isPlatformSeries } from "./platform-section.js";
import type { GivenSample } from "./scrape.js";

/** A job that a server is to be set up for. One that `isNamed` is no guess. Without a `job`, it is still to be found. */
export interface Pairing {
  job?: string | undefined;
  isNamed: boolean;
  sample: GivenSample | undefined;
  others: string[];
}

const NO_SERVER = /monitor|agent|client|probe|blackbox|exporter|redis|postgres|mysql|[-_]db\b/i;

export const hasServersName = (job: string): boolean => /mcp/i.test(job) && !NO_SERVER.test(job);

/** Its key under `servers`. */
export const serverNameOf = (job: string): string => job.replace(/[^\w-]+/g, "-").replace(/^[_-]+/, "") || "server";

export const stemOf = (kind: string, job: string, jobs: string[]): string =>
  jobs.length > 1 ? `${serverNameOf(job)}.${kind}` : kind;

export function refuseUnfitJobs(jobs: string[]): void {
  const names = jobs.map(serverNameOf);
  const twice = jobs.find((_, i) => names.indexOf(names[i]!) < i);
  if (twice !== undefined)
    throw new InputError({ message: `--job names "${twice}" twice`, next: "Give each job once." });
  if (jobs.length > LIMITS.servers)
    throw new InputError({
      message: `that is more than the limit of ${LIMITS.servers} servers`,
      next: "Set up the rest in another folder.",
    });
}

/** Nothing is picked for the user: with no answer, it lists the choices. */
export async function askForJobs(likely: string[], all: string[], ask: Ask): Promise<string[]> {
  const choices = likely.length > 0 ? likely : all;
  const split = (answer: string): string[] =>
    all.includes(answer) ? [answer] : answer.split(/[\s,]+/).filter(Boolean);
  const answer = await ask({
    text: `Which job is the MCP server's? For several servers, give each one's.\n  (${choices.slice(0, 40).join(", ")})`,
    guess: "",
    needsTyping: true,
    check: (given) => split(given).flatMap((job) => (all.includes(job) ? [] : didYouMean(job, all)))[0],
  });
  if (!answer.isGuess) return [...new Set(split(answer.value))];
  throw new InputError({
    message:
      likely.length > 0
        ? `${listed(likely, 20)} ${likely.length > 1 ? "may each" : "may"} be an MCP server's job`
        : "no job has metrics that show it to be an MCP server's",
    next: `Name it with --job, or several to set up each. ${didYouMean("", choices)}`,
  });
}

/** By job. With several jobs, each sample must say whose it is. */
export function pairedByName(samples: GivenSample[], jobs: string[]): Map<string, GivenSample> {
  const paired = new Map<string, GivenSample>();
  for (const sample of samples) {
    const job = sample.job ?? (jobs.length === 1 ? jobs[0]! : refuseUnpaired(sample, jobs));
    if (paired.has(job))
      throw new InputError({ message: `"${job}" is given two samples`, next: "Give one for each job." });
    paired.set(job, sample);
  }
  return paired;
}

function refuseUnpaired({ source }: GivenSample, jobs: string[]): never {
  throw new InputError({
    file: source.file,
    message: `nothing shows whether this is a scrape of ${listed(jobs, 20).replace(/ and (?=\S+$)/, " or ")}`,
    next: `Put its job before it, as in --sample ${jobs[0]}=FILE.`,
  });
}

/** From the files alone. `named` are the jobs that the command names. */
export async function pairServers(
  named: string[],
  samples: GivenSample[],
  files: string[],
  selectors: Selector[],
  ask: Ask,
): Promise<Pairing[]> {
  const scraping = files.flatMap((file) => attemptInto([])(() => jobTargets(readPrometheus(file), 3)) ?? []);
  const scraperOf = ({ url }: GivenSample): string | undefined =>
    url === undefined ? undefined : jobScraping([url], scraping, [])?.name;
  const isServers = (job: string): boolean =>
    hasServersName(job) || (!NO_SERVER.test(job) && namesReadOf(job, selectors).some((name) => /tool|mcp/i.test(name)));
  const inRules = selectors.flatMap(({ matchers }) =>
    matchers.flatMap(({ name, op, value }) => (name === "job" && op === "=" ? value : [])),
  );
  const known = scraping.length > 0 ? scraping.map(({ name }) => name) : inRules;
  const likely = [...new Set([...named, ...known.filter(isServers)])];
  const shown = (sample: GivenSample): string | undefined =>
    scraperOf(sample) ?? jobByMetrics(sample, likely, selectors);
  const pairing = (job: string | undefined, isNamed: boolean, sample?: GivenSample): Pairing => ({
    ...{ job, isNamed, sample },
    others: job === undefined ? [] : likely.filter((other) => other !== job),
  });

  if (named.length > 0) {
    const paired = pairedByName(
      samples.map((one) => ({
        ...one,
        job: one.job ?? (named.length > 1 ? named.find((job) => job === shown(one)) : undefined),
      })),
      named,
    );
    for (const [job, sample] of paired) {
      const owner = scraperOf(sample);
      if (owner !== undefined && owner !== job)
        throw new InputError({
          file: sample.source.file,
          message: `this is a target of the job "${owner}", and not of "${job}"`,
          next: "Give each job its own server's page.",
        });
    }
    return named.map((job) => pairing(job, true, paired.get(job)));
  }
  if (samples.length > 1) {
    const jobs = samples.map((sample) => shown(sample) ?? refuseUnpaired(sample, likely.length > 0 ? likely : ["JOB"]));
    const paired = pairedByName(
      samples.map((sample, i) => ({ ...sample, job: jobs[i] })),
      jobs,
    );
    return jobs.map((job) => pairing(job, false, paired.get(job)));
  }
  const [sample] = samples;
  const job = sample && (likely.length > 1 ? shown(sample) : scraperOf(sample));
  if (!sample || job !== undefined || likely.length < 2) return [pairing(job, false, sample)];
  const answer = await ask({
    text: "Which job's server is the sample from?",
    guess: "",
    choices: [...new Set(known)],
    needsTyping: true,
  });
  return [pairing(answer.isGuess ? refuseUnpaired(sample, likely) : answer.value, true, sample)];
}

function namesReadOf(job: string, selectors: Selector[]): string[] {
  return selectors
    .filter(({ matchers }) => matchers.some(({ name, op, value }) => name === "job" && op === "=" && value === job))
    .flatMap(({ name }) => (name === undefined || name === "up" || isPlatformSeries(name) ? [] : name));
}

/**
 * The only job that the sample's metrics are named after. Or else the only one whose rules don't read other metrics
 * alone.
 */
function jobByMetrics({ sample }: GivenSample, jobs: string[], selectors: Selector[]): string | undefined {
  const names = namesIn(sample);
  const bearing = jobs.filter((job) => [...names].some((name) => isNamedAfter(name, job, jobs)));
  if (bearing.length === 1) return bearing[0];
  const possible = jobs.filter((job) => {
    const read = namesReadOf(job, selectors);
    return read.length === 0 || read.some((name) => names.has(name));
  });
  return possible.length === 1 ? possible[0] : undefined;
}

const wordsOf = (text: string): string[] => text.toLowerCase().split(/[^a-z\d]+/);
const COMMON_WORDS = ["", "mcp", "server", "http", "tool", "tools", "api", "service", "metrics", "prod"];

/** Whether the text has a word of this job's name that none of the other `jobs` has. */
export function isNamedAfter(text: string, job: string, jobs: string[]): boolean {
  const taken = [...COMMON_WORDS, ...jobs.filter((other) => other !== job).flatMap(wordsOf)];
  return wordsOf(job).some((word) => !taken.includes(word) && wordsOf(text).includes(word));
}

/** Whether a selector is about one of the `others`, and not about this job. */
export function isOfOthers({ name = "", matchers }: Selector, job: string, others: string[]): boolean {
  const onJob = matchers.filter((one) => one.name === "job");
  const takes = (one: string): boolean => onJob.every(({ test }) => test(one));
  if (onJob.length > 0 && takes(job) !== others.some(takes)) return !takes(job);
  const texts = [name, ...matchers.filter(({ op }) => !op.startsWith("!")).map(({ value }) => value)];
  const names = (one: string): boolean => texts.some((text) => isNamedAfter(text, one, [job, ...others]));
  return !names(job) && others.some(names);
}
