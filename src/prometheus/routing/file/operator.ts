// How the Prometheus Operator merges AlertmanagerConfig resources into the main config.
import { didYouMean } from "../../../base/suggest.js";
import { ofKind, whyUnselected } from "../../config/operator.js";
import { keyOf, refuse, text } from "../../files/fields.js";
import type { Unwrapped } from "../../files/kubernetes.js";
import type { Yaml } from "../../files/yaml.js";
import type { StackProblem } from "../../stack-problem.js";
import type { RoutingConfig } from "../config.js";
import type { Surroundings } from "../message/sender.js";
import { buildConfig } from "./build.js";
import type { RawConfig } from "./document.js";
import { doubt } from "./doubts.js";
import { namespaced } from "./matchers.js";
import { matcherLine, readResource } from "./operator-resource.js";
import { located, mapAll, needs, unknownKeys } from "./shape.js";

/** `instance` is the Alertmanager resource. Without one, every AlertmanagerConfig counts, under the default strategy. */
export function mergeResources(
  file: string,
  main: RawConfig | undefined,
  objects: Unwrapped[],
  instance: Unwrapped | undefined,
  surroundings: Surroundings,
): RoutingConfig {
  const resources = ofKind(objects, ["AlertmanagerConfig"]);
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
  const problems: StackProblem[] = [];
  for (const { id, namespace, document, raw } of parts.filter((part) => part !== global)) {
    if (raw.route) base.receivers = [...(base.receivers ?? []), ...(raw.receivers ?? [])];
    const receivers = (raw.receivers ?? []).map(({ name }) => name!);
    const resource = { kind: "AlertmanagerConfig", document, namespace };
    const why = instance && whyUnselected({ ...instance, namespace: home }, resource, objects);
    if (why?.isCertain) {
      unselected.push(...receivers);
      continue;
    }
    if (why) {
      const message = `the Alertmanager resource may not select "${id}": the labels of its namespace are not in the input`;
      const next = "Put the Namespace object beside it. If it is selected";
      const about = { place: why.selector.placeOf(), message, next, receivers };
      problems.push(...doubt(keyOf(why.selector), about, surroundings.options));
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
  return { ...config, problems };
}

/** What the operator starts from when there is no main config. Its places are those of the first resource. */
function defaultConfig(resource: Yaml): RawConfig {
  const here = <T extends object>(value: T): T => located(value, () => resource.placeOf(["kind"]));
  return { route: here({ receiver: "null" }), receivers: [here({ name: "null" })] };
}
