// The Prometheus Operator's resources, and the Kubernetes objects that they select.
import { attemptInto } from "../../base/attempt.js";
import { SECOND } from "../../base/duration.js";
import { didYouMean } from "../../base/suggest.js";
import { byteSize, durationField, flag, items, refuse, refuseTypos, text, textMap } from "../files/fields.js";
import { readShared, type Unwrapped, unwrap } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import type { Labels, PrometheusMajor } from "../promql/series.js";
import { filesAt } from "../rules/load.js";
import { isLimit, SCRAPE_LIMITS, type ScrapeJob, type ScrapeLimit } from "./job.js";
import { inCamelCase, readRelabelling } from "./relabelling.js";
import { stepDroppingAll } from "./targets.js";

/** Of a Prometheus resource's scrapes and evaluations. */
export const OPERATOR_INTERVAL = 30 * SECOND;

export const SCRAPERS = ["Prometheus", "PrometheusAgent"];
export const RULERS = ["Prometheus", "ThanosRuler"];
export const MONITORS = ["ServiceMonitor", "PodMonitor"];
export const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet"];

const KINDS = [...new Set([...SCRAPERS, ...RULERS, ...MONITORS, ...WORKLOADS, "Service", "Namespace"])];
const HAS_KIND = new RegExp(`\\bkind["']?: *["']?(${KINDS.join("|")})\\b`);

/** The objects in files, folders and globs. Whoever reads those for their own sake reports the files that don't parse. */
export function readObjects(patterns: string[]): Unwrapped[] {
  const objectsIn = (path: string): Unwrapped[] => {
    const source = readShared(path);
    return HAS_KIND.test(source.text) ? unwrap(source, { kinds: KINDS }) : [];
  };
  return [...new Set(patterns.flatMap(filesAt))].flatMap((path) => attemptInto([])(() => objectsIn(path)) ?? []);
}

export const ofKind = (objects: Unwrapped[], kinds: string[]): Unwrapped[] =>
  objects.filter(({ kind }) => kinds.includes(kind ?? ""));

export const specOf = ({ document }: Unwrapped): Yaml => document.at("spec");

export const objectLabels = (object: Yaml): Labels => textMap(object.at("metadata", "labels"));

/** A Kubernetes label selector. An empty one matches all, and an absent one nothing. */
export function selectsLabels(selector: Yaml, labels: Labels): boolean {
  if (!selector.value) return false;
  refuseTypos(selector, ["matchLabels", "matchExpressions"]);
  const meets = (expression: Yaml): boolean => {
    const [key, operator] = [text(expression.at("key")), text(expression.at("operator"))];
    const isIn = items(expression.at("values")).some((value) => text(value) === labels[key]);
    const exists = Object.hasOwn(labels, key);
    const answers = new Map(Object.entries({ In: isIn, NotIn: !isIn, Exists: exists, DoesNotExist: !exists }));
    return (
      answers.get(operator) ??
      refuse(expression, `unknown operator "${operator}"`, didYouMean(operator, answers.keys()))
    );
  };
  return (
    Object.entries(textMap(selector.at("matchLabels"))).every(([key, value]) => labels[key] === value) &&
    items(selector.at("matchExpressions")).every(meets)
  );
}

const NAMESPACE_NAME = "kubernetes.io/metadata.name";

/** An absent selector matches the owner's own namespace. Undefined if the files don't tell. */
function selectsNamespace(
  selector: Yaml,
  own: string | undefined,
  wanted: string | undefined,
  objects: Unwrapped[],
): boolean | undefined {
  if (!selector.value) return own === wanted || (own && wanted ? false : undefined);
  const keys = [
    ...Object.keys(textMap(selector.at("matchLabels"))),
    ...items(selector.at("matchExpressions")).map((one) => text(one.at("key"))),
  ];
  const object = ofKind(objects, ["Namespace"]).find(({ name }) => name === wanted);
  if (keys.some((key) => !wanted || (!object && key !== NAMESPACE_NAME))) return undefined;
  return selectsLabels(selector, { ...(object && objectLabels(object.document)), [NAMESPACE_NAME]: wanted ?? "" });
}

export interface Unselected {
  selector: Yaml;
  isCertain: boolean;
}

/** Why a Prometheus or a ruler doesn't take up a PrometheusRule or a monitor, if it doesn't. */
export function whyUnselected(owner: Unwrapped, object: Unwrapped, objects: Unwrapped[]): Unselected | undefined {
  const prefix = object.kind === "PrometheusRule" ? "rule" : object.kind!.replace(/^./, (first) => first.toLowerCase());
  const keys = [`${prefix}Selector`, `${prefix}NamespaceSelector`];
  const [byLabels, byNamespace] = keys.map((key) => specOf(owner).at(key)) as [Yaml, Yaml];
  if (!selectsLabels(byLabels, objectLabels(object.document))) return { selector: byLabels, isCertain: true };
  const isSelected = selectsNamespace(byNamespace, owner.namespace, object.namespace, objects);
  return isSelected ? undefined : { selector: byNamespace, isCertain: isSelected === false };
}

/** The one among the owners that takes up the object, or else the first. */
export function ownerOf(object: Unwrapped, owners: Unwrapped[], objects: Unwrapped[]): Unwrapped | undefined {
  const reasons = owners.map((owner) => whyUnselected(owner, object, objects));
  return owners[reasons.indexOf(undefined)] ?? owners.find((_, i) => !reasons[i]!.isCertain) ?? owners[0];
}

export const endpointsOf = (monitor: Unwrapped): Yaml =>
  specOf(monitor).at(monitor.kind === "PodMonitor" ? "podMetricsEndpoints" : "endpoints");

/** The endpoint that serves the server's own metrics. */
export function mainEndpoint(monitor: Unwrapped): Yaml {
  const all = endpointsOf(monitor);
  return items(all).find((one) => /metrics/.test(text(one.at("port")))) ?? all.at(0);
}

/** The labels that the operator's own relabelling gives a target, before the monitor's. */
const OPERATOR_LABEL = /^(__.*|instance|job|namespace|service|pod|container|endpoint|node)$/;

export function readMonitor(monitor: Unwrapped, scraper: Unwrapped | undefined, major: PrometheusMajor): ScrapeJob {
  const [spec, endpoint, shared] = [specOf(monitor), mainEndpoint(monitor), scraper && specOf(scraper)];
  refuseTypos(spec, [
    "selector",
    "namespaceSelector",
    "endpoints",
    "podMetricsEndpoints",
    ...SCRAPE_LIMITS.map(inCamelCase),
  ]);
  refuseTypos(endpoint, ["interval", "scrapeTimeout", "relabelings", "metricRelabelings", "honorLabels"]);
  const copiesLabels =
    ["targetLabels", "podTargetLabels"].some((key) => spec.at(key).value) || !!shared?.at("scrapeClasses").value;
  const steps = readRelabelling(endpoint.at("relabelings"), major, inCamelCase);
  const step = stepDroppingAll(steps, {}, (name) => copiesLabels || OPERATOR_LABEL.test(name), major);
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
    targets: {
      kept: [],
      lost: step ? [{ labels: {}, place: step.place, reason: "this relabelling step drops it" }] : [],
      isDiscovered: !step && items(endpointsOf(monitor)).length > 0,
      isFromFiles: false,
    },
    metricRelabelling: readRelabelling(endpoint.at("metricRelabelings"), major, inCamelCase),
    honorLabels: !(shared && flag(shared.at("overrideHonorLabels"))) && (flag(endpoint.at("honorLabels")) ?? false),
    limitAt,
  };
}
