import { existsSync } from "node:fs";
import { attemptInto } from "../../base/attempt.js";
import { InputError } from "../../base/problem.js";
import { readSource, type Source } from "../../base/read.js";
import { createText, writeText } from "../../base/write.js";
import { monitoringProblems } from "../../check/rules/problems.js";
import { Redactor } from "../../mcp/probe/redact.js";
import { type Api, ApiError } from "../../prometheus/api/request.js";
import type { Labels } from "../../prometheus/promql/series.js";
import { loadRouting } from "../../prometheus/routing/load.js";
import { describeProblems, type MonitoringFinding } from "../../report/findings.js";
import { mergedFindings } from "../../report/merge.js";
import { CONFIG_NAMES } from "../../setup/config/find.js";
import { loadConfig, serverNames } from "../../setup/config/load.js";
import { type ApiFlags, apiOf } from "../api-options.js";
import type { Ask } from "./ask.js";
import { findMonitoringFiles } from "./discover.js";
import { countGuesses } from "./draft.js";
import { draftConfig, stackInFiles } from "./draft-config.js";
import { renewedRoutes, renewedStack } from "./running/refresh.js";
import { freeName, maskWith } from "./running/saved-file.js";
import { savedRoutes } from "./running/saved-routes.js";
import { readStack } from "./running/stack.js";
import { type GivenSample, isUrl, portable, takeScrape } from "./scrape.js";
import { refuseUnfitJobs, stemOf } from "./servers.js";
import { workflowFile } from "./workflow.js";

/** `alertmanager` is a file or a URL. */
export interface InitOptions extends ApiFlags {
  sample?: string | string[];
  job?: string[];
  target?: string[];
  rules?: string[];
  refresh?: boolean;
  onProgress?(done: number, total: number): void;
}

export interface InitResult {
  findings: MonitoringFinding[];
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  /** How many mappings of the new firedrill.yaml have `guess: true`. */
  guesses: number;
}

/** Sets up the current folder. Nothing is written until every question has its answer. */
export async function init(options: InitOptions, ask: Ask): Promise<InitResult> {
  const existing = CONFIG_NAMES.find((name) => existsSync(name));
  const problems: MonitoringFinding[] = [];
  if (options.refresh && !existing)
    throw new InputError({ message: "there is no firedrill.yaml to refresh", next: "Leave out --refresh." });
  const files = existing ? [] : await draftFiles(options, ask, problems);
  const result: InitResult = { findings: [], written: [], kept: [], guesses: 0 };
  if (options.refresh) {
    for (const { file, text } of await renewedFiles(options, ask, problems)) {
      const isSame = existsSync(file) && readSource(file).text === text;
      if (!isSame) writeText(file, text);
      result[isSame ? "kept" : "written"].push(file);
    }
  } else {
    if (existing) result.kept.push(existing);
    for (const { file, text } of [...files, workflowFile()])
      result[createText(file, text) ? "written" : "kept"].push(file);
  }
  const guesses = countGuesses(files.at(-1)?.text ?? "");
  const findingsOf = (server?: string): MonitoringFinding[] => {
    const config = loadConfig({ server });
    return describeProblems(monitoringProblems(config), config);
  };
  const names = serverNames();
  const found =
    names.length > 0 ? mergedFindings(new Map(names.map((name) => [name, findingsOf(name)]))) : findingsOf();
  return { ...result, findings: [...problems, ...found], guesses };
}

