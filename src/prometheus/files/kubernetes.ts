// Teams keep rules and routes inside Kubernetes objects, among others in one file or in what `helm template` prints.
import { InputError } from "../../base/problem.js";
import { heldOr, readSource, type Source } from "../../base/read.js";
import { unrenderedTemplate } from "./unrendered.js";
import { isMap, parseDocuments, type Yaml } from "./yaml.js";

export interface Unwrapped {
  /** A plain document, the YAML under one key of a ConfigMap or a Secret, or a whole object of another kind. */
  document: Yaml;
  /** The object's kind. A plain document has none. */
  kind?: string;
  name?: string;
  namespace?: string;
  /** In a ConfigMap or a Secret, the key that held it. */
  key?: string;
}

let standardInput: Source | undefined;

/** As `readSource`, but standard input can be asked for again: one stream may hold both the rules and the routes. */
export function readShared(path: string): Source {
  if (path !== "-") return readSource(path);
  return heldOr("<stdin>", () => {
    standardInput ??= readSource(path);
    return standardInput;
  });
}

/**
 * The plain documents of a file, its objects of the wanted `kinds`, and the entries of its ConfigMaps and Secrets that
 * have `topKey` at the start of a line. Lists are opened, and everything else is left out.
 */
export function unwrap(source: Source, wanted: { kinds: string[]; topKey?: string }): Unwrapped[] {
  const { topKey } = wanted;
  const hasTopKey = new RegExp(`(?:^ *|^\\s*\\{\\s*)["']?${topKey}["']?\\s*:`, "m");

  function open(document: Yaml): Unwrapped[] {
    const kind = document.at("kind").value;
    if (typeof kind !== "string") return [{ document }];
    const items = document.at("items");
    if (kind.endsWith("List") && Array.isArray(items.value)) return items.value.flatMap((_, i) => open(items.at(i)));
    const [name, namespace] = ["name", "namespace"].map((field) => {
      const { value } = document.at("metadata", field);
      return typeof value === "string" ? value : undefined;
    });
    if (wanted.kinds.includes(kind)) return [{ document: rendered(document), kind, name, namespace }];
    if (topKey === undefined) return [];
    return filesOf(document, kind)
      .filter(({ text }) => hasTopKey.test(text))
      .flatMap(({ key, parse }) => parse().map((inner) => ({ document: inner, kind, name, namespace, key })))
      .filter((entry) => entry.document.at(topKey).value !== undefined)
      .map((entry) => ({ ...entry, document: rendered(entry.document) }));
  }

  return parseDocuments(source).flatMap(open);
}

function filesOf(object: Yaml, kind: string): { key: string; text: string; parse(): Yaml[] }[] {
  const fields = kind === "ConfigMap" ? ["data"] : kind === "Secret" ? ["stringData", "data"] : [];
  return fields.flatMap((field) => {
    const { value } = object.at(field);
    return Object.keys(isMap(value) ? value : {})
      .filter((key) => !/\.(?!ya?ml$|json$|rules?$|alerts?$)\w+$/.test(key))
      .map((key) => {
        const entry = object.at(field, key);
        const typed = String(entry.value);
        const text = kind === "Secret" && field === "data" ? Buffer.from(typed, "base64").toString() : typed;
        return { key, text, parse: () => entry.embedded(text) };
      });
  });
}

/** A chart's template can be valid YAML, and even valid PromQL, as in `job="{{ .Values.job }}"`. */
function rendered(part: Yaml): Yaml {
  const { value } = part;
  if (typeof value === "string") {
    const problem = unrenderedTemplate(value, ({ from, to }) => part.placeIn(from, to));
    if (problem) throw new InputError(problem);
  } else if (value) {
    for (const key of Object.keys(value)) rendered(part.at(key));
  }
  return part;
}
