import { z } from "zod";
import type { Located } from "../../base/document.js";
import { readSource, type Source } from "../../base/read.js";
import { didYouMean } from "../../base/suggest.js";
import { duration, formatKey, validate } from "../../base/validate.js";
import { PROTOCOLS } from "../protocol/versions.js";
import { pick } from "./digest.js";
import { errorAt, parseData } from "./json-file.js";
import { CLASSES, LIST_NAMES, LISTS, type ListName, type Manifest, type ManifestEntry } from "./manifest.js";
import { findJsonProblem, isObject, type JsonObject, type Tool, type ValueProblem } from "./tool.js";

const text = z.string().min(1);
const jsonObject = z.custom<JsonObject>(isObject, "expected a mapping");

/** A section with nothing but comments under it is null in YAML. */
function section<T extends z.ZodType>(schema: T, empty: unknown): z.ZodType<z.output<T>> {
  return z.preprocess((value) => value ?? empty, schema);
}

function entries<T extends JsonObject>(list: ListName): z.ZodType<ManifestEntry<T>[]> {
  const { key, fields } = LISTS[list];
  const entry = z
    .strictObject({
      ...Object.fromEntries([...fields, "icons", "_meta"].map((field) => [field, z.unknown().optional()])),
      [key]: z.string(),
      class: z.enum(CLASSES).default("required"),
      ...(list === "tools" && { approved: z.boolean().optional() }),
      workflow: text.optional(),
      owner: text.optional(),
    })
    .transform((written: JsonObject) => {
      const definition = pick(written, fields);
      const isDefined = Object.keys(definition).length > 1;
      return {
        name: written[key],
        ...pick(written, ["class", "approved", "workflow", "owner"]),
        ...(isDefined && { definition }),
      } as ManifestEntry<T>;
    });
  return section(z.array(entry), []);
}

const manifestSchema = z.strictObject({
  format: formatKey,
  environment: text.optional(),
  server: z.strictObject({ name: z.string().optional(), version: z.string().optional() }).optional(),
  owners: section(z.strictObject({ service: text.optional(), workflow: text.optional() }), {}),
  protocols: z.array(z.enum(PROTOCOLS)).min(1).optional(),
  capabilities: section(z.array(text), []),
  lint: section(
    z.strictObject({
      boundedStrings: z.boolean().optional(),
      boundedArrays: z.boolean().optional(),
      deploymentWindow: duration.optional(),
      allowedHosts: z.array(text).optional(),
    }),
    {},
  ),
  synthetic: z
    .strictObject({ tool: text, arguments: section(jsonObject, {}), expect: z.unknown().optional() })
    .optional(),
  digests: jsonObject.optional(),
  instructions: z.string().optional(),
  tools: entries<Tool>("tools"),
  prompts: entries("prompts"),
  resources: entries("resources"),
  templates: entries("templates"),
});

export function readManifest(path: string): Manifest {
  return parseManifest(readSource(path));
}

export function parseManifest(source: Source): Manifest {
  return manifestIn(parseData(source));
}

export function manifestIn(located: Located): Manifest {
  const written = validate(located, z.unknown());
  if (!isObject(written.value)) {
    const next = "Write one with `mcp-firedrill snapshot -o`, to a new file.";
    throw errorAt(written, { path: [], message: "this is not a manifest, which is a mapping", next });
  }
  // The format comes first, since the rest of a newer one would be a list of unknown keys.
  validate(written, z.object({ format: formatKey }));
  const unreadable = findJsonProblem(written.value, -2);
  if (unreadable) throw errorAt(written, unreadable);
  const { format: _, digests: __, ...manifest } = validate(written, manifestSchema).value;
  const flaw = flawOfManifest(manifest);
  if (flaw) throw errorAt(written, flaw);
  return manifest;
}

function flawOfManifest(manifest: Manifest): ValueProblem | undefined {
  for (const list of LIST_NAMES) {
    const seen = new Set<string>();
    for (const [index, { name }] of manifest[list].entries()) {
      if (seen.has(name)) {
        return {
          path: [list, index],
          message: `${LISTS[list].noun} "${name}" is listed twice`,
          next: "Keep one entry.",
        };
      }
      seen.add(name);
    }
  }
  const callable = manifest.tools.filter((entry) => entry.class !== "forbidden").map(({ name }) => name);
  const tool = manifest.synthetic?.tool;
  if (tool === undefined || callable.includes(tool)) return undefined;
  return {
    path: ["synthetic", "tool"],
    message: `the synthetic call needs "${tool}", which this manifest doesn't allow`,
    next: didYouMean(tool, callable),
  };
}
