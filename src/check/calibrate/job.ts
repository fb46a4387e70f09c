// Which of Prometheus's jobs scrapes the pages that were calibrated.

import { jobName, type PrometheusFile } from "../../prometheus/config/file.js";
import { readJob } from "../../prometheus/config/job.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";

export interface JobTargets {
  name: string;
  /** Each static target's address, and the `job` label that its series get. */
  targets: { address: string; job: string }[];
}

export function jobTargets(file: PrometheusFile, major: PrometheusMajor): JobTargets[] {
  return file.jobs.map((node) => ({
    name: jobName(node),
    targets: readJob(node, file, major).targets.kept.map((labels) => ({
      address: labels.__address__ ?? "",
      job: labels.job ?? "",
    })),
  }));
}

const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\]|host\.docker\.internal)(?=:)/;

function addressOf(url: URL): string {
  return `${url.hostname}:${url.port || (url.protocol === "https:" ? 443 : 80)}`.replace(LOOPBACK, "localhost");
}

/**
 * The one job with a page's address. A page on this machine may be a container's, which Prometheus knows by another
 * host. There the port will do, if the job or its host also has one of `words` in its name.
 */
export function jobScraping(
  urls: string[],
  jobs: JobTargets[],
  words: string[],
): { name: string; job: string } | undefined {
  const pages = urls.map((url) => addressOf(new URL(url)));
  const portOf = (address: string): string => address.slice(address.lastIndexOf(":"));
  const matching = (fits: (target: string, page: string, name: string) => boolean): { name: string; job: string }[] =>
    jobs.flatMap(({ name, targets }) => {
      const found = targets.find(({ address }) =>
        pages.some((page) => fits(address.replace(LOOPBACK, "localhost"), page, name)),
      );
      return found ? { name, job: found.job } : [];
    });
  const isNamed = (text: string): boolean => words.some((word) => text.toLowerCase().includes(word.toLowerCase()));
  const exact = matching((target, page) => target === page);
  const found =
    exact.length > 0
      ? exact
      : matching(
          (target, page, name) =>
            page.startsWith("localhost:") && portOf(target) === portOf(page) && isNamed(`${name} ${target}`),
        );
  return found.length === 1 ? found[0] : undefined;
}
