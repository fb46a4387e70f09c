import { LIMITS } from "../../base/limits.js";
import { groupBy } from "../../base/memo.js";
import { InputError } from "../../base/problem.js";
import { type CatalogChange, inReportOrder, type ToolChange } from "./change.js";
import { diffTool } from "./diff-tool.js";
import { digestOf } from "./digest.js";
import { findRenames } from "./rename.js";
import { changesData, type Tool } from "./tool.js";

/** Every change between two catalogs, worst first. There is one exactly when their digests differ. */
export function diffCatalogs(before: readonly Tool[], after: readonly Tool[]): CatalogChange[] {
  const [old, current] = [byName(before), byName(after)];
  const missingFrom = (other: typeof old, catalog: typeof old): Tool[] =>
    [...catalog].filter(([name]) => !other.has(name)).map(([, [tool]]) => tool!);
  const added = missingFrom(old, current);
  const renames = findRenames(missingFrom(current, old), added);
  const successors = new Set(renames.values());
  const changes: CatalogChange[] = [];
  const tooComplex: string[] = [];
  const report = (tool: string, found: ToolChange[]): void => {
    if (found.some(({ kind }) => kind === "too_complex") && tooComplex.push(tool) > LIMITS.complexTools) {
      throw new InputError({
        message: `more than ${LIMITS.complexTools} tools have schemas too complex to compare: ${tooComplex.join(", ")}`,
        next: "Simplify their nested unions, references or patterns, or compare a few tools at a time.",
      });
    }
    for (const change of found) changes.push({ tool, ...change });
  };
  for (const [name, was] of old) {
    const is = current.get(name);
    report(name, is ? diffNamesakes(was, is) : diffRemoved(was[0]!, renames.get(was[0]!)));
  }
  for (const tool of added) {
    const namesakes = current.get(tool.name)!;
    if (namesakes.length > 1) report(tool.name, [DUPLICATED]);
    if (successors.has(tool)) continue;
    const [severity, note] = namesakes.some(changesData)
      ? (["review", "can change data"] as const)
      : (["info", "only reads"] as const);
    report(tool.name, [{ kind: "tool_added", path: "", severity, message: `tool added, which ${note}` }]);
  }
  return changes.sort(inReportOrder);
}

const DUPLICATED: ToolChange = {
  kind: "duplicate_name",
  path: "name",
  severity: "breaking",
  message: "several tools have this name, so a client may take any of them",
};

function byName(tools: readonly Tool[]): Map<string, Tool[]> {
  return groupBy(tools, ({ name }) => name);
}

function diffNamesakes(before: Tool[], after: Tool[]): ToolChange[] {
  if (after.length > 1) return digestOf(before) === digestOf(after) ? [] : [DUPLICATED];
  const changes = before.flatMap((tool) => diffTool(tool, after[0]!));
  if (before.length === 1) return changes;
  return [
    { kind: "duplicate_removed", path: "name", severity: "info", message: "this name is now unique" },
    ...changes,
  ];
}

function diffRemoved(tool: Tool, successor: Tool | undefined): ToolChange[] {
  if (!successor) return [{ kind: "tool_removed", path: "", severity: "breaking", message: "tool removed" }];
  const message = `tool removed: probably renamed to "${successor.name}"`;
  return [{ kind: "probable_rename", path: "name", severity: "breaking", message }, ...diffTool(tool, successor)];
}
