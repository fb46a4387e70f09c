// The targets of a scrape job or of an entry of `alertmanagers`, as far as the files tell.
import { isAbsolute } from "node:path";
import { parseDuration } from "../../base/duration.js";
import type { Place } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { items, text, textMap } from "../files/fields.js";
import { parseDocuments, type Yaml } from "../files/yaml.js";
import { withLabels } from "../promql/labels.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { type Relabelling, relabel } from "../scrape/relabel.js";
import type { PrometheusFile } from "./file.js";
import { pathsMatching } from "./glob.js";
import { readRelabelling } from "./relabelling.js";

export interface LostTarget {
  place: Place;
  /** As in "relabelling drops it". */
  reason: string;
}

export interface Targets {
  /** After relabelling, with the labels that begin with `__`. */
  kept: Labels[];
  lost: (LostTarget & { labels: Labels })[];
  /** Service discovery may find some that we can't see. */
  isDiscovered: boolean;
  /** The files that list them may be rewritten while Prometheus runs. */
  isFromFiles: boolean;
}

/** These give a target any labels. The other kinds of discovery give only `__meta_*`, the address and `instance`. */
const FREE_FORM = ["file_sd_configs", "http_sd_configs"];

export function readTargets(node: Yaml, defaults: Labels, file: PrometheusFile, major: PrometheusMajor): Targets {
  const steps = readRelabelling(node.at("relabel_configs"), major);
  const patterns = items(node.at("file_sd_configs")).flatMap((one) => items(one.at("files")).map(text));
  const listed = patterns.map((pattern) => (file.isMounted ? [] : pathsMatching(pattern, file.folder)));
  const fromFiles = listed.flat().flatMap((path) =>
    parseDocuments(readSource(path))
      .flatMap(items)
      .map((group) => ({ group, meta: { __meta_filepath: path } })),
  );
  const groups = [...items(node.at("static_configs")).map((group) => ({ group, meta: {} })), ...fromFiles];
  const targets: Targets = { kept: [], lost: [], isDiscovered: false, isFromFiles: patterns.length > 0 };
  for (const { group, meta } of groups) {
    for (const address of items(group.at("targets"))) {
      const labels = withLabels(defaults, { ...meta, ...textMap(group.at("labels")), __address__: text(address) });
      const kept = relabel(labels, steps, major);
      const reason = kept && flawOf(kept);
      if (reason) targets.lost.push({ labels, place: address.placeOf(), reason });
      else if (kept) targets.kept.push(kept);
      else {
        const step = steps.find((_, i) => !relabel(labels, steps.slice(0, i + 1), major))!;
        targets.lost.push({ labels, place: step.place, reason: DROPPED });
      }
    }
  }
  const isElsewhere = patterns.some((pattern, i) => listed[i]!.length === 0 && (file.isMounted || isAbsolute(pattern)));
  const services = Object.keys(node.value ?? {}).filter((key) =>
    key === "file_sd_configs" ? isElsewhere : key.endsWith("_sd_configs") && items(node.at(key)).length > 0,
  );
  if (services.length === 0) return targets;
  const isFreeForm = services.some((key) => FREE_FORM.includes(key));
  const step = stepDroppingAll(steps, defaults, (name) => isFreeForm || /^(__|instance$)/.test(name), major);
  if (step) targets.lost.push({ labels: defaults, place: step.place, reason: DROPPED });
  return { ...targets, isDiscovered: !step };
}

const DROPPED = "this relabelling step drops it";

function flawOf({ __address__: address, __scheme__: scheme = "", ...labels }: Labels): string | undefined {
  if (!address) return "it has no address";
  if (address.includes("/")) return "its address has a scheme or a path in it";
  if (!/^https?$/i.test(scheme)) return "its scheme is neither http nor https";
  const [interval, timeout] = [labels.__scrape_interval__, labels.__scrape_timeout__].map((one) =>
    parseDuration(one ?? ""),
  );
  if (labels.__scrape_interval__ === undefined || (interval && timeout && timeout <= interval)) return undefined;
  return "its __scrape_timeout__ is not a duration within its __scrape_interval__";
}

/** The step that no discovered target gets past, whatever values discovery gives the labels that it may set. */
export function stepDroppingAll(
  steps: Relabelling[],
  defaults: Labels,
  isDiscovered: (label: string) => boolean,
  major: PrometheusMajor,
): Relabelling | undefined {
  const varying = new Set<string>();
  let labels: Labels | undefined = defaults;
  let mayAllVary = false;
  for (const step of steps) {
    const { action, sourceLabels, targetLabel, regex } = step;
    const read = action.endsWith("equal") ? [...sourceLabels, targetLabel] : sourceLabels;
    const varies = read.some((name) => mayAllVary || varying.has(name) || isDiscovered(name));
    if (action === "drop" && /^(\.\*|\(\.\*\))$/.test(regex)) return step;
    if (action === "labelmap" || targetLabel.includes("$")) mayAllVary = true;
    else if (varies) varying.add(targetLabel);
    else labels = relabel(labels, [step], major);
    if (!labels) return step;
  }
  return undefined;
}

export const withoutInternalLabels = (labels: Labels): Labels => ({
  instance: labels.__address__ ?? "",
  ...Object.fromEntries(Object.entries(labels).filter(([name]) => !name.startsWith("__"))),
});

export function alertmanagerTargets(entry: Yaml, file: PrometheusFile, major: PrometheusMajor): Targets {
  return readTargets(entry, { __scheme__: text(entry.at("scheme")) || "http" }, file, major);
}

export const hasTargets = ({ kept, isDiscovered }: Targets): boolean => kept.length > 0 || isDiscovered;
