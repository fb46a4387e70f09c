import { type CatalogChange, inReportOrder, SEVERITIES, type Severity } from "./change.js";
import { diffCatalogs } from "./diff.js";
import { allowsWriting, approvedDefinitions, banOn, type Manifest, type ManifestEntry } from "./manifest.js";
import { changesData, type Tool } from "./tool.js";

/** The worst that a change to a tool of each class can be. */
const WORST: Record<ManifestEntry["class"], Severity> = {
  required: "breaking",
  forbidden: "breaking",
  optional: "review",
  informational: "info",
};

/** How a catalog departs from a manifest, with each change weighed by its tool's class. */
export function diffFromManifest(
  { tools: entries }: Manifest,
  after: { tools: Tool[]; manifest?: Manifest },
): CatalogChange[] {
  const allowed = new Map(entries.filter((entry) => entry.class !== "forbidden").map((entry) => [entry.name, entry]));
  const offered = new Map(after.tools.map((tool) => [tool.name, tool]));
  const banned = [...offered.keys()].filter((name) => banOn(name, entries));
  const isUnapproved = (tool?: Tool): boolean => !!tool && changesData(tool) && !allowsWriting(allowed.get(tool.name));

  // A bare entry asks only for presence, so whatever has its name stands in for its definition.
  const bare = [...allowed.values()].filter(({ definition }) => !definition).map(({ name }) => name);
  const standIns = bare.flatMap((name) => offered.get(name) ?? []).filter((tool) => !isUnapproved(tool));
  const stillNamed = new Set(after.manifest?.tools.filter((it) => it.class !== "forbidden").map(({ name }) => name));
  const gone = bare.filter((name) => !offered.has(name) && !stillNamed.has(name));

  const weigh = (change: CatalogChange): CatalogChange => {
    const entry = allowed.get(change.tool);
    // These spoil the whole catalog, or let a tool write, whatever its class.
    const isGrave =
      change.kind === "duplicate_name" ||
      change.kind === "schema_invalid" ||
      ((change.kind === "annotation_changed" || change.kind === "tool_added") &&
        isUnapproved(offered.get(change.tool)));
    if (!entry || isGrave) return change;
    // A new name has no entry of its own, so somebody should look at it.
    const worst = change.kind === "probable_rename" && entry.class === "informational" ? "review" : WORST[entry.class];
    if (SEVERITIES.indexOf(change.severity) >= SEVERITIES.indexOf(worst)) return change;
    return { ...change, severity: worst, message: `${change.message} (the tool is ${entry.class})` };
  };
  const breaking = (tool: string, kind: string, message: string): CatalogChange => ({
    tool,
    kind,
    path: "",
    severity: "breaking",
    message,
  });
  const changes = [
    ...diffCatalogs([...approvedDefinitions(entries), ...standIns], after.tools),
    ...gone.map((name) => breaking(name, "tool_removed", "tool removed")),
  ];
  return [
    ...banned.map((name) =>
      breaking(name, "forbidden_present", `the manifest forbids "${banOn(name, entries)!.name}"`),
    ),
    ...changes.filter(({ kind, tool }) => kind !== "tool_added" || !banned.includes(tool)).map(weigh),
  ].sort(inReportOrder);
}
