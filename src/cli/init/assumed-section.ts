// The `profiles` and `metrics` of a new firedrill.yaml, without a sample. The rules give the names, and never a label:
// a rule that selects a label which the server lacks would then pass its own test.

import { isPlatformMetric } from "../../check/rules/platform.js";
import { type Family, seriesNames } from "../../model/metrics/family.js";
import type { Selector } from "../../prometheus/promql/ast.js";
import type { Matcher } from "../../prometheus/promql/matchers.js";
import { PROFILES } from "../../setup/config/metrics.js";
import type { Ask } from "./ask.js";
import { comment, entry, inline } from "./draft.js";
import { guessLabel } from "./guess-labels.js";
import { guessKind, guessLayer, guessLayerless, guessWhen, HEALTH_DOUBT } from "./guess-metric.js";
import { LAYER_CHOICES, LAYER_QUESTION, metricsKey } from "./metrics-section.js";
import { TARGET_LABELS } from "./target-section.js";

const isOwnLabel = ({ name }: Matcher): boolean => !["__name__", "le", ...TARGET_LABELS].includes(name);

export async function assumedMetrics(selectors: Selector[], ask: Ask): Promise<string[]> {
  const profiles = Object.entries(PROFILES).filter(([, families]) => {
    const ours = selectors.filter(({ name }) => /^(mcp|agent)_/.test(name ?? ""));
    const familyOf = ({ name }: Selector): Family | undefined =>
      families.find((family) => seriesNames(family).includes(name!));
    const known = ours.filter(familyOf);
    const fits = (selector: Selector): boolean =>
      selector.matchers.filter(isOwnLabel).every(({ name }) => name in familyOf(selector)!.labels);
    return known.length > 0 && known.length * 2 >= ours.length && known.every(fits);
  });
  const shipped = profiles.flatMap(([, families]) => families.flatMap(seriesNames));
  const own = selectors.filter(({ name }) => name !== undefined && name !== "up" && !shipped.includes(name));
  const lines: string[] = [];
  const left: string[] = [];
  for (const name of new Set(own.map((selector) => stemOf(selector.name!)))) {
    const readers = own.filter((selector) => stemOf(selector.name!) === name);
    const declared = await declare(name, readers, ask);
    lines.push(...declared);
    if (declared.length === 0 && !isPlatformMetric(name)) left.push(name);
  }
  return [
    comment(
      "There is no sample, so these metrics are assumed. With `sample: metrics.txt`, a real scrape has the last word.",
    ),
    ...(profiles.length > 0
      ? [
          entry(
            "profiles",
            profiles.map(([name]) => name),
            "the rules use these families' names",
          ),
        ]
      : []),
    "",
    ...metricsKey(lines),
    ...(left.length > 0
      ? ["", comment("Rules also read the following, which are out of scope until they are declared above:")]
      : []),
    ...left.map((name) => comment(`  ${name}`)),
  ];
}

const stemOf = (name: string): string =>
  name.replace(/(?<=_(?:seconds|milliseconds|ms|bytes|duration|latency))_(?:sum|count)$|_bucket$/, "");

async function declare(name: string, selectors: Selector[], ask: Ask): Promise<string[]> {
  const layerless = guessLayerless(name, []);
  if (layerless) return [entry(name, layerless, HEALTH_DOUBT, "  ")];
  const type = selectors.some((selector) => selector.name !== name) ? "histogram" : "unknown";
  const kind = guessKind({ name, type });
  const guess = guessLayer(name, new Map());
  if (!kind || kind === "size" || !guess) return [];
  const layer = await ask({
    text: `At which layer is ${name} measured?\n  ${LAYER_QUESTION}.`,
    guess,
    choices: LAYER_CHOICES,
  });
  if (layer.value === "none") return [];
  const when = guessWhen(name, layer.value);
  const matchers = selectors.flatMap((selector) => selector.matchers).filter(isOwnLabel);
  const labels: string[] = [];
  for (const label of new Set(matchers.map((matcher) => matcher.name))) {
    const subject = { name, layer: layer.value, isOfFailures: when !== undefined && when !== "ok" };
    const values = matchers.filter((matcher) => matcher.name === label).flatMap(valuesFor);
    if (values.length === 0) continue;
    const { rule } = guessLabel(subject, label, values);
    const text = `The rules select ${label} on ${name}. Does the server's code really export it, as ${inline(rule)}?`;
    const { value } = await ask({ text, guess: "no", choices: ["yes", "no"] });
    labels.push(value === "yes" ? entry(label, rule, false, "      ") : comment(entry(label, rule), "      "));
  }
  return [
    `  ${inline(name)}:`,
    entry(kind, layer.value, layer.isGuess && "the layer, from its name", "    "),
    ...(when === undefined ? [] : [entry("when", when, "from its name", "    ")]),
    ...(kind === "time"
      ? [comment("buckets: [0.1, 0.5, 1, 5]  # Without this, the client libraries' defaults, up to 10s.", "    ")]
      : []),
    ...(labels.length > 0
      ? [`    labels:${comment("The rules select these. Uncomment those that the server really exports.", "  ")}`]
      : []),
    ...labels,
  ];
}

/** Values that a matcher suggests for its label. */
function valuesFor(matcher: Matcher): string[] {
  const { op, value } = matcher;
  if (op === "=" || op === "!=") return op === "=" ? [value] : [];
  const named = (text: string): boolean => matcher.test(text) === (op === "=~");
  return /^[\w|-]+$/.test(value) ? value.split("|") : ["200", "400", "401", "429", "500", "503"].filter(named);
}
