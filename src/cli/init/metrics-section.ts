// The `profiles`, `metrics` and `unrelated` of a new firedrill.yaml, from a sample.

import { isPlatformMetric } from "../../check/rules/platform.js";
import { OUTCOMES } from "../../mcp/protocol/outcome.js";
import type { Family } from "../../model/metrics/family.js";
import { LAYERS } from "../../model/recording.js";
import { labelValue } from "../../prometheus/promql/labels.js";
import { type Exposition, type SampledFamily, sampledLabelValues } from "../../prometheus/scrape/exposition.js";
import { declarationSchema } from "../../setup/config/declaration.js";
import { declaredFamily } from "../../setup/config/family.js";
import { PROFILES } from "../../setup/config/metrics.js";
import { contradictions, fitToSample } from "../../setup/config/sample.js";
import { type Ask, askNobody } from "./ask.js";
import { comment, entry, inline } from "./draft.js";
import { guessLabel, type LabelGuess } from "./guess-labels.js";
import { guessKind, guessLayer, guessLayerless, guessWhen, HEALTH_DOUBT } from "./guess-metric.js";

export const LAYER_QUESTION =
  "http sees a 401 and takes an isError result for a 200; handler wraps the tools, and sees the reverse";
export const LAYER_CHOICES = [...LAYERS, "none"];

export function metricsKey(declarations: string[]): string[] {
  const example = "tool_calls_total: { count: handler, labels: { tool: $tool, status: { ok: success, else: error } } }";
  return [
    comment("What each of your metrics measures, and at which layer: client, edge, http, handler or dependency."),
    comment(
      "The layer decides what it can see. A 401 never reaches the handler, and an isError result is a 200 at http.",
    ),
    "metrics:",
    ...(declarations.length > 0 ? declarations : [comment(example, "  ")]),
  ];
}

/** Teams think of a profile's names on their own, but hardly of these labels too. */
function isTelltale(family: Family | undefined): boolean {
  const signs = [["mcp_method_name"], ["http_response_status_code"], ["server", "vantage"], ["server", "outcome"]];
  const isSampled = (label: string): boolean => String(family?.labels[label]).startsWith("$");
  return signs.some((labels) => labels.every(isSampled));
}

/** It asks only about the families that a rule reads. */
export async function sampledMetrics(
  sample: Exposition,
  isRead: (family: SampledFamily) => boolean,
  ask: Ask,
): Promise<string[]> {
  const fitted = (family: Family): Family | undefined => fitToSample(family, sample, false);
  const profiles = Object.entries(PROFILES).filter(([, families]) => families.map(fitted).some(isTelltale));
  const isShipped = (name: string): boolean =>
    profiles.some(([, families]) => families.some((family) => family.name === name && fitted(family)));
  const declared: string[] = [];
  const unknown: string[] = [];
  for (const family of sample.values()) {
    if (isShipped(family.name) || isPlatformMetric(family.name) || family.name === "up") continue;
    const lines = await declare(family, sample, isRead(family) ? ask : askNobody);
    if (lines) declared.push(...lines);
    else if (isRead(family)) unknown.push(family.name);
  }
  const runtimes = new Set([...sample.keys()].filter(isPlatformMetric).map((name) => `${name.split("_")[0]}_*`));
  return [
    ...(profiles.length > 0
      ? [
          comment("Shipped metric families that the sample has."),
          entry(
            "profiles",
            profiles.map(([name]) => name),
          ),
          "",
        ]
      : []),
    ...metricsKey(declared),
    "",
    comment("Sampled metrics that no fault moves. Their rules are out of scope."),
    ...(unknown.length > 0
      ? [comment("Rules also read the following, and give `unknown` until each is declared above or listed here:")]
      : []),
    ...unknown.map((name) => comment(`  ${name}`)),
    entry("unrelated", [...runtimes]),
  ];
}

