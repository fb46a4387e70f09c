// Which of a real server's tools play a scenario's roles, and which of them a drill may call.
import type { ServerDefinition } from "../../../fakes/definition.js";
import { toolsByRole } from "../../../fakes/roles.js";
import { InputError } from "../../base/problem.js";
import { didYouMean } from "../../base/suggest.js";
import { exampleValue } from "../../mcp/catalog/example.js";
import { banOn, type Manifest } from "../../mcp/catalog/manifest.js";
import { changesData, type Tool } from "../../mcp/catalog/tool.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import { isObject } from "../../mcp/protocol/wire.js";
import type { Config } from "../../setup/config/config.js";
import { catalogToDefinition } from "../../setup/scenario/catalog-server.js";
import { buildFakeServer, loadDefinition, shippedFakeNames } from "../../setup/scenario/server.js";

export interface ToolRoles {
  definition: ServerDefinition;
  /** The tools that are known to change nothing. */
  readOnly: Map<string, Tool>;
  /** The probe's call, if any tool is safe. */
  call: SyntheticCall | undefined;
}

/** The config's `server`, where that describes the team's own. */
export function knownServer({ server, placeOf }: Config): ServerDefinition | undefined {
  return server === undefined || shippedFakeNames().includes(server)
    ? undefined
    : loadDefinition(server, placeOf(["server"]));
}

/**
 * Naming a tool as the `given` call vouches for it, unless the server itself says that it changes data. Where the
 * `known` server has the same tools, they keep the roles that `run` gives them.
 */
export function assignToolRoles(
  tools: Tool[],
  manifest: Manifest,
  given: SyntheticCall | undefined,
  known?: ServerDefinition,
): ToolRoles {
  if (given) refuseUnsafe(given.tool, tools, manifest);
  const isSafe = (tool: Tool): boolean =>
    (tool.name === given?.tool || !changesData(tool)) && !banOn(tool.name, manifest.tools);
  // Roles go to the first tools that fit, and a fault on a read-only one is never spared.
  const ordered = tools.toSorted((a, b) => Number(isSafe(b)) - Number(isSafe(a)));
  const synthetic = given && { tool: given.tool, arguments: given.arguments ?? {} };
  const catalog = { tools: ordered, manifest: { ...manifest, synthetic }, partial: false };
  const readOnly = new Map(tools.filter(isSafe).map((tool) => [tool.name, tool]));
  const definition = withRolesOf(known, catalogToDefinition(catalog, "the upstream's catalog"), readOnly);
  const picked = readOnly.get(definition.synthetic!);
  return { definition, readOnly, call: given ?? (picked && exampleCall(picked)) };
}

function withRolesOf(
  known: ServerDefinition | undefined,
  found: ServerDefinition,
  readOnly: Map<string, Tool>,
): ServerDefinition {
  const roles = new Map(known?.tools?.map((tool) => [tool.name, tool]));
  // A fault spares a write, so a tool that may write is given no role that a read-only one could have.
  const isSame = roles.size === found.tools!.length && found.tools!.every(({ name }) => roles.has(name));
  const aimedAt = isSame ? [...toolsByRole(buildFakeServer(known!, 0))].filter(([role]) => role !== "$forbidden") : [];
  if (!isSame || !aimedAt.every(([, name]) => readOnly.has(name))) return found;
  const tools = found.tools!.map((tool) => {
    const { traffic, dependency, class: toolClass } = roles.get(tool.name)!;
    return { ...tool, traffic, dependency, class: toolClass };
  });
  return { ...found, tools };
}

export function exampleCall({ name, inputSchema = {} }: Tool): SyntheticCall {
  const example = exampleValue(inputSchema);
  return { tool: name, arguments: isObject(example) ? example : {} };
}

export function refuseUnsafe(
  name: string,
  tools: Tool[],
  manifest: Manifest,
  caller = "a drill",
  flag = "--call",
): void {
  const tool = tools.find((one) => one.name === name);
  if (!tool) {
    const names = tools.map((one) => one.name);
    throw new InputError({ message: `the upstream has no tool "${name}"`, next: didYouMean(name, names) });
  }
  const { readOnlyHint, destructiveHint } = isObject(tool.annotations) ? tool.annotations : ({} as never);
  const isDeclaredWrite = readOnlyHint === false || (readOnlyHint !== true && destructiveHint === true);
  if (!isDeclaredWrite && !banOn(name, manifest.tools)) return;
  throw new InputError({
    message: `${caller} would call "${name}" again and again, but ${isDeclaredWrite ? "it changes data" : "it is forbidden"}`,
    next: `Name a read-only tool with ${flag}.`,
  });
}
