import type { ToolDefinition } from "../../../fakes/definition.js";
import { buildFakeTool, type FakeTool, type Release } from "../../../fakes/release.js";
import type { Located, Path } from "../../base/document.js";
import { InputError } from "../../base/problem.js";
import { mustExist, withRole } from "./names.js";
import type { Deployment } from "./schema.js";
import { refuseFailingTools } from "./tool-fit.js";

/** The release that a deployment makes of the one before. Tools are altered first, then renamed, removed and added. */
export function deployed(
  before: Release,
  { value, placeOf }: Located<Deployment>,
  roles: Map<string, string>,
): Release {
  let tools = before.tools;
  const replace = (key: string, path: Path, by: (tool: FakeTool) => FakeTool[]): void => {
    const names = tools.map(({ definition }) => definition.name);
    const name = mustExist("tool", withRole(key, roles, placeOf(path)), names, placeOf(path));
    tools = tools.flatMap((tool) => (tool.definition.name === name ? by(tool) : [tool]));
  };
  const remade = (tool: FakeTool, fields: Partial<ToolDefinition>): FakeTool =>
    buildFakeTool({ ...tool.source, ...fields }, tool.purpose);
  const fitting = (tool: FakeTool, path: Path): FakeTool => {
    refuseFailingTools(tool, placeOf(path));
    return tool;
  };

  for (const [key, fields] of Object.entries(value.alter ?? {})) {
    replace(key, ["alter", key], (tool) => [fitting(remade(tool, fields), ["alter", key])]);
  }
  for (const [key, argument] of Object.entries(value.require ?? {})) {
    replace(key, ["require", key], (tool) => [remade(tool, requiring(tool, argument))]);
  }
  for (const kind of ["rename", "alias"] as const) {
    for (const [key, newName] of Object.entries(value[kind] ?? {})) {
      const name = withRole(newName, roles, placeOf([kind, key]));
      replace(key, [kind, key], (tool) => [remade(tool, { name }), ...(kind === "alias" ? [tool] : [])]);
    }
  }
  for (const [index, key] of (value.remove ?? []).entries()) replace(key, ["remove", index], () => []);
  tools = [...tools, ...(value.add ?? []).map((tool, index) => fitting(buildFakeTool(tool), ["add", index]))];

  if (new Set(tools.map(({ definition }) => definition.name)).size < tools.length) {
    throw new InputError({
      ...placeOf([]),
      message: "this deployment leaves two tools with one name",
      next: "Rename one.",
    });
  }
  return { version: value.version ?? before.version, instructions: value.instructions ?? before.instructions, tools };
}

function requiring(tool: FakeTool, argument: string): Partial<ToolDefinition> {
  const {
    properties,
    required = [],
    ...rest
  } = tool.definition.inputSchema as { properties?: object; required?: string[] };
  return {
    inputSchema: {
      ...rest,
      properties: { ...properties, [argument]: { type: "string" } },
      required: [...new Set([...required, argument])],
    },
    arguments: { ...tool.arguments, [argument]: "example" },
  };
}
