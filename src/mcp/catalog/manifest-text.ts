import { Document, isScalar, isSeq, type Node, visit, type YAMLMap } from "yaml";
import { parseYaml } from "../../base/document.js";
import type { Source } from "../../base/read.js";
import { carryComments } from "./comments.js";
import { PROJECTION, pick } from "./digest.js";
import {
  buildManifest,
  type Discovery,
  discoveryDigests,
  LIST_NAMES,
  LISTS,
  type ListName,
  type ManifestEntry,
} from "./manifest.js";
import { parseManifest } from "./manifest-file.js";
import { compareText, isObject, type JsonObject } from "./tool.js";

const HEADER = ` What this server must offer. \`mcp-firedrill snapshot\` refreshes it, and keeps your classes, owners and comments.
 class: required (absence blocks), optional (absence degrades its \`workflow\`), forbidden (presence blocks) or informational.
 approved: false blocks a tool that can change data, until you delete that line.
 You may add: environment, owners, lint and synthetic.`;

/** What a reviewer looks for first in a schema. The other keys follow in code-unit order. */
const LEADING = ["$schema", "name", "type", "title", "description", "required"];

/** A merge key, and whitespace that a block of text would hide from a reviewer or lose to an editor. */
const FRAGILE = /^<<$|^\s|[^\S\n]$|\n\n$|\r|[^\S\n]\n/;

/** The manifest of a discovery as YAML, as an edit of the previous one where there is one. */
export function manifestText(discovery: Discovery, previous?: Source): string {
  const manifest = buildManifest(discovery, previous && parseManifest(previous));
  const old = previous && parseYaml({ ...previous, text: previous.text.replaceAll("\r\n", "\n") });
  const fresh: JsonObject = {
    format: 1,
    ...pick({ ...manifest }, ["server", "protocols", "capabilities"]),
    // What only a person writes stays as they wrote it, such as `10m` for a duration.
    ...pick((old?.value ?? {}) as JsonObject, ["environment", "owners", "lint", "synthetic"]),
    digests: { projection: PROJECTION, ...discoveryDigests(discovery) },
    ...pick({ ...manifest }, ["instructions"]),
  };
  for (const list of LIST_NAMES) {
    if (list === "tools" || manifest[list].length > 0)
      fresh[list] = manifest[list].map((entry) => written(list, entry));
  }
  const document = new Document(fresh, { aliasDuplicateObjects: false, compat: "yaml-1.1" });
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === "string" && FRAGILE.test(scalar.value)) scalar.type = "QUOTE_DOUBLE";
    },
    Seq(_, list) {
      list.flow = list.items.every(isScalar) && JSON.stringify(list).length <= 60;
    },
  });
  const root = document.contents as YAMLMap<Node, Node>;
  for (const { key, value } of root.items) {
    const name = String(key);
    key.spaceBefore = ["digests", "instructions", ...LIST_NAMES].includes(name);
    if (name in LISTS && isSeq<Node>(value)) for (const entry of value.items.slice(1)) entry.spaceBefore = true;
  }
  document.commentBefore = old ? old.document.commentBefore : HEADER;
  document.comment = old?.document.comment ?? null;
  if (old) carryComments(old.document.contents, root);
  return document.toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true });
}

function written(list: ListName, entry: ManifestEntry): JsonObject {
  const { key, fields } = LISTS[list];
  // A prompt with nothing but a name would read as an entry that approves any definition.
  const blank = list === "prompts" && entry.definition ? { arguments: [] } : {};
  const definition = Object.entries(pick({ ...blank, ...entry.definition }, fields));
  return {
    [key]: entry.name,
    ...pick({ ...entry }, ["class", "approved", "workflow", "owner"]),
    ...Object.fromEntries(definition.map(([field, value]) => [field, sorted(value)])),
  };
}

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isObject(value)) return value;
  const rank = (key: string): number => (LEADING.includes(key) ? LEADING.indexOf(key) : LEADING.length);
  const keys = Object.keys(value).sort((a, b) => rank(a) - rank(b) || compareText(a, b));
  return Object.fromEntries(keys.map((key) => [key, sorted(value[key])]));
}
