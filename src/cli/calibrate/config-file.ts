// firedrill.yaml as `calibrate` reads it: its metrics and sample may be out of date, which is what it is there to mend.

import { existsSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { attemptInto } from "../../base/attempt.js";
import type { Located } from "../../base/document.js";
import { readSource, type Source } from "../../base/read.js";
import { type JobTargets, jobScraping, jobTargets } from "../../check/calibrate/job.js";
import type { PageAddress } from "../../real/calibrate/options.js";
import { CONFIG_NAMES } from "../../setup/config/find.js";
import { validateConfig } from "../../setup/config/load.js";
import { readPrometheus } from "../../setup/config/prometheus.js";
import type { ConfigFile } from "../../setup/config/schema.js";
import { chooseServer, fileOfServer, serverNamesIn } from "../../setup/config/servers.js";
import { usage } from "../target-options.js";

export interface OpenConfig {
  source: Source;
  /** The one of its `servers` that is meant. `written` is then the file as that server sees it. */
  server: string | undefined;
  written: ConfigFile;
  /** A path in the file, as a path from here. */
  near(path: string): string;
}

export function validated(source: Source, server: string | undefined): Located<ConfigFile> {
  return fileOfServer(validateConfig(source), server);
}

export function openConfig(given: string | undefined, wanted?: string): OpenConfig {
  const file = given ?? CONFIG_NAMES.find((name) => existsSync(name));
  if (file === undefined || file === "-")
    throw usage(
      "there is no firedrill.yaml to calibrate",
      "Run `mcp-firedrill init` first, or name the file with --config.",
    );
  const source = readSource(file);
  const server = chooseServer(validateConfig(source), wanted);
  return {
    source,
    server,
    written: validated(source, server).value,
    near: (path) => (isAbsolute(path) ? path : join(dirname(file), path)),
  };
}

/** None if the config names no prometheus.yml. `run` tells of one that can't be read. */
export function staticJobs({ written: { prometheus }, near }: OpenConfig): JobTargets[] {
  const { file, version = 3 } = prometheus ?? {};
  return (file && attemptInto([])(() => jobTargets(readPrometheus(near(file)), version))) || [];
}

/** One server's scrape must not become another's sample. */
export function refuseOtherServersPages(config: OpenConfig, pages: PageAddress[]): void {
  if (config.server === undefined) return;
  const urls = pages.filter(({ isGateways }) => !isGateways).map(({ url }) => url);
  const scraper = jobScraping(urls, staticJobs(config), []);
  const file = validateConfig(config.source);
  const owners = serverNamesIn(file.value).filter((name) => {
    const { prometheus, target } = fileOfServer(file, name).value;
    return scraper && (prometheus?.job ? prometheus.job === scraper.name : target?.job === scraper.job);
  });
  if (owners.length > 0 && !owners.includes(config.server))
    throw usage(
      `--metrics is a target of the job "${scraper!.name}", which is that of ${owners[0]}, and not of ${config.server}`,
      `Give --server ${owners[0]}, or the page of ${config.server}.`,
    );
}
