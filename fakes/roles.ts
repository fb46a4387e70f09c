// Scenarios pick tools by role, so that they run on any catalog.

import { groupBy } from "../src/base/memo.js";
import { changesData, type Tool } from "../src/mcp/catalog/tool.js";
import type { ToolDefinition } from "./definition.js";
import type { FakeServer } from "./release.js";

const DEPENDENCY = "backend";
export const FORBIDDEN_TOOL = "drop_database";

/** The safest tool whose result can be checked best. */
export function pickSynthetic(tools: ToolDefinition[]): string {
  const merit = (tool: ToolDefinition): number => (changesData(tool as Tool) ? 0 : 2) + (tool.outputSchema ? 1 : 0);
  return tools.reduce((best, tool) => (merit(tool) > merit(best) ? tool : best)).name;
}

/** A catalog says nothing of traffic or dependencies, so its busiest tools get the roles that scenarios need. */
export function assignRoles(tools: ToolDefinition[], synthetic: string): ToolDefinition[] {
  const others = tools.filter(({ name }) => name !== synthetic);
  const required = others.find((tool) => (tool.class ?? "required") === "required");
  const dependent = others.find((tool) => tool !== required) ?? required ?? tools[0];
  const unclassed = others.filter((tool) => tool !== required && tool !== dependent && !tool.class);
  const optional = tools.some((tool) => tool.class === "optional") ? undefined : unclassed.at(-1);
  const leading = new Map([
    [optional?.name, 5],
    [synthetic, 20],
    [required?.name, 25],
    [dependent?.name, 40],
  ]);
  const rest = tools.filter(({ name }) => !leading.has(name)).length;
  return tools.map((tool) => ({
    ...tool,
    traffic: leading.get(tool.name) ?? 10 / rest,
    ...(tool === dependent && { dependency: DEPENDENCY }),
    ...(tool === optional && { class: "optional" }),
  }));
}

/** Each tool in use has series of its own, with days of past. The wrappers export no more names than this either. */
const MOST_TOOLS_IN_USE = 200;

/**
 * Of very many tools that state no `traffic`, the first of each dependency and class stand in for the rest, which are only listed.
 * So each dependency and class keeps its share of the calls.
 */
export function withStandIns(tools: ToolDefinition[]): ToolDefinition[] {
  const unstated = tools.filter(({ traffic }) => traffic === undefined);
  if (unstated.length <= MOST_TOOLS_IN_USE) return tools;
  const weights = new Map<ToolDefinition, number>();
  for (const alike of groupBy(unstated, (tool) => `${tool.class ?? "required"} ${tool.dependency}`).values()) {
    const inUse = Math.ceil((alike.length * MOST_TOOLS_IN_USE) / unstated.length);
    for (const [i, tool] of alike.entries()) weights.set(tool, i < inUse ? alike.length / inUse : 0);
  }
  return tools.map((tool) => ({ ...tool, traffic: weights.get(tool) ?? tool.traffic }));
}

/** Each role that this fake can fill, with the name of the tool in it. */
export function toolsByRole({ release: { tools }, synthetic, forbidden }: FakeServer): Map<string, string> {
  const busiest = tools.toSorted((a, b) => b.traffic - a.traffic);
  const required = busiest.filter((tool) => tool.class === "required");
  const roles = {
    $synthetic: synthetic,
    $required: (
      required.find((tool) => tool.purpose !== synthetic && !tool.dependency) ??
      required.find((tool) => tool.purpose !== synthetic) ??
      required[0]
    )?.purpose,
    $optional: busiest.find((tool) => tool.class === "optional")?.purpose,
    $dependent: busiest.find((tool) => tool.dependency)?.purpose,
    $forbidden: forbidden[0]?.replaceAll("*", "all"),
  };
  return new Map(Object.entries(roles).flatMap(([role, name]) => (name === undefined ? [] : [[role, name]])));
}
