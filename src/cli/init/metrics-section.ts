// The `profiles`, `metrics` and `unrelated` of a new firedrill.yaml: from a sample, or else from the rules.

import { z } from "zod";
import { attemptInto } from "../../base/attempt.js";
import { parseYaml } from "../../base/document.js";
import { validate } from "../../base/validate.js";
import { platformPatterns } from "../../check/rules/platform.js";
import { seriesNames } from "../../model/metrics/family.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { type Exposition, type SampledFamily, sampledLabelValues } from "../../prometheus/scrape/exposition.js";
import { declarationSchema } from "../../setup/config/declaration.js";
import { declaredFamily, faultsOf } from "../../setup/config/family.js";
import { contradictions } from "../../setup/config/sample.js";
import { type Ask, askNobody } from "./ask.js";
import { comment, entry } from "./draft.js";
import { familyEntry, layerlessEntry } from "./family-entry.js";
import { guessKind, guessLayer, guessLayerless } from "./guess-metric.js";
import { isPlatformSeries } from "./platform-section.js";
import { profilesSection } from "./profiles-section.js";
import { type Mention, mentionedLabels } from "./rule-labels.js";

/** It asks only about the families that a rule reads. */
export async function sampledMetrics(sample: Exposition, mentions: Mention[], ask: Ask): Promise<string[]> {
  const profiles = await profilesSection(sample, mentions, ask);
  const declared: string[] = [];
  const undeclared: string[] = [];
  for (const family of sample.values()) {
    const { name } = family;
    if (profiles.families.some((one) => one.name === name) || isPlatformSeries(name) || name === "up") continue;
    const readers = mentions.filter((one) => one.name === name || one.name?.replace(PART, "") === name);
    const drafted = await fromSample(family, readers, readers.length > 0 ? ask : askNobody);
    if (drafted && isAccepted(name, drafted, sample)) declared.push(...drafted);
    else if (readers.length > 0) undeclared.push(name);
  }
  return [
    ...profiles.lines,
    ...metricsKey(declared),
    "",
    comment("Sampled metrics that no fault moves."),
    ...listInComment("Rules also read the following. Declare each above, or list it here:", undeclared),
    entry("unrelated", platformPatterns(sample.keys())),
  ];
}

export async function assumedMetrics(mentions: Mention[], ask: Ask): Promise<string[]> {
  const profiles = await profilesSection(undefined, mentions, ask);
  const known = ["up", ...profiles.families.flatMap(seriesNames)];
  const own = mentions.filter(({ name }) => name !== undefined && !known.includes(name) && !isPlatformSeries(name));
  const declared: string[] = [];
  const undeclared: string[] = [];
  for (const name of new Set(own.map((mention) => stemOf(mention.name!)))) {
    const readers = own.filter((mention) => stemOf(mention.name!) === name);
    const drafted = await fromRules(name, readers, ask);
    if (drafted && isAccepted(name, drafted)) declared.push(...drafted);
    else undeclared.push(name);
  }
  return [
    comment(
      "Without a `sample`, which is a real scrape, these metrics are assumed. `mcp-firedrill calibrate` saves one.",
    ),
    ...profiles.lines,
    ...metricsKey(declared),
    ...listInComment(
      "Rules also read the following, which are out of scope until they are declared above:",
      undeclared,
    ),
  ];
}

const PART = /_(bucket|sum|count)$/;

const stemOf = (name: string): string =>
  name.replace(/(?<=_(?:seconds|milliseconds|ms|bytes|duration|latency))_(?:sum|count)$|_bucket$/, "");

function metricsKey(declarations: string[]): string[] {
  const example = "tool_calls_total: { count: handler, labels: { tool: $tool, status: { ok: success, else: error } } }";
  return [
    comment("What each of your metrics measures, and at which layer: client, edge, http, handler or dependency."),
    comment(
      "The layer decides what it can see. A 401 never reaches the handler, and an isError result is a 200 at http.",
    ),
    ...(declarations.length > 0 ? ["metrics:", ...declarations] : [comment(`Such as ${example}`), "metrics: {}"]),
  ];
}

function listInComment(heading: string, names: string[]): string[] {
  return names.length > 0 ? [comment(heading), ...names.map((name) => comment(`  ${name}`))] : [];
}

async function fromSample(family: SampledFamily, readers: Mention[], ask: Ask): Promise<string[] | undefined> {
  const { name, help, series } = family;
  const values = series.map(({ value }) => value);
  const layerless = guessLayerless(name, values);
  if (layerless) return layerlessEntry(name, layerless, ask);
  const kind = guessKind(family);
  const sampled = series.length > 0 ? valuesByTraffic(family) : undefined;
  const mentioned = mentionedLabels(readers);
  const layer = guessLayer(name, sampled ?? mentioned);
  return kind && familyEntry({ name, help, kind, layer, sampled, mentioned, hasZeros: values.includes(0) }, ask);
}

async function fromRules(name: string, readers: Mention[], ask: Ask): Promise<string[] | undefined> {
  const layerless = guessLayerless(name, []);
  if (layerless) return layerlessEntry(name, layerless, ask);
  const kind = guessKind({ name, type: readers.some((one) => one.name !== name) ? "histogram" : "unknown" });
  const layer = guessLayer(name, new Map());
  if (!kind || kind === "size" || !layer) return undefined;
  return familyEntry({ name, kind, layer, sampled: undefined, mentioned: mentionedLabels(readers) }, ask);
}

/** A guess that the loader would refuse is no help. */
function isAccepted(name: string, lines: string[], sample?: Exposition): boolean {
  const source = { file: "firedrill.yaml", text: lines.join("\n") };
  const data = attemptInto([])(() => validate(parseYaml(source), z.record(z.string(), declarationSchema)))?.value[name];
  if (!data) return false;
  const family = declaredFamily(name, data);
  return [...faultsOf(family, data, !!sample), ...(sample ? contradictions(family, data, sample) : [])].length === 0;
}

function valuesByTraffic(family: SampledFamily): Map<string, string[]> {
  const counted = family.series.filter(({ name }) => name === family.name || name.endsWith("_count"));
  return new Map(
    [...sampledLabelValues(family)].map(([label, values]) => {
      const traffic = new Map<string, number>();
      for (const { labels, value } of counted)
        traffic.set(labelValue(labels, label), (traffic.get(labelValue(labels, label)) ?? 0) + (value || 0));
      return [label, values.toSorted((a, b) => (traffic.get(b) ?? 0) - (traffic.get(a) ?? 0))];
    }),
  );
}

/** The mean duration of a tool call, in milliseconds, if the sample times them. */
export function sampledLatency(sample: Exposition): number | undefined {
  for (const family of sample.values()) {
    if (
      guessKind(family) !== "time" ||
      !family.name.endsWith("_seconds") ||
      guessLayer(family.name, sampledLabelValues(family)) !== "handler"
    )
      continue;
    const total = (suffix: string): number =>
      family.series.filter(({ name }) => name.endsWith(suffix)).reduce((sum, { value }) => sum + value, 0);
    const mean = Math.round((1000 * total("_sum")) / total("_count"));
    if (mean > 0 && mean < 10_000) return mean;
  }
  return undefined;
}