async function declare(family: SampledFamily, sample: Exposition, ask: Ask): Promise<string[] | undefined> {
  const { name, series } = family;
  const values = valuesByTraffic(family);
  const kind = guessKind(family);
  const layerless = guessLayerless(
    name,
    series.map(({ value }) => value),
  );
  if (layerless)
    return fits(name, layerless, sample)
      ? [entry(name, layerless, "exporter" in layerless && HEALTH_DOUBT, "  ")]
      : undefined;
  if (!kind) return undefined;

  const text = `At which layer is ${name} measured?${family.help ? ` Its help says: ${family.help}` : ""}\n  ${LAYER_QUESTION}.`;
  const layer = await ask({ text, guess: guessLayer(name, values) ?? "none", choices: LAYER_CHOICES });
  if (layer.value === "none") return undefined;
  const when = guessWhen(name, layer.value);
  const labels = new Map<string, LabelGuess>();
  for (const [label, seen] of values) {
    const guess = guessLabel(
      { name, layer: layer.value, isOfFailures: when !== undefined && when !== "ok" },
      label,
      seen,
    );
    labels.set(
      label,
      typeof guess.rule === "string"
        ? guess
        : await confirmMap(`${name}{${label}}`, guess.rule, guess.doubt!, seen, ask),
    );
  }
  const rules = [...labels.values()].map(({ rule }) => rule);
  const options = {
    ...(when !== undefined && { when }),
    ...(layer.value === "handler" && rules.includes("$method") && { methods: "all" }),
    ...(kind === "count" && labels.size > 0 && series.some(({ value }) => value === 0) && { zero: true }),
  };
  const labelRules = Object.fromEntries([...labels].map(([label, { rule }]) => [label, rule]));
  if (!fits(name, { [kind]: layer.value, ...options, labels: labelRules }, sample)) return undefined;
  return [
    `  ${inline(name)}:`,
    entry(kind, layer.value, layer.isGuess && "the layer, from its name and labels", "    "),
    ...Object.entries(options).map(([key, value]) => entry(key, value, key === "when" && "from its name", "    ")),
    ...(series.length === 0
      ? [comment("The sample has no series of it yet, so add its labels, or scrape again.", "    ")]
      : []),
    ...(labels.size > 0 ? ["    labels:"] : []),
    ...[...labels].map(([label, { rule, doubt }]) => entry(label, rule, doubt, "      ")),
  ];
}

/** A guess that the loader would refuse is no help. */
function fits(name: string, written: unknown, sample: Exposition): boolean {
  const { data } = declarationSchema.safeParse(written);
  return data !== undefined && contradictions(declaredFamily(name, data), data, sample).length === 0;
}

/** Asks which outcomes each value stands for. One of them takes all the rest. */
async function confirmMap(
  subject: string,
  guess: Record<string, string>,
  doubt: string,
  seen: string[],
  ask: Ask,
): Promise<LabelGuess> {
  const words = (answer: string): string[] => answer.split(/[\s,]+/);
  const allowed = [...OUTCOMES, "else", "none"];
  const check = (answer: string): string | undefined =>
    words(answer).every((word) => allowed.includes(word)) ? undefined : `Use one or more of: ${allowed.join(", ")}.`;
  const rule: Record<string, string> = {};
  for (const value of new Set([...Object.values(guess), ...seen])) {
    const meant = Object.keys(guess)
      .filter((outcome) => guess[outcome] === value)
      .join(" ");
    const unseen = seen.includes(value) ? "" : " The sample doesn't have this value.";
    const text = `Which outcomes does "${value}" stand for in ${subject}?${unseen} (else: all the others; none: no fault's)`;
    const answer = await ask({ text, guess: meant || "none", check });
    if (answer.isGuess) return { rule: guess, doubt };
    for (const word of words(answer.value)) if (word !== "none") rule[word] = value;
  }
  const other = async (): Promise<string> =>
    (await ask({ text: `What is ${subject} for any other outcome?`, guess: guess.else! })).value;
  const { else: otherwise = await other(), ...cases } = rule;
  return { rule: { ...cases, else: otherwise }, doubt: "" };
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
