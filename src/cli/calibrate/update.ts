// Writes what a calibration learnt: firedrill.yaml, and beside it the scrape and the catalog.

import { existsSync } from "node:fs";
import { attemptInto } from "../../base/attempt.js";
import { InputError } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { createText, whileLocked, writeText } from "../../base/write.js";
import { statedProfiles } from "../../check/calibrate/claims.js";
import type { FamilyResult } from "../../check/calibrate/family-result.js";
import { jobScraping } from "../../check/calibrate/job.js";
import type { Setting } from "../../check/calibrate/settings.js";
import { isPlatformMetric, platformPatterns } from "../../check/rules/platform.js";
import { lint } from "../../mcp/catalog/lint.js";
import { manifestText } from "../../mcp/catalog/manifest-text.js";
import { countsEachToolCall, type Family } from "../../model/metrics/family.js";
import { type Exposition, parseExposition, type SampledFamily } from "../../prometheus/scrape/exposition.js";
import type { CalibrationPlan } from "../../real/calibrate/plan.js";
import { SAMPLE_HEADING, sampleText } from "../../real/calibrate/sample.js";
import type { Update } from "../../report/calibrate/result.js";
import { declaredFamily } from "../../setup/config/family.js";
import { findGuesses } from "../../setup/config/guesses.js";
import { PROFILES, resolveFamilies } from "../../setup/config/metrics.js";
import { catalogToDefinition } from "../../setup/scenario/catalog-server.js";
import { type OpenConfig, staticJobs, validated } from "./config-file.js";
import { YamlEditor } from "./edit.js";

const stemOf = ({ server }: OpenConfig): string => (server === undefined ? "firedrill" : `firedrill.${server}`);
const sampleFile = (config: OpenConfig): string => `${stemOf(config)}.scrape.txt`;

interface Learnt {
  plan: CalibrationPlan;
  families: FamilyResult[];
  settings: Setting[];
  scrape: Exposition;
  isLate: boolean;
}

export function refuseToOverwrite(config: OpenConfig): void {
  const file = config.near(sampleFile(config));
  if (existsSync(file) && !readSource(file).text.startsWith(SAMPLE_HEADING))
    throw new InputError({
      file,
      message: "calibrate saves its scrape here, but didn't write this file",
      next: "Move it away.",
    });
}

/** Nothing is written unless the new config loads. */
export async function updateConfig(config: OpenConfig, learnt: Learnt): Promise<Update> {
  const { source, near, server } = config;
  const [scrapeFile, manifestFile] = [sampleFile(config), `${stemOf(config)}.manifest.yaml`];
  const editor = new YamlEditor(source, server === undefined ? [] : ["servers", server]);
  const declared = (): Record<string, unknown> => (editor.get(["metrics"]) as Record<string, unknown>) ?? {};
  const was = declared();
  const gatewayJob = settleJob(editor, config, learnt);
  for (const result of learnt.families) editFamily(editor, result, result.isGateways ? gatewayJob : undefined);
  const now = declared();
  const replaced = new Map(
    learnt.families
      .filter(({ contradiction }) => contradiction)
      .map(({ name }) => [name, { was: was[name], now: now[name] }]),
  );
  editProfiles(editor, config, learnt);
  settleTraffic(editor, config, learnt);
  for (const { key, value } of learnt.settings) editor.set([key], value);
  const manifest =
    config.written.server === undefined && !existsSync(near(manifestFile))
      ? manifestOf(learnt.plan, manifestFile)
      : undefined;
  if (manifest) editor.set(["server"], manifestFile);
  // The manifest allows only the newest version, so that `probe` notices a downgrade.
  const { olderProtocol, discovery } = learnt.plan;
  if (manifest && olderProtocol && config.written.protocols === undefined)
    editor.set(["protocols"], [olderProtocol, discovery.protocol]);

  const { others, sample } = newSample(config, validated({ ...source, text: editor.toString() }, server).value, learnt);
  editor.set(["sample"], others.size > 0 ? [scrapeFile, ...others.keys()] : scrapeFile);
  const runtimes = platformPatterns(sample.keys());
  if (!config.written.unrelated && runtimes.length > 0) editor.set(["unrelated"], runtimes);
  const text = editor.toString();
  const located = validated({ ...source, text }, server);
  const whole = new Map([...[...others.values()].flatMap((one) => [...one]), ...sample]);
  resolveFamilies(located, whole);

  await whileLocked(source.file, () => {
    if (readSource(source.file).text !== source.text)
      throw new InputError({
        file: source.file,
        message: "this file changed during the calibration",
        next: "Calibrate again.",
      });
    writeText(near(scrapeFile), sampleText(sample));
    if (manifest) createText(near(manifestFile), manifest);
    writeText(source.file, text);
  });
  const files = [source.file, near(scrapeFile), ...(manifest ? [near(manifestFile)] : [])];
  return { files, replaced, guesses: findGuesses(located, whole) };
}

function editFamily(editor: YamlEditor, result: FamilyResult, job: string | undefined): void {
  const { name, claim, written, changes, doubt } = result;
  const path = ["metrics", name];
  const old = editor.get(path) as Record<string, unknown> | undefined;
  const untried = result.untried.length > 0 ? result.untried : undefined;
  if (claim === "removed" && old) editor.set(path, undefined);
  if (changes && old) editor.setMap(path, { ...old, ...changes, guess: true });
  if (!written && !(claim === "confirmed" && old)) return;
  const target = old?.target ?? (job && { job });
  const exporter =
    result.family!.exporter === "server" ? undefined : old?.exporter === "gateway" ? "gateway" : undefined;
  const whole = written ? { ...written, exporter, target, untried, guess: doubt && true } : { ...old, target, untried };
  editor.setMap(path, Object.fromEntries(Object.entries(whole).filter(([, value]) => value !== undefined)));
  if (!doubt) editor.confirm(path);
}