async function renewedFiles(options: InitOptions, ask: Ask, problems: MonitoringFinding[]): Promise<Source[]> {
  const redactor = new Redactor();
  const prometheus = await apiOf("prometheus", options, redactor);
  const alertmanager = await apiOf("alertmanager", options, redactor);
  if ((!prometheus && !alertmanager) || (options.sample ?? options.job ?? options.target ?? options.rules))
    throw new InputError({
      message: "--refresh takes --prometheus or --alertmanager, and the rest from firedrill.yaml",
      next: "Give a URL, and no --sample, --job, --target or --rules.",
    });
  const config = loadConfig({ server: serverNames()[0] });
  const renewal = { configs: [config, ...config.others], mask: maskWith(redactor), ask, problems };
  const routes = alertmanager && (await reading("--alertmanager", renewedRoutes(alertmanager, renewal)));
  const files = prometheus ? await reading("--prometheus", renewedStack(prometheus, routes, renewal)) : [];
  return routes ? [routes, ...files] : files;
}

/** The config comes last. */
async function draftFiles(options: InitOptions, ask: Ask, problems: MonitoringFinding[]): Promise<Source[]> {
  const redactor = new Redactor();
  const mask = maskWith(redactor);
  const routesFile =
    options.alertmanager !== undefined && !isUrl(options.alertmanager) ? options.alertmanager : undefined;
  const prometheus = await apiOf("prometheus", options, redactor);
  const alertmanager = routesFile === undefined ? await apiOf("alertmanager", options, redactor) : undefined;
  const samples: GivenSample[] = [];
  for (const given of [options.sample ?? []].flat()) samples.push(await takeScrape(given));
  const jobs = [...(options.job ?? [])];
  for (const { job } of samples) if (job !== undefined && !jobs.includes(job)) jobs.push(job);
  refuseUnfitJobs(jobs);
  const target = targetLabels(options);

  const saved = alertmanager && (await reading("--alertmanager", savedRoutes(alertmanager, mask)));
  const found = {
    ...findMonitoringFiles(),
    ...(options.rules && { rules: options.rules.map(portable), templates: [] }),
    ...((saved ?? routesFile) !== undefined && { alertmanager: [saved?.file ?? portable(routesFile!)] }),
  };
  const [routes] = found.alertmanager.flatMap((file) => {
    const routing = attemptInto(problems)(() => loadRouting(saved ?? file));
    return routing ? { file, routing } : [];
  });
  const fromApi = (api: Api) => {
    const { onProgress } = options;
    return readStack({ api, found, routing: routes?.routing, jobs, target, samples, mask, ask, problems, onProgress });
  };
  const stack = prometheus
    ? await reading("--prometheus", fromApi(prometheus))
    : await stackInFiles(found, { jobs, samples }, ask, problems);

  const copies: Source[] = [];
  const all = stack.servers.map(({ job }) => job);
  refuseUnfitJobs(all);
  for (const { job, sample } of stack.servers) {
    if (!sample || sample.path !== undefined) continue;
    sample.path = freeName(stemOf("sample", job, all), "txt");
    copies.push({ file: sample.path, text: sample.source.text });
  }
  const text = await draftConfig(found, routes, stack, ask);
  return [...copies, ...stack.files, ...(saved ? [saved] : []), { file: CONFIG_NAMES[0]!, text }];
}

function targetLabels({ target = [], prometheus }: InitOptions): Labels {
  if (target.length > 0 && prometheus === undefined)
    throw new InputError({
      message: "--target needs --prometheus",
      next: "Without it, write `target` in firedrill.yaml.",
    });
  const pairs = target.map((text) => {
    const [, name, value] = /^([a-z]\w*)=(.+)$/is.exec(text) ?? [];
    if (name) return [name, value];
    throw new InputError({
      message: `--target cannot be "${text}"`,
      next: "Give a label and its value, such as namespace=shop.",
    });
  });
  return Object.fromEntries(pairs);
}

function reading<T>(flag: string, answer: Promise<T>): Promise<T> {
  return answer.catch((error) => {
    if (!(error instanceof ApiError)) throw error;
    throw new InputError({
      message: `${flag} could not be read, and nothing was written: ${error.message}`,
      next: `Check the URL and its path prefix. A token goes in ${flag}-token-env, and a tenant's header or a Basic Authorization in ${flag}-header-env.`,
    });
  });
}
