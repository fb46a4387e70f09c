import { rewording, type Severity, type ToolChange, transition } from "./change.js";
import { diffSchemas } from "./diff-schema.js";
import { canonical, DIGEST_FIELDS } from "./digest.js";
import { asObject } from "./schema/compile.js";
import type { Side } from "./schema-words.js";
import { changesData, type Tool } from "./tool.js";

/** Every difference between two versions of a tool, but for its name. No projected field differs unreported. */
export function diffTool(before: Tool, after: Tool): ToolChange[] {
  return DIGEST_FIELDS.filter((field) => field !== "name" && differ(before[field], after[field])).flatMap((path) => {
    const changes = diffField(path, before, after);
    const message = "spelt differently, with the same meaning";
    return changes.length > 0 ? changes : [{ kind: "respelled", path, severity: "info", message }];
  });
}

export function differ(a: unknown, b: unknown): boolean {
  return a !== b && JSON.stringify(a) !== JSON.stringify(b) && canonical(a) !== canonical(b);
}

function diffField(field: string, before: Tool, after: Tool): ToolChange[] {
  const [was, is] = [before[field], after[field]];
  if (field === "title" || field === "description") return [reworded(field, field, was, is)];
  if (field === "annotations" || field === "execution") {
    const [old, current] = [new Map(Object.entries(asObject(was))), new Map(Object.entries(asObject(is)))];
    return [...new Set([...old.keys(), ...current.keys()])]
      .filter((key) => differ(old.get(key), current.get(key)))
      .map((key) => {
        const path = `${field}.${key}`;
        if (path === "annotations.title") return reworded("title", path, old.get(key), current.get(key));
        const message = `${key} changed: ${transition(old.get(key), current.get(key))}`;
        const kind = field === "execution" ? "execution_changed" : "annotation_changed";
        return { kind, path, severity: gradeSetting(path, before, after), message };
      });
  }
  if (field === "outputSchema" && was === undefined) {
    return [{ kind: "output_schema_added", path: field, severity: "info", message: "output schema added" }];
  }
  if (field === "outputSchema" && is === undefined) {
    const message = "output schema removed: structured results are no longer promised";
    return [{ kind: "output_schema_removed", path: field, severity: "breaking", message }];
  }
  return diffSchemas([field as Side, was ?? null, is ?? null]);
}

function reworded(what: "title" | "description", path: string, was: unknown, is: unknown): ToolChange {
  const severity = what === "title" ? "info" : "review";
  return { kind: `${what}_changed`, path, severity, message: `${what} changed: ${rewording(was, is)}` };
}

/** For each hint: the risk that it declares, given the defaults, and what it means for a tool to take that risk on. */
const RISKS = new Map<string, [(tool: Tool) => boolean, Severity]>([
  ["annotations.readOnlyHint", [changesData, "breaking"]],
  [
    "annotations.destructiveHint",
    [(tool) => changesData(tool) && tool.annotations?.destructiveHint !== false, "breaking"],
  ],
  ["annotations.idempotentHint", [(tool) => changesData(tool) && tool.annotations?.idempotentHint !== true, "review"]],
  ["annotations.openWorldHint", [(tool) => tool.annotations?.openWorldHint !== false, "review"]],
]);

function gradeSetting(path: string, before: Tool, after: Tool): Severity {
  if (path === "execution.taskSupport") {
    const [was, is] = [before, after].map((tool) => tool.execution?.taskSupport ?? "forbidden");
    if (was === is || is === "optional") return "info";
    return is === "required" || was === "required" ? "breaking" : "review";
  }
  const [isRisky, severity] = RISKS.get(path) ?? [];
  if (!isRisky) return "review";
  // A hint that calls a tool safer makes hosts ask less, and nothing proves it.
  return isRisky(before) === isRisky(after) ? "info" : isRisky(after) ? severity! : "review";
}
