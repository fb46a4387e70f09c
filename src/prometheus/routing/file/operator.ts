// How the Prometheus Operator merges AlertmanagerConfig resources into the main config.
import { didYouMean } from "../../../base/suggest.js";
import { items, refuse, text, textMap } from "../../files/fields.js";
import type { Unwrapped } from "../../files/kubernetes.js";
import type { Yaml } from "../../files/yaml.js";
import type { RoutingConfig } from "../config.js";
import type { Surroundings } from "../message/sender.js";
import { buildConfig } from "./build.js";
import type { RawConfig } from "./document.js";
import { namespaced } from "./matchers.js";
import { matcherLine, readResource } from "./operator-resource.js";
import { located, mapAll, needs, unknownKeys } from "./shape.js";

/** `instance` is the Alertmanager resource. Without one, every AlertmanagerConfig counts, under the default strategy. */
export function mergeResources(
  file: string,
  main: RawConfig | undefined,
  resources: Unwrapped[],
  instance: Unwrapped | undefined,
  surroundings: Surroundings,
): RoutingConfig {
  const settings = instance?.document.at("spec");
  const home = instance?.namespace || "default";
  const parts = mapAll(resources, ({ document, name, namespace: stated }) => {
    if (!name) refuse(document.at("metadata"), "this AlertmanagerConfig has no name", "Set metadata.name.");
    const namespace = stated || home;
    const id = `${namespace}/${name}`;
    return { id, namespace, document, raw: readResource(document, `${id}/`) };
  }).sort((a, b) => (a.id < b.id ? -1 : 1));

  const globalName = settings?.at("alertmanagerConfiguration", "name");
  const global = globalName?.value ? parts.find(({ id }) => id === `${home}/${text(globalName)}`) : undefined;
  if (globalName?.value && !global) {
    const next = didYouMean(
      text(globalName),
      resources.flatMap(({ name }) => name ?? []),
    );
    refuse(globalName, `the input has no AlertmanagerConfig "${text(globalName)}" in the namespace "${home}"`, next);
  }
  if (global) needs("route")(global.raw);
  const base = global?.raw ?? main ?? defaultConfig(parts[0]!.document);

  const strategy = settings?.at("alertmanagerConfigMatcherStrategy", "type").value;
  const routes = [];
  const unselected: string[] = [];
  for (const { namespace, document, raw } of parts.filter((part) => part !== global)) {
    if (raw.route) base.receivers = [...(base.receivers ?? []), ...(raw.receivers ?? [])];
    if (settings && !isSelected(settings, document, namespace, home)) {
      unselected.push(...(raw.receivers ?? []).map(({ name }) => name!));
      continue;
    }
    unknownKeys.set(base, [...(unknownKeys.get(base) ?? []), ...(unknownKeys.get(raw) ?? [])]);
    const isFree =
      strategy === "None" || (strategy === "OnNamespaceExceptForAlertmanagerNamespace" && namespace === home);
    const confined = (lines: string[] = []): string[] =>
      isFree ? lines : [...lines, matcherLine("namespace", "=", namespace)];
    for (const rule of raw.inhibit_rules ?? []) {
      rule.source_matchers = confined(rule.source_matchers);
      rule.target_matchers = confined(rule.target_matchers);
      base.inhibit_rules = [...(base.inhibit_rules ?? []), rule];
    }
    if (!raw.route) continue;
    if (!isFree) namespaced.add(raw.route);
    routes.push(Object.assign(raw.route, { matchers: confined(raw.route.matchers), continue: true }));
    base.time_intervals = [base.time_intervals, raw.time_intervals, raw.mute_time_intervals].flatMap(
      (list) => list ?? [],
    );
  }
  base.route!.routes = [...routes, ...(base.route!.routes ?? [])];

  const config = buildConfig(file, base, surroundings);
  for (const receiver of config.receivers.values()) receiver.unselected = unselected.includes(receiver.name);
  if (!global && !main) config.receivers.get("null")!.assumed = true;
  return config;
}

/** What the operator starts from when there is no main config. Its places are those of the first resource. */
function defaultConfig(resource: Yaml): RawConfig {
  const here = <T extends object>(value: T): T => located(value, () => resource.placeOf(["kind"]));
  return { route: here({ receiver: "null" }), receivers: [here({ name: "null" })] };
}

function isSelected(settings: Yaml, resource: Yaml, namespace: string, home: string): boolean {
  const byLabel = settings.at("alertmanagerConfigSelector");
  const byNamespace = settings.at("alertmanagerConfigNamespaceSelector");
  if (!byLabel.value || !selects(byLabel, textMap(resource.at("metadata", "labels")))) return false;
  if (!byNamespace.value) return namespace === home;
  // A namespace's other labels are in the cluster, so a condition on them is taken to hold.
  const known = "kubernetes.io/metadata.name";
  return selects(byNamespace, { [known]: namespace }, (key) => key === known);
}

function selects(selector: Yaml, labels: Record<string, string>, isKnown = (_key: string) => true): boolean {
  const conditions = [
    ...Object.entries(textMap(selector.at("matchLabels"))).map(([key, value]) => ({
      key,
      operator: "In",
      values: [value],
    })),
    ...items(selector.at("matchExpressions")).map((item) => ({
      key: text(item.at("key")),
      operator: text(item.at("operator")),
      values: items(item.at("values")).map(text),
    })),
  ];
  return conditions.every(({ key, operator, values }) => {
    const isMet = Object.hasOwn(labels, key) && (!operator.endsWith("In") || values.includes(labels[key]!));
    return !isKnown(key) || isMet === (operator === "In" || operator === "Exists");
  });
}
