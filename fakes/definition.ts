import { z } from "zod";
import { duration, formatKey } from "../src/base/validate.js";
import { PROTOCOLS } from "../src/mcp/protocol/versions.js";
import { contentBlocks, offersShape } from "./offers.js";

const object = z.record(z.string(), z.unknown());
const count = (most: number): z.ZodType<number, number> => z.int().min(1).max(most);

/** How the fake treats a tool. None of this goes on the wire. */
export const behaviourShape = {
  class: z.enum(["required", "optional", "informational"]).optional().describe("Its class in the approved manifest."),
  traffic: z.number().min(0).optional().describe("Its weight among the agents' calls. Default 1."),
  arguments: object.optional().describe("What agents send. Default: an example that fits inputSchema."),
  result: z.looseObject({ content: contentBlocks }).optional().describe("Its whole MCP result, instead of `returns`."),
  needs: z.array(z.string()).optional().describe("Capabilities that a client must declare, from 2026-07-28 on."),
  signals: z.boolean().optional().describe("Each call sends a change signal."),
  returns: z
    .unknown()
    .optional()
    .describe("Its text or structured result. Default: an example that fits outputSchema."),
  dependency: z.string().optional().describe("The dependency that each call needs."),
  echoes: z.boolean().optional().describe("Its result is the JSON text of its arguments, instead of `returns`."),
  read_back: z.boolean().optional().describe("Each call leaves an effect, which agents look for afterwards."),
};

export const toolDefinition = z.strictObject({
  name: z.string().min(1),
  title: z.string().optional(),
  description: z.string().optional(),
  inputSchema: object.optional(),
  outputSchema: object.optional(),
  annotations: object.optional(),
  execution: object.optional(),
  icons: z.array(object).optional(),
  _meta: object.optional(),
  ...behaviourShape,
});

const timeout = z.union([z.literal("none"), duration], "expected a duration such as 5s, or none");

/** How a server and its monitor are built, which no catalog shows. firedrill.yaml has these keys too. */
export const conductShape = {
  dependency_timeout: timeout.optional().describe("How long a tool waits for any dependency, or `none`."),
  dependency_errors: z
    .enum(["raised", "returned"])
    .optional()
    .describe("Whether a tool whose dependency fails raises an error, or returns `isError`. Default raised."),
  monitor_calls: z
    .boolean()
    .optional()
    .describe("Whether the monitor calls a tool. Default true, but false for a manifest with no `synthetic`."),
};

const dependencyDefinition = z.strictObject({
  latency: duration.optional().describe("Default: the server's."),
  timeout: timeout.optional().describe("How long the handler waits for it. Default 5s."),
  capacity: count(1e6).optional().describe("Calls served at once; the rest queue. Default: no limit."),
});

export const serverDefinition = z.strictObject({
  format: formatKey,
  name: z.string().optional(),
  version: z.string().optional(),
  instructions: z.string().optional(),
  catalog: z.string().optional().describe("The path of a real server's catalog or manifest, instead of `tools`."),
  tools: z.array(toolDefinition).min(1).optional(),
  ...offersShape,
  synthetic: z.string().optional().describe("The tool that the probe calls. Default: a read-only one."),
  forbidden: z.array(z.string()).optional().describe("Tool names that must never appear. `*` matches any text."),
  dependencies: z.record(z.string(), dependencyDefinition).optional(),
  ...conductShape,
  protocols: z.array(z.enum(PROTOCOLS)).min(1).optional().describe("The revisions that it speaks. Default: all."),
  reply: z.enum(["json", "sse"]).optional().describe("How responses are framed over HTTP. Default json."),
  pages: count(1000).optional().describe("How many pages the catalog is split into. Default 1."),
  list_changed: z.boolean().optional().describe("Whether it declares and sends change signals. Default true."),
  ttl: duration.optional().describe("The catalog's ttlMs, from 2026-07-28 on. Default 0."),
  replicas: count(20).optional().describe("Default 1."),
  latency: duration.optional().describe("The mean time of a call. Default: the traffic's, and none under `serve`."),
});

export type ToolDefinition = z.output<typeof toolDefinition>;
export type DependencyDefinition = z.output<typeof dependencyDefinition>;
export type ServerDefinition = z.output<typeof serverDefinition>;
export type Conduct = Pick<ServerDefinition, keyof typeof conductShape>;
