import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { type Located, parseYaml } from "../../base/document.js";
import { MINUTE } from "../../base/duration.js";
import { shippedPath } from "../../base/package-root.js";
import { inputExists, type Source } from "../../base/read.js";
import { validate } from "../../base/validate.js";
import { readShared } from "../../prometheus/files/kubernetes.js";
import type { PrometheusMajor } from "../../prometheus/promql/series.js";
import { namesIn } from "../../prometheus/scrape/exposition.js";
import { readRoutingOptions } from "./alertmanager.js";
import { readBacktestSettings } from "./backtest.js";
import type { Config } from "./config.js";
import { readDrillSettings } from "./drill.js";
import { readExporters } from "./exporters.js";
import { CONFIG_NAMES, withHarmlessBlanksFilled } from "./find.js";
import { findGuesses, withoutTargetMark } from "./guesses.js";
import { nameOrPath } from "./keys.js";
import { chosenProfiles, resolveFamilies } from "./metrics.js";
import { readPlatform } from "./platform.js";
import { readPolicy } from "./policy.js";
import { readScrapeJob } from "./prometheus.js";
import { readPrometheusSettings } from "./prometheus-keys.js";
import { readSamples, sampleAge } from "./sample.js";
import { type ConfigFile, configSchema } from "./schema.js";
import { chooseServer, fileOfServer, serverNamesIn, withOthers } from "./servers.js";
import { inWorld, readWorld } from "./world.js";

export interface ConfigOptions {
  config?: string;
  /** One of the file's `servers`. It is needed if there are several. */
  server?: string | undefined;
  rules?: string[];
  alertmanager?: string;
  major?: PrometheusMajor;
  /** For when neither `major` nor the file names one. */
  defaultMajor?: PrometheusMajor;
}

const referenceFile = (): string => shippedPath("monitoring", "firedrill.yaml");

export function referenceConfig(major?: PrometheusMajor): Config {
  return loadConfig({ config: referenceFile(), major });
}

const ownFile = ({ config }: ConfigOptions): string | undefined =>
  config ?? CONFIG_NAMES.find((name) => inputExists(name));

export function validateConfig(source: Source): Located<ConfigFile> {
  return validate(withHarmlessBlanksFilled(parseYaml(source)), configSchema);
}

/** The names under `servers` in the file that applies. None if it has no such key. */
export function serverNames(options: ConfigOptions = {}): string[] {
  const file = ownFile(options);
  // A pipe can be read only once, and so holds one server for `run`.
  const isPipe = file !== undefined && existsSync(file) && !statSync(file).isFile();
  return file === undefined || isPipe ? [] : serverNamesIn(validateConfig(readShared(file)).value);
}

/** The file that applies, under the command's options. */
export function loadConfig(options: ConfigOptions = {}): Config {
  const file = ownFile(options) ?? (options.rules?.length ? undefined : referenceFile());
  const config = parseConfig(file === undefined ? undefined : readShared(file), options);
  // Our own routes' timers and inhibitions are no demand on a team that only names its routes.
  const isBorrowed = file === referenceFile() && options.config === undefined && options.alertmanager !== undefined;
  if (!isBorrowed) return config;
  return { ...config, page: { ...config.page, once: false }, heartbeat: undefined, expect: Object.create(null) };
}

export function parseConfig(source: Source | undefined, options: ConfigOptions = {}): Config {
  const file = validateConfig(source ?? { file: CONFIG_NAMES[0]!, text: "format: 1" });
  const chosen = chooseServer(file, options.server);
  if (chosen === undefined) return readServer(file, source, options);
  const configs = serverNamesIn(file.value).map((serverName) => ({
    ...readServer(fileOfServer(file, serverName), source, options),
    serverName,
  }));
  return withOthers(configs.find(({ serverName }) => serverName === chosen)!, configs);
}

function readServer(marked: Located<ConfigFile>, source: Source | undefined, options: ConfigOptions): Config {
  const located = { ...marked, value: withoutTargetMark(marked.value) };
  const { value: written, placeOf } = located;
  const near = (path: string): string => (isAbsolute(path) || path === "-" ? path : join(dirname(source!.file), path));
  const major = options.major ?? written.prometheus?.version ?? options.defaultMajor ?? 3;
  const sample = written.sample && readSamples(written.sample.map(near));
  const job = readScrapeJob(located, near, major, sample && namesIn(sample));
  const { labels: target, instances } = job.targets[0]!;
  const section = { ...located, near };
  const usesReferenceMetrics = chosenProfiles(written).includes("reference");
  const exporters = readExporters(located, () => near("."));
  const resolved = resolveFamilies(located, sample);
  const world = readWorld(section);
  return inWorld(written, {
    file: source?.file,
    placeOf,
    ...chainOf(located, source, near, options),
    ...readPrometheusSettings(section, job.intervals),
    routingOptions: readRoutingOptions(section),
    baseline: written.baseline && near(written.baseline),
    dashboard: written.dashboard && near(written.dashboard),
    major,
    intervals: { scrape: MINUTE, evaluation: MINUTE, probe: MINUTE, ...written.intervals, ...job.intervals },
    externalLabels: job.externalLabels,
    queryOffset: job.queryOffset,
    alertRelabelling: job.alertRelabelling,
    alertmanagers: job.alertmanagers,
    targets: job.targets,
    metrics: {
      ...resolved,
      ...readPlatform(section),
      sampleAge: sample && sampleAge(sample, resolved.families, world.traffic.rate),
      target,
      instances,
      replicaLabels: written.replica_labels,
      isUnscraped: job.isUnscraped,
      relabelling: job.relabelling,
      honorLabels: job.honorLabels,
      sample,
      liveJobs: exporters.map(({ labels }) => labels.job!),
    },
    usesReferenceMetrics,
    exporters,
    server: written.server && nameOrPath(written.server, near),
    ...world,
    guesses: findGuesses(marked, sample),
    hasOwnRate: written.traffic?.rate !== undefined || !usesReferenceMetrics,
    ...readPolicy(section),
    drill: readDrillSettings(section),
    backtest: readBacktestSettings(section),
    serverLabels: written.server_labels ?? ["server", "workflow"],
    others: [],
  });
}

/** A user's rules never get our routes. Our rules get theirs, if they give any. */
function chainOf(
  { value: written }: Located<ConfigFile>,
  source: Source | undefined,
  near: (path: string) => string,
  options: ConfigOptions,
): Pick<Config, "rules" | "usesReferenceRules" | "alertmanager"> {
  const isOurs = source !== undefined && resolve(source.file) === referenceFile();
  const alertmanager = options.alertmanager ?? (written.alertmanager && near(written.alertmanager.file));
  if (options.rules?.length) {
    return {
      rules: options.rules,
      usesReferenceRules: false,
      alertmanager: isOurs ? options.alertmanager : alertmanager,
    };
  }
  if (written.rules) return { rules: written.rules.map(near), usesReferenceRules: isOurs, alertmanager };
  const reference = referenceConfig();
  return { rules: reference.rules, usesReferenceRules: true, alertmanager: alertmanager ?? reference.alertmanager };
}
