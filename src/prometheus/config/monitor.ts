// The scrape job that the Prometheus Operator makes of a ServiceMonitor or a PodMonitor.
import { byteSize, durationField, flag, items, refuseTypos, text } from "../files/fields.js";
import type { Unwrapped } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import { withLabels } from "../promql/labels.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import type { Relabelling } from "../scrape/relabel.js";
import { kubernetesGives, type Relabelled, relabelPartly } from "./discovery.js";
import { isLimit, SCRAPE_LIMITS, type ScrapeJob, type ScrapeLimit } from "./job.js";
import { OPERATOR_INTERVAL, objectLabels, ofKind, selectsLabels, specOf, WORKLOADS } from "./operator.js";
import { inCamelCase, readRelabelling } from "./relabelling.js";
import { discoveredTargets } from "./targets.js";

const endpointsOf = (monitor: Unwrapped): Yaml =>
  specOf(monitor).at(monitor.kind === "PodMonitor" ? "podMetricsEndpoints" : "endpoints");

/** The endpoint that serves the server's own metrics. */
export function mainEndpoint(monitor: Unwrapped): Yaml {
  const all = endpointsOf(monitor);
  return items(all).find((one) => /metrics/.test(text(one.at("port")))) ?? all.at(0);
}

/** A Service, or a workload's pods. */
export const labelledPart = (object: Unwrapped): Yaml =>
  object.kind === "Service" ? object.document : specOf(object).at("template");

/** The Services or the workloads in the files: all, those with the monitor's labels, and those also in its namespaces. */
export function monitoredObjects(
  monitor: Unwrapped,
  scraper: Unwrapped | undefined,
  objects: Unwrapped[],
): Record<"candidates" | "matching" | "selected", Unwrapped[]> {
  const candidates = ofKind(objects, monitor.kind === "PodMonitor" ? WORKLOADS : ["Service"]);
  const selector = specOf(monitor).at("selector");
  const matching = candidates.filter((one) => selectsLabels(selector, objectLabels(labelledPart(one))));
  const names = namespacesOf(monitor, scraper);
  const selected = matching.filter(({ namespace }) => !namespace || (names?.includes(namespace) ?? true));
  return { candidates, matching, selected };
}

/** Undefined if it may be any. */
function namespacesOf(monitor: Unwrapped, scraper: Unwrapped | undefined): string[] | undefined {
  const own = monitor.namespace ? [monitor.namespace] : undefined;
  if (scraper && flag(specOf(scraper).at("ignoreNamespaceSelectors"))) return own;
  const selector = specOf(monitor).at("namespaceSelector");
  const names = items(selector.at("matchNames")).map(text);
  return flag(selector.at("any")) ? undefined : names.length > 0 ? names : own;
}

/** The one that the monitor names, or else the default. */
export function scrapeClassOf(monitor: Unwrapped, scraper: Unwrapped | undefined): Yaml | undefined {
  const name = text(specOf(monitor).at("scrapeClass"));
  const classes = scraper ? items(specOf(scraper).at("scrapeClasses")) : [];
  return classes.find((one) => (name ? text(one.at("name")) === name : flag(one.at("default"))));
}

/** The labels that the operator's own relabelling gives a target, before the monitor's. */
const OPERATOR_LABEL = /^(__(?!meta_).*|job|namespace|service|pod|container|endpoint|node)$/;

