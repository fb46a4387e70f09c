// A prometheus.yml with what bears on the servers' alerts. It is made of known keys alone, so that no secret gets in.

import { formatDuration, parseDuration } from "../../../base/duration.js";
import type { Source } from "../../../base/read.js";
import type { RunningPrometheus } from "../../../prometheus/api/inventory.js";
import { jobName } from "../../../prometheus/config/file.js";
import { SCRAPE_LIMITS } from "../../../prometheus/config/job.js";
import { items, text, textMap } from "../../../prometheus/files/fields.js";
import type { Yaml, YamlMap } from "../../../prometheus/files/yaml.js";
import { dropLabels } from "../../../prometheus/promql/labels.js";
import type { Labels } from "../../../prometheus/promql/series.js";
import { type Mask, savedYaml } from "./saved-file.js";
import type { RunningJob } from "./targets.js";

const OF_SCRAPES = [...SCRAPE_LIMITS, "convert_classic_histograms_to_nhcb", "always_scrape_classic_histograms"];
const OF_GLOBAL = ["scrape_interval", "evaluation_interval", "rule_query_offset", ...OF_SCRAPES];

/** Stands for targets that aren't listed. */
const DISCOVERED = { dns_sd_configs: [{ names: ["discovered.invalid"] }] };
const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i;

interface Contents {
  servers: RunningJob[];
  /** Every job that has series. */
  jobs: string[];
  ruleFiles: string[];
  mask: Mask;
}

export function savedPrometheus({ config, hasAlertmanager }: RunningPrometheus, contents: Contents): Source {
  const { servers, jobs, ruleFiles, mask } = contents;
  const [global, alerting, pools] = [config.at("global"), config.at("alerting"), items(config.at("scrape_configs"))];
  const masked = (labels: Labels): Labels | undefined =>
    Object.keys(labels).length > 0
      ? Object.fromEntries(Object.entries(labels).map(([name, value]) => [name, mask(value)]))
      : undefined;
  const relabelling = (list: Yaml): YamlMap[] | undefined =>
    list.value ? items(list).map((step) => relabellingStep(step, mask)) : undefined;
  const targetsOf = (node: Yaml | undefined): object => {
    const groups = (node && staticGroups(node))?.map(({ targets, labels }) => ({ targets, labels: masked(labels) }));
    return groups ? { static_configs: groups } : DISCOVERED;
  };

  const ours = servers.map(({ job, groups, pool, addresses, interval, stranger }) => ({
    job_name: job,
    scrape_interval: interval && formatDuration(interval),
    // Relabelling may have shortened the interval.
    ...(pool && picked(pool, parseDuration(text(pool.at("scrape_timeout")))! > interval! ? [] : ["scrape_timeout"])),
    ...(pool && picked(pool, ["honor_labels", ...OF_SCRAPES])),
    static_configs: [...groups, ...(stranger ? [{ labels: stranger, instances: ["discovered.invalid"] }] : [])].flatMap(
      ({ labels, instances }) =>
        instances.map((instance) => {
          const address =
            [addresses.get(instance) ?? "", instance].find((one) => HOST_AND_PORT.test(one)) ?? "unknown.invalid";
          const own = { ...dropLabels(labels, ["job"]), ...(instance && address !== instance && { instance }) };
          return { targets: [address], labels: masked(own) };
        }),
    ),
    metric_relabel_configs: pool && relabelling(pool.at("metric_relabel_configs")),
  }));
  const others = jobs
    .filter((job) => !servers.some((server) => server.job === job))
    .map((job) => {
      const pool = pools.find((one) => jobName(one) === job);
      return { job_name: job, ...(pool && picked(pool, ["honor_labels"])), ...targetsOf(pool) };
    });
  const alertmanagers = items(alerting.at("alertmanagers")).map((entry) => ({
    ...picked(entry, ["api_version", "timeout"]),
    ...targetsOf(entry),
    alert_relabel_configs: relabelling(entry.at("alert_relabel_configs")),
  }));
  const about = [
    "from a running Prometheus. It is for tests, and can't be deployed.",
    "The servers' targets are listed with the labels that they had. `discovered.invalid` stands for targets that are not listed.",
  ];
  return savedYaml("prometheus", about, {
    global: { ...picked(global, OF_GLOBAL), external_labels: masked(textMap(global.at("external_labels"))) },
    rule_files: ruleFiles,
    alerting: {
      alert_relabel_configs: relabelling(alerting.at("alert_relabel_configs")),
      alertmanagers: hasAlertmanager ? alertmanagers : [],
    },
    scrape_configs: [...ours, ...others],
  });
}

/** Those of these keys that are not off. */
function picked(node: Yaml, keys: readonly string[]): YamlMap {
  const entries = keys.map((key) => [key, node.at(key).value]);
  return Object.fromEntries(entries.filter(([, value]) => typeof value === "string" && !/^(false|0s?)$/.test(value)));
}

/** Undefined unless the config alone tells the targets, and each is a plain address. */
function staticGroups(node: Yaml): { targets: string[]; labels: Labels }[] | undefined {
  if (Object.keys(node.value ?? {}).some((key) => key === "relabel_configs" || key.endsWith("_sd_configs")))
    return undefined;
  const groups = items(node.at("static_configs")).map((group) => ({
    targets: items(group.at("targets")).map(text),
    labels: Object.fromEntries(Object.entries(textMap(group.at("labels"))).filter(([name]) => !name.startsWith("__"))),
  }));
  const addresses = groups.flatMap(({ targets }) => targets);
  return addresses.length > 0 && addresses.every((one) => HOST_AND_PORT.test(one)) ? groups : undefined;
}

/** Prometheus prints a default, and may leave out an empty text, which a file would turn into the default. */
function relabellingStep(step: Yaml, mask: Mask): YamlMap {
  const written = step.value as YamlMap;
  return {
    ...written,
    ...(["replace", "labelmap"].includes(text(step.at("action"))) && {
      replacement: mask(text(step.at("replacement"))),
    }),
    ...(items(step.at("source_labels")).length > 1 && { separator: text(step.at("separator")) }),
  };
}
