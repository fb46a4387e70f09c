// Renews the copies that firedrill.yaml names. What the user has chosen there stays as it is.

import { InputError } from "../../../base/problem.js";
import { readSource, type Source } from "../../../base/read.js";
import { recentJobs, runningPrometheus } from "../../../prometheus/api/inventory.js";
import type { Api } from "../../../prometheus/api/request.js";
import { loadRouting } from "../../../prometheus/routing/load.js";
import { inspectRules } from "../../../prometheus/rules/load.js";
import type { MonitoringFinding } from "../../../report/findings.js";
import type { Config } from "../../../setup/config/config.js";
import { MOST_REPLICAS } from "../../../setup/config/world.js";
import { YamlEditor } from "../../calibrate/edit.js";
import type { Ask } from "../ask.js";
import { portable } from "../scrape.js";
import { readRules } from "./loaded-rules.js";
import { type Mask, SAVED_MARK } from "./saved-file.js";
import { savedPrometheus } from "./saved-prometheus.js";
import { savedRoutes } from "./saved-routes.js";
import { serverTargets } from "./server-targets.js";
import { labelUses, type RunningJob, readJob } from "./targets.js";

interface Renewal {
  /** One for each server. */
  configs: Config[];
  mask: Mask;
  ask: Ask;
  problems: MonitoringFinding[];
}

const isCopy = ({ text }: Source): boolean => text.startsWith(SAVED_MARK);

export async function renewedRoutes(api: Api, { configs: [config], mask }: Renewal): Promise<Source> {
  const file = config!.alertmanager;
  if (file !== undefined && isCopy(readSource(file))) return { ...(await savedRoutes(api, mask)), file };
  throw new InputError({
    ...config!.placeOf(["alertmanager"]),
    message: "this config names no saved copy of the routes",
    next: "Leave out --alertmanager.",
  });
}

/** The copies of the rules and of the settings, and firedrill.yaml. `routes` are the renewed ones, if any. */
export async function renewedStack(api: Api, routes: Source | undefined, renewal: Renewal): Promise<Source[]> {
  const { configs, mask, ask, problems } = renewal;
  const config = configs[0]!;
  const { sources } = inspectRules(config.usesReferenceRules ? [] : config.rules, config.major).ruleSet;
  const own = [...new Set(sources.filter((one) => !isCopy(one)).map(({ file }) => portable(file)))];
  const copy = sources.find(isCopy)?.file;
  const prometheus = await runningPrometheus(api);
  const { loaded, section } = await readRules(api, prometheus, own, { mask, problems, renewing: { copy } });
  if (loaded.length === 0)
    throw new InputError({
      message: "this Prometheus shows no loaded rule, so nothing was renewed",
      next: "Check the URL and the tenant.",
    });

  let source = readSource(config.file!);
  const set = (base: string[], key: string, change: (old: unknown) => unknown): void => {
    const editor = new YamlEditor(source, base);
    const before = editor.toString();
    editor.set([key], change(editor.get([key])));
    if (editor.toString() !== before) source = { ...source, text: editor.toString() };
  };
  const { saved, leftOut } = section;
  if (saved && !copy) set([], "rules", (old) => [old ?? [], saved.file].flat());
  if (leftOut.length > 0) set([], "left_out", (old) => [...new Set([old ?? [], leftOut].flat())]);
  const files = saved ? [saved] : [];

  const { file } = config.stack;
  if (file === undefined || !isCopy(readSource(file))) return [...files, source];
  if (!prometheus)
    throw new InputError({
      file,
      message: "this was saved from a Prometheus that showed its config, and this one doesn't",
      next: "Give the URL that init was first given.",
    });
  const routed = routes ?? config.alertmanager;
  const uses = labelUses(section.ruleSet, routed === undefined ? undefined : loadRouting(routed));
  const servers: RunningJob[] = [];
  for (const { metrics, stack, serverName, placeOf } of configs) {
    const name = metrics.target.job!;
    if (servers.some(({ job }) => job === name))
      throw new InputError({ ...placeOf([]), message: `${file} can't be renewed for two servers of one job` });
    const job = await readJob(api, name, await serverTargets(api, name, stack.target, ask), prometheus, uses);
    servers.push(job);
    if ((metrics.pipeline ?? "scraped") !== "scraped") continue;
    const base = serverName === undefined ? [] : ["servers", serverName];
    set(base, "replicas", () => Math.min(job.groups[0]!.instances.length, MOST_REPLICAS));
    set(base, "replica_labels", () => job.replicaLabels);
  }
  if (prometheus.major !== config.major)
    problems.push({
      ...config.placeOf(["prometheus", "version"]),
      message: `the running Prometheus is of version ${prometheus.major}, and the rules are tested as in ${config.major}`,
    });
  const settings = savedPrometheus(prometheus, {
    servers,
    jobs: await recentJobs(api),
    ruleFiles: section.paths,
    mask,
  });
  return [...files, { ...settings, file }, source];
}