/** One for each selected object in the files, or one for whatever the monitor may find. */
function monitorTargets(
  monitor: Unwrapped,
  scraper: Unwrapped | undefined,
  objects: Unwrapped[],
  steps: Relabelling[],
  major: PrometheusMajor,
): Relabelled[] {
  const [spec, isOfPods] = [specOf(monitor), monitor.kind === "PodMonitor"];
  const copied = (list: Yaml | undefined): string[] => (list ? items(list).map(text) : []);
  const fromPods = [spec, scraper && specOf(scraper)].flatMap((level) => copied(level?.at("podTargetLabels")));
  const fromObject = isOfPods ? fromPods : copied(spec.at("targetLabels"));
  const asLabel = (key: string): string => key.replace(/\W/g, "_");
  const namespaces = namespacesOf(monitor, scraper);
  const { selected } = monitoredObjects(monitor, scraper, objects);
  return (selected.length > 0 ? selected : [undefined]).map((object) => {
    const own = object ? objectLabels(labelledPart(object)) : {};
    const namespace = object?.namespace ?? (namespaces?.length === 1 ? namespaces[0]! : "");
    const service = (!isOfPods && object?.name) || "";
    const usualJob = isOfPods && monitor.namespace ? `${monitor.namespace}/${monitor.name}` : service;
    const jobLabel = text(spec.at("jobLabel"));
    const known: Labels = withLabels(
      {},
      {
        ...Object.fromEntries(fromObject.map((key) => [asLabel(key), own[key] ?? ""])),
        __meta_kubernetes_namespace: namespace,
        __meta_kubernetes_service_name: service,
        __metrics_path__: text(mainEndpoint(monitor).at("path")),
        namespace,
        service,
        job: jobLabel && !object ? "" : own[jobLabel] || usualJob,
        endpoint: text(mainEndpoint(monitor).at("port")),
      },
    );
    const isDiscovered = (name: string): boolean =>
      kubernetesGives(isOfPods ? "pod" : "endpoints", name) ||
      (!(name in known) && (OPERATOR_LABEL.test(name) || [...fromPods, ...fromObject].map(asLabel).includes(name)));
    return relabelPartly(steps, known, isDiscovered, major);
  });
}

export function readMonitor(
  monitor: Unwrapped,
  scraper: Unwrapped | undefined,
  objects: Unwrapped[],
  major: PrometheusMajor,
): ScrapeJob {
  const [spec, endpoint, shared] = [specOf(monitor), mainEndpoint(monitor), scraper && specOf(scraper)];
  refuseTypos(spec, [
    "selector",
    "namespaceSelector",
    "endpoints",
    "podMetricsEndpoints",
    ...SCRAPE_LIMITS.map(inCamelCase),
  ]);
  refuseTypos(endpoint, ["interval", "scrapeTimeout", "relabelings", "metricRelabelings", "honorLabels"]);
  const stepsAt = (key: string): Relabelling[] =>
    [scrapeClassOf(monitor, scraper), endpoint].flatMap((level) =>
      level ? readRelabelling(level.at(key), major, inCamelCase) : [],
    );
  const found = endpoint.value ? monitorTargets(monitor, scraper, objects, stepsAt("relabelings"), major) : [];
  const setting = (key: string): Yaml | undefined =>
    [[spec.at(key), shared?.at(key)].find((one) => one?.value)].find((one) => one && flag(one));
  const limitAt = (key: ScrapeLimit): Yaml | undefined => {
    const own = [spec, shared].map((level) => level?.at(inCamelCase(key))).find((one) => one && isLimit(one));
    const enforced = shared?.at(inCamelCase(`enforced_${key}`));
    if (!enforced || !isLimit(enforced)) return own;
    const size = (node: Yaml): number => (key === "body_size_limit" ? byteSize(node)! : Number(text(node)));
    // The operator raises the Prometheus resource's default to the enforced limit, but not a monitor's own.
    return own && isLimit(spec.at(inCamelCase(key))) && size(own) < size(enforced) ? own : enforced;
  };
  return {
    name: monitor.name ?? "",
    node: monitor.document,
    interval:
      durationField(endpoint.at("interval")) ||
      (shared && (durationField(shared.at("scrapeInterval")) || OPERATOR_INTERVAL)),
    targets: discoveredTargets(found, endpoint),
    timeout: [endpoint.at("scrapeTimeout"), shared?.at("scrapeTimeout")].find((one) => one?.value),
    params: endpoint.at("params"),
    metricRelabelling: stepsAt("metricRelabelings"),
    honorLabels: !(shared && flag(shared.at("overrideHonorLabels"))) && (flag(endpoint.at("honorLabels")) ?? false),
    limitAt,
    convertsHistograms: setting("scrapeClassicHistograms") ? undefined : setting("convertClassicHistogramsToNHCB"),
  };
}
