import { exampleValue } from "../src/mcp/catalog/example.js";
import { isObject, type Tool } from "../src/mcp/catalog/tool.js";
import type { Protocol } from "../src/mcp/protocol/versions.js";
import type { JsonObject } from "../src/mcp/protocol/wire.js";
import { behaviourShape, type DependencyDefinition, type ToolDefinition } from "./definition.js";
import type { Offers } from "./offers.js";
import { textResult } from "./replies.js";

export interface FakeTool {
  /** What it was made from, so that a deployment can alter it. */
  source: ToolDefinition;
  /** The job that agents use it for: its first name, which a rename keeps. */
  purpose: string;
  definition: Tool;
  class: "required" | "optional" | "informational";
  traffic: number;
  arguments: JsonObject;
  result: JsonObject;
  dependency: string | undefined;
}

/** What one deployment of a fake serves. */
export interface Release {
  version: string;
  instructions: string | undefined;
  tools: FakeTool[];
}

/** A fake with every default filled in, as plain data. */
export interface FakeServer {
  name: string;
  release: Release;
  offers: Offers;
  /** The purpose of the tool that the probe calls. */
  synthetic: string;
  forbidden: string[];
  dependencies: Record<string, DependencyDefinition>;
  /** In place of each dependency's own. */
  dependencyTimeout: number | "none" | undefined;
  dependencyErrors: "raised" | "returned";
  /** Whether the monitor that the team runs makes the synthetic call. */
  monitorCalls: boolean;
  protocols: readonly Protocol[];
  reply: "json" | "sse";
  pages: number;
  listChanged: boolean;
  ttl: number;
  replicas: number;
  latency: number;
}

export function withoutBehaviour(tool: ToolDefinition): Tool {
  return Object.fromEntries(Object.entries(tool).filter(([key]) => !Object.hasOwn(behaviourShape, key))) as Tool;
}

export function buildFakeTool(source: ToolDefinition, purpose = source.name): FakeTool {
  const { class: toolClass = "required", traffic = 1, arguments: sent, returns, dependency, echoes } = source;
  const wire = withoutBehaviour(source);
  const definition: Tool = { ...wire, inputSchema: wire.inputSchema ?? { type: "object" } };
  const example = sent ?? exampleValue(definition.inputSchema!);
  const args = isObject(example) ? example : {};
  const given = echoes ? JSON.stringify(args) : returns;
  const value = given !== undefined ? given : wire.outputSchema ? exampleValue(wire.outputSchema) : `${purpose}: done`;
  const result =
    source.result ??
    (typeof value === "string" && !wire.outputSchema
      ? textResult(value)
      : { ...textResult(JSON.stringify(value ?? null)), structuredContent: value });
  return { source, purpose, definition, class: toolClass, traffic, arguments: args, result, dependency };
}
