import { exampleOf } from "../src/catalog/example.js";
import { isObject, type Tool } from "../src/catalog/tool.js";
import type { Protocol } from "../src/protocol/versions.js";
import type { JsonObject } from "../src/protocol/wire.js";
import type { DependencyDefinition, ToolDefinition } from "./definition.js";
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
  /** The purpose of the tool that the probe calls. */
  synthetic: string;
  forbidden: string[];
  dependencies: Record<string, DependencyDefinition>;
  protocols: readonly Protocol[];
  reply: "json" | "sse";
  pages: number;
  listChanged: boolean;
  ttl: number;
  replicas: number;
  latency: number;
}

export function fakeToolOf(source: ToolDefinition, purpose = source.name): FakeTool {
  const { class: toolClass = "required", traffic = 1, arguments: sent, returns, dependency, ...rest } = source;
  const { echoes, read_back: _, ...wire } = rest;
  const definition: Tool = { ...wire, inputSchema: wire.inputSchema ?? { type: "object" } };
  const example = sent ?? exampleOf(definition.inputSchema!);
  const args = isObject(example) ? example : {};
  const given = echoes ? JSON.stringify(args) : returns;
  const value = given !== undefined ? given : wire.outputSchema ? exampleOf(wire.outputSchema) : `${purpose}: done`;
  const result =
    typeof value === "string" && !wire.outputSchema
      ? textResult(value)
      : { ...textResult(JSON.stringify(value ?? null)), structuredContent: value };
  return { source, purpose, definition, class: toolClass, traffic, arguments: args, result, dependency };
}
