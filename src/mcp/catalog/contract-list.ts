import type { ToolChange } from "./change.js";
import { differ, diffTool } from "./diff-tool.js";
import { DIGEST_FIELDS, pick } from "./digest.js";
import type { CatalogFinding, CatalogFindingKind } from "./finding.js";
import {
  allowsWriting,
  banOn,
  type Discovery,
  LISTS,
  type ListName,
  type Manifest,
  type ManifestEntry,
} from "./manifest.js";
import { asList, asObject } from "./schema/compile.js";
import { changesData, type JsonObject, type Tool } from "./tool.js";

/** The only version whose tools have `execution`. */
const WITH_TASKS = "2025-11-25";

/** Applies the four classes to one of a server's lists. */
export function checkList(list: ListName, discovery: Discovery, manifest: Manifest): CatalogFinding[] {
  const { noun, key, capability } = LISTS[list];
  const entries: ManifestEntry[] = manifest[list];
  if (!discovery[list] && discovery.capabilities[capability]) {
    const blocking = entries.some((entry) => entry.class === "required" || entry.class === "forbidden");
    return blocking
      ? [{ kind: "not_listed", blocking, message: `the ${list} were not listed, so they are unchecked` }]
      : [];
  }
  const findings: CatalogFinding[] = [];
  const report = (entry: Partial<ManifestEntry>, kind: CatalogFindingKind, blocking: boolean, what: string): void => {
    const message = `${noun} "${entry.name}" ${what}`;
    findings.push({ kind, blocking, message, ...pick(entry, ["name", "workflow", "owner"]) });
  };
  const bans = entries.filter((entry) => entry.class === "forbidden");
  const allowed = new Map(entries.filter((entry) => entry.class !== "forbidden").map((entry) => [entry.name, entry]));
  const offered = new Map((discovery[list] ?? []).map((item) => [String(item[key]), item]));
  const writes = (item: JsonObject): boolean => list === "tools" && changesData(item as Tool);
  // A snapshot is taken on the newest allowed version. On any other than this one, it says nothing of `execution`.
  const isTakenWithTasks = (manifest.protocols?.toSorted().at(-1) ?? WITH_TASKS) === WITH_TASKS;
  const hasTasks = (approved: JsonObject): boolean =>
    discovery.protocol === WITH_TASKS && (isTakenWithTasks || "execution" in approved);

  for (const [name, item] of offered) {
    const ban = banOn(name, bans);
    const entry = allowed.get(name);
    if (ban) report({ ...ban, name }, "forbidden_present", true, "is forbidden");
    else if (writes(item) && !allowsWriting(entry))
      report({ ...entry, name }, "unapproved_tool", true, whyUnapproved(entry));
    else if (!entry) report({ name }, "added", false, "is new");
    else if (entry.definition) {
      for (const change of changesOf(list, entry.definition, item, hasTasks(entry.definition))) {
        const kind = kindOf(change, entry);
        report(entry, kind, kind === "breaking_change", `changed at ${change.path}: ${change.message}`);
      }
    }
  }
  for (const entry of allowed.values()) {
    if (offered.has(entry.name)) continue;
    const degraded = entry.workflow ? `the workflow "${entry.workflow}"` : "any workflow that uses it";
    if (entry.class === "required") report(entry, "required_missing", true, "is required, and missing");
    else if (entry.class === "optional")
      report(entry, "optional_missing", false, `is missing, which degrades ${degraded}`);
    else report(entry, "removed", false, "is gone");
  }
  return findings;
}

function whyUnapproved(entry: ManifestEntry | undefined): string {
  if (!entry) return "is new and can change data, so the manifest must approve it";
  return entry.approved === false
    ? 'can change data: delete "approved: false" from its entry to approve it'
    : "was approved as read-only, and can now change data";
}

function kindOf({ kind, severity }: ToolChange, entry: ManifestEntry): CatalogFindingKind {
  if (severity === "breaking" && entry.class === "required") return "breaking_change";
  if (severity === "breaking" && entry.class === "optional") return "optional_broken";
  return kind === "description_changed" || kind === "title_changed" ? "description_changed" : "schema_changed";
}

function changesOf(list: ListName, approved: JsonObject, offered: JsonObject, hasTasks: boolean): ToolChange[] {
  const fields = DIGEST_FIELDS.filter((field) => hasTasks || field !== "execution");
  const [before, after] = [approved, offered].map((item) =>
    list === "tools" ? (pick(item, fields) as Tool) : asTool(item, list),
  );
  const changes = differ(before, after) ? diffTool(before!, after!).filter(({ kind }) => kind !== "respelled") : [];
  if (list === "tools") return changes;
  return changes.map((change) => ({
    ...change,
    path: change.path.replace("inputSchema", "arguments").replace("annotations.", ""),
  }));
}

/** A prompt's arguments break callers as a tool's do. Of a resource, only words and the media type can change. */
function asTool(item: JsonObject, list: ListName): Tool {
  const parameters = asList(item.arguments).map(asObject);
  const inputSchema = {
    type: "object",
    properties: Object.fromEntries(parameters.map((it) => [String(it.name), pick(it, ["title", "description"])])),
    required: [...new Set(parameters.filter(({ required }) => required).map(({ name }) => String(name)))],
  };
  const annotations = pick(item, list === "prompts" ? [] : ["name", "mimeType"]);
  return { name: "", ...pick(item, ["title", "description"]), inputSchema, annotations };
}
