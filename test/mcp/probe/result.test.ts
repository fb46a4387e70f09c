import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { expect, test } from "vitest";
import { findResultProblem } from "../../../src/mcp/probe/result.js";

test.each([
  { type: "text", text: "" },
  { type: "txt", text: "a" },
  { type: "image", data: "YQ==", mimeType: "image/png" },
  { type: "image", url: "https://example.com/a.png" },
  { type: "audio", data: "YQ==" },
  { type: "resource_link", uri: "file:///a", name: "a" },
  { type: "resource_link", uri: "file:///a" },
  { type: "resource", resource: { uri: "file:///a", blob: "YQ==" } },
  { type: "resource", resource: { uri: "file:///a", text: "a" } },
  { type: "resource", uri: "file:///a", text: "a" },
])("the block %j is judged as the official client judges it", (block) => {
  const result = { content: [block] };
  expect(findResultProblem(result) === undefined).toBe(CallToolResultSchema.safeParse(result).success);
});
