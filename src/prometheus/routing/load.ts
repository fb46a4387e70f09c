import { InputError } from "../../base/problem.js";
import type { Source } from "../../base/read.js";
import { refuse, text } from "../files/fields.js";
import { readShared, type Unwrapped, unwrap } from "../files/kubernetes.js";
import type { Yaml } from "../files/yaml.js";
import type { RoutingConfig, RoutingOptions } from "./config.js";
import { buildConfig } from "./file/build.js";
import { readDocument } from "./file/document.js";
import { startDoubts } from "./file/doubts.js";
import { configSecretOf, instanceProblems } from "./file/instance.js";
import { mergeResources } from "./file/operator.js";
import { loadTemplates } from "./file/template-files.js";

/** Reads an Alertmanager config, plain or inside Kubernetes objects, from a path (`-` is standard input) or from text. */
export function loadRouting(input: string | Source, options: RoutingOptions = {}): RoutingConfig {
  const source = typeof input === "string" ? readShared(input) : input;
  const { problems = [], ...config } = readConfig(source, options);
  return { ...config, problems: options.isRunning ? [] : [...problems, ...startDoubts(config.raw, options)] };
}

function readConfig(source: Source, options: RoutingOptions): RoutingConfig {
  const found = unwrap(source, { kinds: ["AlertmanagerConfig", "Alertmanager", "Namespace"], topKey: "route" });
  const resources = found.filter(({ kind }) => kind === "AlertmanagerConfig");
  const instances = found.filter(({ kind }) => kind === "Alertmanager");
  const tenant = found.find(({ document }) => typeof document.at("alertmanager_config").value === "string")?.document;
  const main = mainConfig(tenant ? tenantConfig(tenant) : found, instances);
  const raw = main && readDocument(main.document, options.isRunning === true);
  const instance = resources.length > 0 ? only(instances, "Alertmanager resource") : undefined;
  const templates = loadTemplates({ source, main: main?.document, tenant, instance: instance?.document }, options);
  const config =
    resources.length > 0
      ? mergeResources(source.file, raw, found, instance, { templates, options })
      : raw && buildConfig(source.file, raw, { templates, options });
  if (config)
    return { ...config, problems: [...instanceProblems(instances, main, options), ...(config.problems ?? [])] };
  throw new InputError({
    file: source.file,
    line: 1,
    message: "this holds no Alertmanager config",
    next: "Give an alertmanager.yml with `route` and `receivers` at its top, or a ConfigMap, Secret or AlertmanagerConfig. Render a chart's values with helm template first.",
  });
}

/** Mimir and Amazon's service take a tenant's config as text, beside its template files. */
function tenantConfig(tenant: Yaml): Unwrapped[] {
  const entry = tenant.at("alertmanager_config");
  return entry.embedded(text(entry)).map((document) => ({ document }));
}

function mainConfig(found: Unwrapped[], instances: Unwrapped[]): Unwrapped | undefined {
  const candidates = found.filter(({ kind, key, document }) =>
    kind ? key !== undefined : ["route", "receivers"].some((top) => document.at(top).value !== undefined),
  );
  const secrets = instances.map(configSecretOf);
  const named = candidates.filter(({ kind, name }) => kind === "Secret" && secrets.includes(name!));
  // Other programs' ConfigMaps have a `route` too.
  const complete = candidates.filter(({ document }) => document.at("receivers").value !== undefined);
  const own = candidates.filter(({ kind, key }) => !kind || key!.includes("alertmanager"));
  return only([named, complete, own].find((list) => list.length > 0) ?? [], "Alertmanager config");
}

function only(list: Unwrapped[], noun: string): Unwrapped | undefined {
  const [first, second] = list;
  if (!first || !second) return first;
  const message = `this is a second ${noun}, after the one at line ${first.document.placeOf().line}`;
  return refuse(second.document, message, "Give only the one that these alerts are sent to.");
}
