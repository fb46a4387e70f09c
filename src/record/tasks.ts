import { isDeepStrictEqual } from "node:util";
import type { FakeTool, Release } from "../../fakes/release.js";
import type { Tool } from "../mcp/catalog/tool.js";
import type { Task } from "../model/agent/task.js";

/**
 * What an agent's users ask for, and how its registry lets it try: every job of the approved release,
 * and any other for which it still offers a tool. `releases` are all that the scenario ever deploys.
 * `readBack` says whether a call for a purpose left its effect.
 */
export function tasksFor(
  offered: Tool[],
  approved: Release,
  releases: Release[],
  readBack: (purpose: string) => boolean,
): Task[] {
  const offeredByName = new Map(offered.map((tool) => [tool.name, tool]));
  const versionsByPurpose = new Map<string, FakeTool[]>();
  for (const tool of [approved, ...releases].flatMap(({ tools }) => tools)) {
    versionsByPurpose.set(tool.purpose, [...(versionsByPurpose.get(tool.purpose) ?? []), tool]);
  }

  return [...versionsByPurpose].flatMap(([purpose, versions]) => {
    const call = callFor(versions, offeredByName);
    const wanted = versions[0]!;
    if (wanted.traffic === 0 || (!call && !approved.tools.includes(wanted))) return [];
    const isRight: Task["isRight"] = ({ content }) =>
      versions.some(({ result }) => startsAlike(content, result.content)) &&
      (!wanted.source.read_back || readBack(purpose));
    return [{ purpose, weight: wanted.traffic, optional: wanted.class !== "required", isRight, ...(call && { call }) }];
  });
}

/** The answer is in the first block. More blocks may follow it. Before 2026-07-28, clients take a result with none. */
function startsAlike(content: unknown, expected: unknown): boolean {
  return content === expected || isDeepStrictEqual((content as unknown[] | undefined)?.[0], (expected as unknown[])[0]);
}

/** A model writes arguments for the schema that it was shown, which may not be the server's any more. */
function callFor(versions: FakeTool[], offered: Map<string, Tool>): Task["call"] {
  const newest = versions.find(({ definition }) => offered.has(definition.name));
  if (!newest) return undefined;
  const tool = offered.get(newest.definition.name)!;
  const shown = versions.find(({ definition }) => isDeepStrictEqual(definition.inputSchema, tool.inputSchema));
  return { tool, params: { name: tool.name, arguments: (shown ?? newest).arguments } };
}
