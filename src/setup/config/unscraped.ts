// The series that no job of prometheus.yml can give.
import { readJob, type ScrapeJob } from "../../prometheus/config/job.js";
import { withoutInternalLabels } from "../../prometheus/config/targets.js";
import { items } from "../../prometheus/files/fields.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import type { Labels, PrometheusMajor } from "../../prometheus/promql/series.js";
import type { DeployedPrometheus } from "./deployed.js";
import type { StatedStack } from "./prometheus-keys.js";

export type IsUnscraped = (matchers: readonly Matcher[]) => boolean;

/** Undefined where series may come from elsewhere. `sampled` has the names that the server exports. */
export function unscrapedTest(
  { file, job: ours }: DeployedPrometheus,
  stack: StatedStack,
  major: PrometheusMajor,
  sampled: ReadonlySet<string> | undefined,
): IsUnscraped | undefined {
  if (!file || file.hasOtherJobs || items(file.document.at("remote_read")).length > 0) return undefined;
  if (stack.hasRulesElsewhere || stack.pipeline === "pushed" || stack.vouched.includes("scrape_configs"))
    return undefined;
  let jobs: ScrapeJob[] | undefined;
  return (matchers) => {
    const name = matchers.find((one) => one.name === "__name__" && one.op === "=")?.value;
    // Rules that aren't under test may write these.
    if (name === undefined || name.includes(":") || name.startsWith("ALERTS")) return false;
    if (matchers.some((one) => one.op === "=" && stack.vouched.includes(one.value))) return false;
    jobs ??= file.jobs.map((node) => readJob(node, file, major));
    const isOfScrape = name === "up" || name.startsWith("scrape_");
    const lacksName = (job: ScrapeJob): boolean =>
      job.name === ours?.name &&
      (stack.pipeline ?? "scraped") === "scraped" &&
      sampled?.has(name) === false &&
      !rewrites(job, "__name__");
    const gives = (job: ScrapeJob): boolean =>
      (isOfScrape && hasTarget(job, matchers, () => false)) ||
      (!lacksName(job) &&
        (!isOfScrape || relaysScrapes(job)) &&
        hasTarget(job, matchers, (label, target) => job.honorLabels || !(label in target) || rewrites(job, label)));
    return !jobs.some(gives);
  };
}

const rewrites = ({ metricRelabelling }: ScrapeJob, label: string): boolean =>
  metricRelabelling.some(
    ({ action, targetLabel }) => action === "labelmap" || targetLabel === label || targetLabel.includes("$"),
  );

/** Federation and collectors pass on the `up` of other jobs. */
const relaysScrapes = ({ honorLabels, name }: ScrapeJob): boolean => honorLabels && !/push.?gateway/i.test(name);

/** Whether the matchers may select one of its targets. `isOpen` tells the labels that a series may give itself. */
function hasTarget(
  { targets: { kept, discovered, isFromFiles }, node }: ScrapeJob,
  matchers: readonly Matcher[],
  isOpen: (label: string, target: Labels) => boolean,
): boolean {
  const fits = (target: Labels, isKnown: (label: string) => boolean): boolean =>
    matchers.every(
      ({ name, test }) => name === "__name__" || !isKnown(name) || isOpen(name, target) || test(target[name] ?? ""),
    );
  const isFreeForm = isFromFiles || items(node.at("http_sd_configs")).length > 0;
  return (
    kept.some((labels) => fits(withoutInternalLabels(labels), () => true)) ||
    discovered.some(({ labels }) => isFreeForm || fits(labels, (label) => label in labels))
  );
}
