// Finds the template files that a config names: on disk, or beside it in the same input.
import { basename, dirname, isAbsolute, join } from "node:path";
import { InputError } from "../../../base/problem.js";
import { isFolder, readSource, type Source } from "../../../base/read.js";
import { items, refuse, text, textMap } from "../../files/fields.js";
import { isMap, parseDocuments, type Yaml } from "../../files/yaml.js";
import { compileRegex } from "../../promql/regex.js";
import { matchingFiles } from "../../rules/load.js";
import type { RoutingOptions } from "../config.js";
import { type TemplateFile, Templates } from "../message/templates.js";
import { mapAll } from "./shape.js";

interface Input {
  source: Source;
  /** alertmanager.yml, unless the input has only AlertmanagerConfig resources. */
  main: Yaml | undefined;
  /** Mimir's wrapper around it. */
  tenant: Yaml | undefined;
  /** The Alertmanager resource. */
  instance: Yaml | undefined;
}

/** Throws an InputError for a file that would keep Alertmanager from starting. */
export function loadTemplates({ source, main, tenant, instance }: Input, options: RoutingOptions): Templates {
  const patterns = main ? items(main.at("templates")) : [];
  for (const pattern of patterns) {
    if (/\[[^\]]*$|\[\^?\]|\\$/.test(text(pattern).replace(/\\./g, "")))
      refuse(pattern, "this is not a valid glob", "Close the [, or put a backslash before it.");
  }
  const isMimir = tenant !== undefined;
  const make = (found: TemplateFile[][], isOpen = false): Templates =>
    new Templates(found.flat(), {
      isMimir,
      isIncomplete: isOpen || found.some((files) => files.length === 0),
      areMissingDeployed: options.vouched?.includes("templates") === true,
    });
  if (options.templates) return make(mapAll(options.templates, namedByUser));
  if (options.isRunning) return make(patterns.map(() => []));
  if (tenant?.at("template_files").value) return make([entriesOf(tenant.at("template_files"))]);
  if (main && patterns.length === 0) return make([]);

  const bundled = parseDocuments(source).flatMap(bundledFiles);
  if (main) return make(patterns.map((pattern) => filesFor(text(pattern), dirname(source.file), bundled)));
  const own = instance?.at("spec", "alertmanagerConfiguration");
  const keys = own
    ? items(own.at("templates")).map((one) => text(one.at("configMap", "key")) || text(one.at("secret", "key")))
    : [];
  // Without a config of the resource's own, the main one is in a Secret that we don't have.
  return make(
    keys.map((key) => bundled.filter(({ name }) => name === key)),
    !own?.value,
  );
}

function namedByUser(pattern: string): TemplateFile[] {
  const files = onDisk(pattern);
  if (files.length > 0) return files;
  throw new InputError({
    file: pattern,
    message: "there are no template files here",
    next: "Check alertmanager.templates in firedrill.yaml.",
  });
}

function filesFor(pattern: string, folder: string, bundled: TemplateFile[]): TemplateFile[] {
  // To Go, `**` is no more than `*`, and braces are letters.
  const glob = pattern.replace(/\*+/g, "*").replace(/[{}()]/g, "[$&]");
  const isNamed = compileRegex(
    basename(pattern)
      .replace(/[.+(){}|$]/g, "\\$&")
      .replaceAll("?", ".")
      .replace(/\*+/g, ".*"),
  );
  const inInput = bundled.filter(({ name }) => isNamed.test(name) && !/\.(ya?ml|json)$/.test(name));
  if (inInput.length > 0) return inInput;
  if (!isAbsolute(glob)) return onDisk(glob, folder);
  // A path in a container: the config's own folder is mounted at some point along it.
  const steps = glob.split("/").slice(1);
  for (const candidate of [glob, ...steps.map((_, i) => join(...steps.slice(i)))]) {
    // A bare `*` would take in the config itself.
    const files = candidate === "*" ? [] : onDisk(candidate, folder);
    if (files.length > 0) return files;
  }
  return [];
}

function onDisk(pattern: string, cwd?: string): TemplateFile[] {
  return matchingFiles(pattern, { cwd, dot: true, onlyFiles: false })
    .filter((path) => !isFolder(path) || refuseFolder(path))
    .map((path) => {
      const { file, text } = readSource(path);
      const placeAt: TemplateFile["placeAt"] = (from, to) => {
        const lines = text.slice(0, from).split("\n");
        return { file, line: lines.length, column: lines.at(-1)!.length + 1, length: to - from };
      };
      return { name: basename(path), text, placeAt };
    });
}

function refuseFolder(file: string): never {
  throw new InputError({
    file,
    message: "this is a folder, and Alertmanager takes only files as templates",
    next: "End the path with /*.tmpl.",
  });
}

function entriesOf(node: Yaml, isEncoded = false): TemplateFile[] {
  return Object.entries(textMap(node)).map(([name, typed]) => ({
    name,
    text: isEncoded ? Buffer.from(typed, "base64").toString() : typed,
    placeAt: (from, to) => (isEncoded ? node.placeOf([name]) : node.at(name).placeIn(from, to)),
  }));
}

function bundledFiles(object: Yaml): TemplateFile[] {
  const { value: kind } = object.at("kind");
  if (String(kind).endsWith("List")) return items(object.at("items")).flatMap(bundledFiles);
  if (kind !== "ConfigMap" && kind !== "Secret") return [];
  return ["data", "stringData"]
    .filter((field) => isMap(object.at(field).value))
    .flatMap((field) => entriesOf(object.at(field), kind === "Secret" && field === "data"));
}
