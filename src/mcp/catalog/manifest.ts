import { DIGEST_FIELDS, digestOf, hashItems, hashText, pick } from "./digest.js";
import { changesData, compareText, type JsonObject, type Tool } from "./tool.js";

export const CLASSES = ["required", "optional", "forbidden", "informational"] as const;

/** The four lists of a server: what names an item, which fields are kept, and the capability that offers it. */
export const LISTS = {
  tools: { noun: "tool", key: "name", capability: "tools", fields: DIGEST_FIELDS },
  prompts: {
    noun: "prompt",
    key: "name",
    capability: "prompts",
    fields: ["name", "title", "description", "arguments"],
  },
  resources: {
    noun: "resource",
    key: "uri",
    capability: "resources",
    fields: ["uri", "name", "title", "description", "mimeType"],
  },
  templates: {
    noun: "resource template",
    key: "uriTemplate",
    capability: "resources",
    fields: ["uriTemplate", "name", "title", "description", "mimeType"],
  },
} as const;
export type ListName = keyof typeof LISTS;
export const LIST_NAMES = Object.keys(LISTS) as ListName[];

export interface ManifestEntry<T = JsonObject> {
  /** For a resource, its URI or template. In a forbidden entry, `*` stands for any text. */
  name: string;
  class: (typeof CLASSES)[number];
  /** What degrades without it. */
  workflow?: string;
  owner?: string;
  /** False until a person lets this tool change data. */
  approved?: boolean;
  /** What was approved. Without it, only presence is checked. */
  definition?: T;
}

export interface LintPolicy {
  boundedStrings?: boolean;
  boundedArrays?: boolean;
  /** In milliseconds. No `ttlMs` may be longer. */
  deploymentWindow?: number;
  /** Hosts that descriptions may name although they look internal. */
  allowedHosts?: string[];
}

/** What one server must offer in one environment. */
export interface Manifest {
  environment?: string;
  server?: { name?: string; version?: string };
  protocols?: string[];
  /** Dotted paths into the server's capabilities, such as `tools.listChanged`. */
  capabilities: string[];
  owners: { service?: string; workflow?: string };
  lint: LintPolicy;
  synthetic?: { tool: string; arguments: JsonObject; expect?: unknown };
  instructions?: string;
  tools: ManifestEntry<Tool>[];
  prompts: ManifestEntry[];
  resources: ManifestEntry[];
  templates: ManifestEntry[];
}

/** What a complete walk of a server found. A list that wasn't asked for is undefined. */
export interface Discovery {
  protocol: string;
  serverInfo?: { name?: string; version?: string };
  capabilities: JsonObject;
  instructions?: string;
  tools: Tool[];
  prompts?: JsonObject[];
  resources?: JsonObject[];
  templates?: JsonObject[];
  /** The longest of the tool pages. */
  ttlMs?: number;
}

export function discoveryDigests(discovery: Discovery): Record<ListName | "instructions", string | null> {
  const digestOfList = (list: ListName): string | null =>
    discovery[list] ? hashItems(discovery[list], LISTS[list].fields, LISTS[list].key) : null;
  return {
    tools: digestOf(discovery.tools),
    prompts: digestOfList("prompts"),
    resources: digestOfList("resources"),
    templates: digestOfList("templates"),
    instructions: discovery.instructions === undefined ? null : hashText(JSON.stringify(discovery.instructions)),
  };
}

/** The catalog that the entries approve. */
export function approvedDefinitions<T>(entries: ManifestEntry<T>[]): T[] {
  return entries.flatMap((entry) => (entry.class !== "forbidden" && entry.definition ? [entry.definition] : []));
}

/** Whether an entry lets its tool change data. One that defines the tool as read-only doesn't. */
export function allowsWriting(entry: ManifestEntry | undefined): boolean {
  if (!entry || entry.approved === false) return false;
  return !entry.definition || changesData(entry.definition as Tool);
}

/** Finds the forbidden entry that covers a name. */
export function banOn(name: string, entries: ManifestEntry[]): ManifestEntry | undefined {
  return entries.find((entry) => entry.class === "forbidden" && fitsWildcard(entry.name, name));
}

export function fitsWildcard(wildcard: string, name: string): boolean {
  const [head = "", ...rest] = wildcard.split("*");
  const tail = rest.pop();
  if (tail === undefined) return name === head;
  let at = head.length;
  for (const piece of rest) {
    at = name.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return name.startsWith(head) && name.slice(at).endsWith(tail);
}

/** The manifest of what was discovered. What a person decided in the previous one stands, and so does what they didn't. */
export function buildManifest(discovery: Discovery, previous?: Manifest): Manifest {
  const { name, version } = discovery.serverInfo ?? {};
  return {
    protocols: previous ? undefined : [discovery.protocol],
    capabilities: ["prompts", "resources", "tools"].filter((capability) => discovery.capabilities[capability]),
    owners: {},
    lint: {},
    ...previous,
    server: name === undefined ? previous?.server : { name: previous?.server?.name ?? name, version },
    instructions: discovery.instructions,
    tools: entriesOf("tools", discovery, previous) as ManifestEntry<Tool>[],
    prompts: entriesOf("prompts", discovery, previous),
    resources: entriesOf("resources", discovery, previous),
    templates: entriesOf("templates", discovery, previous),
  };
}

function entriesOf(list: ListName, discovery: Discovery, previous?: Manifest): ManifestEntry[] {
  const before: ManifestEntry[] = previous?.[list] ?? [];
  const { key, fields, capability } = LISTS[list];
  if (!discovery[list] && discovery.capabilities[capability]) return before;
  const bans = before.filter((entry) => entry.class === "forbidden");
  const known = new Map(before.map((entry) => [entry.name, entry]));
  const guarded = ({ approved: _, ...entry }: ManifestEntry, mayWrite: boolean): ManifestEntry =>
    list === "tools" && previous && mayWrite && !allowsWriting(known.get(entry.name))
      ? { ...entry, approved: false }
      : entry;
  // An entry outlives its item, so that a snapshot of a broken server never waives a requirement.
  const entries = new Map<string, ManifestEntry>(
    before
      .filter((entry) => entry.class !== "informational" || entry.owner || entry.workflow)
      .map(({ definition: _, ...entry }) => [entry.name, guarded(entry, entry.class !== "forbidden")]),
  );
  for (const item of discovery[list] ?? []) {
    const name = String(item[key]);
    if (banOn(name, bans)) continue;
    // Resources are often data that comes and goes.
    const usual = list === "resources" ? "informational" : "required";
    const entry: ManifestEntry = { name, class: usual, ...known.get(name), definition: pick(item, fields) };
    entries.set(name, guarded(entry, changesData(item as Tool)));
  }
  return [...entries.values()].sort((a, b) => compareText(a.name, b.name));
}
