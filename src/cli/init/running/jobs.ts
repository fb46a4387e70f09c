// Which of a running Prometheus's jobs are the servers to set up.

import { InputError } from "../../../base/problem.js";
import { didYouMean } from "../../../base/suggest.js";
import { seriesNames } from "../../../model/metrics/family.js";
import { REFERENCE } from "../../../model/metrics/reference.js";
import { instantQuery } from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import type { Ask } from "../ask.js";
import { askForJobs, hasServersName } from "../servers.js";

/** Matchers for the metrics that an MCP server seems to have. They select few series. */
export const OF_A_SERVER = '__name__=~"(.+[_.])?(mcp|tool|tools)[_.].+", __name__!~".*_bucket|.*:.*"';

/** A monitor and an agent have metrics about a server, but are not servers themselves. */
const isOfWatcher = (name: string): boolean =>
  /^(mcp[_.]client|agent)[_.]/.test(name) ||
  REFERENCE.some((family) => family.exporter !== "server" && seriesNames(family).includes(name));

/** Those that were named, or the only job that can be meant, or else the user's answer. */
export async function chooseJobs(api: Api, all: string[], named: string[], ask: Ask): Promise<string[]> {
  const unknown = named.find((job) => !all.includes(job));
  if (unknown !== undefined)
    throw new InputError({ message: `Prometheus has no job "${unknown}"`, next: didYouMean(unknown, all) });
  if (named.length > 0) return named;
  if (all.length === 0)
    throw new InputError({
      message: "Prometheus has no series with a job label",
      next: "Check the URL and the tenant.",
    });
  const signs = (await instantQuery(api, `count by (job, __name__) ({${OF_A_SERVER}})`)).map(({ labels }) => labels);
  const measured = all.filter((job) => signs.some((one) => one.job === job && !isOfWatcher(one.__name__!)));
  const isWatcher = (job: string): boolean => signs.some((one) => one.job === job);
  const likely = all.filter((job) => measured.includes(job) || (hasServersName(job) && !isWatcher(job)));
  if (measured.length === 1 && likely.length === 1) return measured;
  return askForJobs(likely, all, ask);
}
