// The targets of a scrape job or of an entry of `alertmanagers`, as far as the files tell.
import { isAbsolute } from "node:path";
import { parseDuration } from "../../base/duration.js";
import type { Place } from "../../base/problem.js";
import { readSource } from "../../base/read.js";
import { items, text, textMap } from "../files/fields.js";
import { parseDocuments, type Yaml } from "../files/yaml.js";
import { withLabels } from "../promql/labels.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { relabel } from "../scrape/relabel.js";
import { discoveryGives, type Relabelled, relabelPartly } from "./discovery.js";
import type { PrometheusFile } from "./file.js";
import { pathsMatching } from "./glob.js";
import { readRelabelling } from "./relabelling.js";
import { PLACEHOLDER } from "./shape.js";

export interface LostTarget {
  place: Place;
  /** As in "relabelling drops it". */
  reason: string;
}

export interface Targets {
  /** After relabelling, with the labels that begin with `__`. */
  kept: Labels[];
  lost: (LostTarget & { labels: Labels })[];
  /** What is known of those that service discovery may find. */
  discovered: Relabelled[];
  /** The files that list them may be rewritten while Prometheus runs. */
  isFromFiles: boolean;
}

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
  const targets: Targets = { kept: [], lost: [], discovered: [], isFromFiles: patterns.length > 0 };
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
  const found = relabelPartly(
    steps,
    defaults,
    (name) => services.some((key) => discoveryGives(node, key, name)),
    major,
  );
  const more = discoveredTargets([found], node);
  return { ...targets, lost: [...targets.lost, ...more.lost], discovered: more.discovered };
}

/** `node` is the job or the monitor. */
export function discoveredTargets(found: Relabelled[], node: Yaml): Targets {
  const targets: Targets = { kept: [], lost: [], discovered: [], isFromFiles: false };
  for (const one of found) {
    const { droppedBy, labels, varying } = one;
    const step = varying.get("__address__");
    const address = step && /^https?:\/\//.test(step.replacement) ? step.replacement : "unseen";
    const reason = droppedBy ? DROPPED : flawOf({ __address__: address, __scheme__: "http", ...labels });
    if (reason) targets.lost.push({ labels, place: (droppedBy ?? step)?.place ?? node.placeOf(), reason });
    else targets.discovered.push(one);
  }
  return targets;
}

const DROPPED = "this relabelling step drops it";

function flawOf({ __address__: address, __scheme__: scheme = "", ...labels }: Labels): string | undefined {
  if (!address) return "it has no address";
  if (address.includes("/")) return "its address has a scheme or a path in it";
  const port = /^(?:[^:]*|\[.*\]):([^:]+)$/.exec(address)?.[1] ?? "0";
  if (!PLACEHOLDER.test(address) && (/\s|,.*:|:.*,/.test(address) || !/^\d+$/.test(port) || Number(port) > 65535))
    return "its address is not one host and a port number";
  if (!/^https?$/i.test(scheme)) return "its scheme is neither http nor https";
  const [interval, timeout] = [labels.__scrape_interval__, labels.__scrape_timeout__].map((one) =>
    parseDuration(one ?? ""),
  );
  if (!labels.__scrape_interval__ || !labels.__scrape_timeout__ || (interval && timeout && timeout <= interval))
    return undefined;
  return "its __scrape_timeout__ is not a duration within its __scrape_interval__";
}

export const withoutInternalLabels = (labels: Labels): Labels => ({
  instance: labels.__address__ ?? "",
  ...Object.fromEntries(Object.entries(labels).filter(([name]) => !name.startsWith("__"))),
});

export function alertmanagerTargets(entry: Yaml, file: PrometheusFile, major: PrometheusMajor): Targets {
  return readTargets(entry, { __scheme__: text(entry.at("scheme")) || "http" }, file, major);
}

/** The labels that the files give each target, listed or discovered. */
export const knownLabels = ({ kept, discovered }: Targets): Labels[] => [
  ...kept,
  ...discovered.map(({ labels }) => labels),
];

export const hasTargets = (targets: Targets): boolean => knownLabels(targets).length > 0;
