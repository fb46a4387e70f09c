// The Prometheus Operator's resources, and the Kubernetes objects that they select.
import { attemptInto } from "../../base/attempt.js";
import { SECOND } from "../../base/duration.js";
import { didYouMean } from "../../base/suggest.js";
import { items, refuse, refuseTypos, text, textMap } from "../files/fields.js";
import { readShared, type Unwrapped, unwrap } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import type { Labels } from "../promql/series.js";
import { filesAt } from "../rules/load.js";

/** Of a Prometheus resource's scrapes and evaluations. */
export const OPERATOR_INTERVAL = 30 * SECOND;

export const SCRAPERS = ["Prometheus", "PrometheusAgent"];
export const RULERS = ["Prometheus", "ThanosRuler"];
export const MONITORS = ["ServiceMonitor", "PodMonitor"];
export const WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet"];

const KINDS = [...new Set([...SCRAPERS, ...RULERS, ...MONITORS, ...WORKLOADS, "Service", "Namespace"])];

/** The objects in files, folders and globs. Whoever reads those for their own sake reports the files that don't parse. */
export function readObjects(patterns: string[], kinds = KINDS): Unwrapped[] {
  const hasKind = new RegExp(`\\bkind["']?: *["']?(${kinds.join("|")})\\b`);
  const objectsIn = (path: string): Unwrapped[] => {
    const source = readShared(path);
    return hasKind.test(source.text) ? unwrap(source, { kinds }) : [];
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
