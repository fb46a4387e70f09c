import { basename } from "node:path";
import type { ServerDefinition, ToolDefinition } from "../../../fakes/definition.js";
import type { Offers } from "../../../fakes/offers.js";
import { buildFakeTool, withoutBehaviour } from "../../../fakes/release.js";
import { assignRoles, pickSynthetic } from "../../../fakes/roles.js";
import { InputError } from "../../base/problem.js";
import type { Catalog } from "../../mcp/catalog/catalog-file.js";
import { LISTS, type ListName, type Manifest, type ManifestEntry } from "../../mcp/catalog/manifest.js";
import { whyCallsFail } from "./tool-fit.js";

/** Agents use a few dozen tools at most, and each one in use costs compiling its schemas. The rest are only listed. */
const MOST_TOOLS_IN_USE = 24;

/** A fake that serves a real server's catalog. A manifest also gives it classes, an identity and the probe's call. */
export function catalogToDefinition({ tools: listed, partial, manifest }: Catalog, file: string): ServerDefinition {
  const refuse = (message: string, next: string): never => {
    throw new InputError({ file, line: 1, message, next });
  };
  if (partial) refuse("this is only one page of a catalog", "Save all of it with `mcp-firedrill snapshot`.");
  if (new Set(listed.map(({ name }) => name)).size < listed.length)
    refuse("two tools in this catalog have one name", "Remove one.");

  const classes = new Map(manifest?.tools.map((entry) => [entry.name, entry.class]));
  const tools = listed.flatMap((tool): ToolDefinition[] => {
    const wire = withoutBehaviour(tool);
    const toolClass = classes.get(tool.name);
    return toolClass === "forbidden"
      ? []
      : [{ ...wire, name: tool.name, ...(toolClass && toolClass !== "required" && { class: toolClass }) }];
  });

  const preferred = manifest?.synthetic?.tool ?? (tools.length > 0 ? pickSynthetic(tools) : undefined);
  const inUse: ToolDefinition[] = [];
  for (const tool of tools.toSorted((a, b) => Number(b.name === preferred) - Number(a.name === preferred))) {
    if (inUse.length < MOST_TOOLS_IN_USE && isCallable(tool)) inUse.push(tool);
  }
  if (inUse.length === 0)
    refuse("this catalog has no tool that can be called", "Check its schemas with `mcp-firedrill probe`.");
  const synthetic = inUse[0]!.name === preferred ? preferred : pickSynthetic(inUse);
  const cast = new Map(assignRoles(inUse, synthetic).map((tool) => [tool.name, tool]));
  const forbidden = [...classes].flatMap(([name, toolClass]) => (toolClass === "forbidden" ? [name] : []));

  return {
    name: manifest?.server?.name ?? basename(file).replace(/(\.manifest)?\.\w+$/, ""),
    version: manifest?.server?.version,
    instructions: manifest?.instructions,
    tools: tools.map((tool) => cast.get(tool.name) ?? { ...tool, traffic: 0 }),
    ...(manifest && offersIn(manifest)),
    synthetic,
    ...(manifest && !manifest.synthetic && { monitor_calls: false }),
    ...(forbidden.length > 0 && { forbidden }),
  };
}

/** An entry without a definition is served by its name alone. */
function offersIn(manifest: Manifest): Offers {
  const itemsOf = (list: ListName): unknown[] =>
    (manifest[list] as ManifestEntry[])
      .filter((entry) => entry.class !== "forbidden")
      .map(({ name, definition }) => ({ [LISTS[list].key]: name, ...definition }));
  return { prompts: itemsOf("prompts"), resources: itemsOf("resources"), templates: itemsOf("templates") } as Offers;
}

/** The SDKs refuse to call a tool that can only run as a task. */
function isCallable(tool: ToolDefinition): boolean {
  return tool.execution?.taskSupport !== "required" && whyCallsFail(buildFakeTool(tool)) === undefined;
}
