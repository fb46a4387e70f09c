import { z } from "zod";
import { duration, formatKey } from "../src/base/validate.js";
import { PROTOCOLS } from "../src/mcp/protocol/versions.js";
import { contentBlocks, offersShape } from "./offers.js";

const object = z.record(z.string(), z.unknown());
const count = (most: number): z.ZodType<number, number> => z.int().min(1).max(most);

/** How the fake treats a tool. None of this goes on the wire. */
export const behaviourShape = {
  class: z
    .enum(["required", "optional", "informational"])
    .optional()
    .describe("The tool's class in the manifest. Default: required."),
  traffic: z.number().min(0).optional().describe("The tool's relative share of the calls. Default: 1."),
  arguments: object.optional().describe("What agents send. Default: an example that fits inputSchema."),
  result: z
    .looseObject({ content: contentBlocks.describe("Its content blocks.") })
    .optional()
    .describe("The whole MCP result, instead of `returns`."),
  needs: z.array(z.string()).optional().describe("Capabilities that a client must declare, from 2026-07-28 on."),
  signals: z.boolean().optional().describe("Each call sends a change signal."),
  returns: z
    .unknown()
    .optional()
    .describe("The text or structured result. Default: an example that fits outputSchema."),
  dependency: z.string().optional().describe("The dependency that each call needs."),
  echoes: z.boolean().optional().describe("The tool returns its arguments as JSON text."),
  read_back: z.boolean().optional().describe("Agents check that each successful call left its effect."),
};

export const toolDefinition = z.strictObject({
  name: z.string().min(1).describe("The tool's name."),
  title: z.string().optional().describe("As in MCP."),
  description: z.string().optional().describe("As in MCP."),
  inputSchema: object.optional().describe("The JSON Schema of the arguments."),
  outputSchema: object.optional().describe("The JSON Schema of the structured result."),
  annotations: object.optional().describe("MCP's hints, such as `readOnlyHint`."),
  execution: object.optional().describe("As in MCP."),
  icons: z.array(object).optional().describe("As in MCP."),
  _meta: object.optional().describe("As in MCP."),
  ...behaviourShape,
});

const timeout = z.union([z.literal("none"), duration], "expected a duration such as 5s, or none");

/** How a server and its monitor are built, which no catalog shows. firedrill.yaml has these keys too. */
export const conductShape = {
  dependency_timeout: timeout.optional().describe("How long a tool waits for any dependency, or `none`."),
  dependency_errors: z
    .enum(["raised", "returned"])
    .optional()
    .describe("Whether a tool whose dependency fails raises an error, or returns `isError`. Default: raised."),
  monitor_calls: z
    .boolean()
    .optional()
    .describe("Whether the monitor calls a tool. Default: true, but false for a manifest with no `synthetic`."),
};

const dependencyDefinition = z.strictObject({
  latency: duration.optional().describe("Its mean response time. Default: the server's."),
  timeout: timeout.optional().describe("How long a tool waits for it. Default: 5s."),
  capacity: count(1e6).optional().describe("Calls served at once; the rest queue. Default: no limit."),
});

export const serverDefinition = z.strictObject({
  format: formatKey,
  name: z.string().optional().describe("The server's name."),
  version: z.string().optional().describe("The server's version."),
  instructions: z.string().optional().describe("The server's instructions to models."),
  catalog: z.string().optional().describe("The path of a real server's catalog or manifest, instead of `tools`."),
  tools: z.array(toolDefinition).min(1).optional().describe("The tools, and how each behaves."),
  ...offersShape,
  synthetic: z.string().optional().describe("The tool that the probe calls. Default: a read-only one."),
  forbidden: z
    .array(z.string())
    .optional()
    .describe("Tool names that must never appear. `*` matches any text. Default: drop_database."),
  dependencies: z.record(z.string(), dependencyDefinition).optional().describe("The tools' dependencies, by name."),
  ...conductShape,
  protocols: z
    .array(z.enum(PROTOCOLS))
    .min(1)
    .optional()
    .describe("The protocol versions that the fake speaks. Default: all."),
  reply: z.enum(["json", "sse"]).optional().describe("How responses are framed over HTTP. Default: json."),
  pages: count(1000).optional().describe("How many parts `tools/list` is paginated into. Default: 1."),
  list_changed: z.boolean().optional().describe("Whether the fake declares and sends change signals. Default: true."),
  ttl: duration.optional().describe("The catalog's ttlMs, from 2026-07-28 on. Default: 0."),
  replicas: count(20).optional().describe("The number of replicas. Default: 1."),
  latency: duration.optional().describe("The mean time of a call. Default: the config's, or none under `serve`."),
});

export type ToolDefinition = z.output<typeof toolDefinition>;
export type DependencyDefinition = z.output<typeof dependencyDefinition>;
export type ServerDefinition = z.output<typeof serverDefinition>;
export type Conduct = Pick<ServerDefinition, keyof typeof conductShape>;
