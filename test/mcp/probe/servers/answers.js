// What a small healthy server of both eras answers, for tests to bend.
export const ECHO = {
  name: "echo",
  description: "Says it back.",
  inputSchema: { type: "object", properties: { text: { type: "string" }, times: { type: "integer" } } },
  outputSchema: {
    type: "object",
    properties: { text: { type: "string" } },
    required: ["text"],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true },
};
export const OTHER = { name: "other", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } };

const INFO = { name: "small", version: "1.0.0" };
const HANDSHAKE_VERSIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

export function answerTo({ id, method, params = {} }, tools = [ECHO, OTHER]) {
  const version = params._meta?.["io.modelcontextprotocol/protocolVersion"];
  const hints = version && { resultType: "complete", ttlMs: 0, cacheScope: "private" };
  const capabilities = { tools: {} };
  const { text = "héllo" } = params.arguments ?? {};
  const results = {
    "server/discover": {
      supportedVersions: ["2026-07-28"],
      capabilities,
      _meta: { "io.modelcontextprotocol/serverInfo": INFO },
    },
    initialize: {
      protocolVersion: HANDSHAKE_VERSIONS.includes(params.protocolVersion) ? params.protocolVersion : "2025-11-25",
      capabilities,
      serverInfo: INFO,
    },
    "tools/list": { tools },
    "tools/call": { content: [{ type: "text", text }], structuredContent: { text } },
  };
  return results[method]
    ? { jsonrpc: "2.0", id, result: { ...results[method], ...hints } }
    : { jsonrpc: "2.0", id, error: { code: -32601, message: "Method not found" } };
}