/** A guessed profile goes once each of its families is declared. One that the server contradicts becomes a guess. */
function editProfiles(editor: YamlEditor, { written }: OpenConfig, { families, scrape }: Learnt): void {
  const isLeft = ({ name }: Family): boolean => scrape.has(name) && !editor.get(["metrics", name]);
  const isDenied = (family: Family): boolean =>
    isLeft(family) && families.some(({ name, contradiction }) => name === family.name && contradiction);
  const before = written.profiles ?? statedProfiles(written, scrape).map((name) => ({ name, guess: false }));
  const after = before
    .filter(({ name, guess }) => !guess || PROFILES[name].some((one) => isLeft(one) || one.exporter === "monitor"))
    .map(({ name, guess }) => (guess || PROFILES[name].some(isDenied) ? { name, guess: true } : name));
  const isSame =
    after.length === written.profiles?.length &&
    after.every((one, i) => (typeof one === "string") === !before[i]!.guess);
  if (!isSame && (after.length > 0 || written.profiles)) editor.set(["profiles"], after);
}

/** A rate that `init` read from a family's history is that of tool calls, if the family proves to count each once. */
function settleTraffic(editor: YamlEditor, { written: { traffic } }: OpenConfig, { families }: Learnt): void {
  const found = families.find(({ name }) => name === traffic?.counted_by);
  if (
    found?.state === "measured" &&
    !found.doubt &&
    found.family &&
    countsEachToolCall(found.family) &&
    editor.get(["traffic"])
  )
    editor.confirm(["traffic"]);
}

/** Gives the `job` label of the gateway's series, if prometheus.yml shows it. */
function settleJob(editor: YamlEditor, config: OpenConfig, { plan, families, isLate }: Learnt): string | undefined {
  const jobs = staticJobs(config);
  // A gateway's families begin with its name.
  const gatewayWords = families.flatMap(({ name, isGateways, family }) =>
    isGateways && family ? name.split("_")[0]! : [],
  );
  const [server, gateway] = [false, true].map((isGateways) =>
    jobScraping(
      plan.options.pages.filter((page) => page.isGateways === isGateways).map(({ url }) => url),
      jobs,
      isGateways ? gatewayWords : ["mcp", plan.discovery.serverInfo?.name || "mcp"],
    ),
  );
  const { prometheus, target = {}, pipeline = "scraped" } = config.written;
  // The mark stands for `pipeline` too, and a page that is late may be a collector's.
  if (server && !isLate && pipeline === "scraped") {
    // Among several servers, another job may be another's, and a mark that they share is about more than this one.
    const isOwn =
      config.server === undefined || (prometheus?.job === server.name && editor.get(["prometheus", "guess"]));
    if (prometheus?.guess && isOwn) {
      editor.set(["prometheus", "job"], server.name);
      editor.confirm(["prometheus"]);
      editor.confirm(["pipeline"]);
    }
    const { guess, job, ...rest } = target;
    if (guess === "true" && job === server.job && Object.keys(rest).length === 0) editor.confirm(["target"]);
  }
  return gateway?.job;
}

/** Undefined if it would hold a secret, or no fake could be made from it. */
function manifestOf({ discovery, options }: CalibrationPlan, file: string): string | undefined {
  const text = manifestText(discovery);
  const isUsable = attemptInto([])(() => catalogToDefinition({ tools: discovery.tools, partial: false }, file));
  const hasSecret = lint(discovery).some(({ kind }) => kind === "secret") || options.redactor.isKnownIn(text);
  return isUsable && !hasSecret ? text : undefined;
}

/** The new scrape takes the place of earlier ones of the same pages. `others` are the samples of other exporters. */
function newSample(
  config: OpenConfig,
  after: OpenConfig["written"],
  { scrape, families }: Learnt,
): { sample: Exposition; others: Map<string, Exposition> } {
  const { written: before, near } = config;
  const scrapeFile = sampleFile(config);
  const earlier = (before.sample ?? []).flatMap((path) => {
    const sample = attemptInto([])(() => parseExposition(readSource(near(path))));
    return sample ? [[path, sample] as const] : [];
  });
  const isOurs = (name: string): boolean =>
    !isPlatformMetric(name) &&
    (scrape.has(name) || families.some((one) => one.name === name && one.claim === "removed"));
  const others = new Map(earlier.filter(([path, sample]) => path !== scrapeFile && ![...sample.keys()].some(isOurs)));
  // An undeclared series is taken for the server's own.
  const strangers = families
    .filter(({ name, isGateways }) => isGateways && !after.metrics?.[name])
    .map(({ name }) => name);
  const sample = new Map([...scrape].filter(([name]) => !strangers.includes(name)));

  const declared = Object.entries(after.metrics ?? {}).map(([name, declaration]) => declaredFamily(name, declaration));
  const shipped = (after.profiles ?? [])
    .flatMap(({ name }) => PROFILES[name])
    .filter(({ exporter }) => exporter !== "server");
  for (const family of [...declared, ...shipped]) {
    const { name, type } = family;
    if (sample.has(name) || [...others.values()].some((other) => other.has(name))) continue;
    const kept = earlier.map(([, old]) => old.get(name)).find(Boolean);
    const unborn: SampledFamily = { name, type, help: "", place: { file: scrapeFile }, series: [] };
    if (kept || declared.includes(family) || earlier.length === 0) sample.set(name, kept ?? unborn);
  }
  return { sample, others };
}
