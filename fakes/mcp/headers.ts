import { ERROR } from "../../src/mcp/protocol/errors.js";
import { decodeHeaderValue, paramHeaders } from "../../src/mcp/protocol/headers.js";
import type { Reply } from "../../src/mcp/protocol/wire.js";
import type { Exchange } from "../exchange.js";
import { errorReply } from "../replies.js";

const SUBJECTS = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
]);

/** A stateless request repeats its version, method and subject in headers, for proxies to route on. */
export function refuseHeaderMismatch(exchange: Exchange): Reply | undefined {
  const { headers, message } = exchange.request;
  const field = SUBJECTS.get(exchange.method);
  const subject = field && message?.params?.[field];
  const wrong =
    (headers["mcp-protocol-version"] !== exchange.protocol && "MCP-Protocol-Version") ||
    (headers["mcp-method"] !== exchange.method && "Mcp-Method") ||
    (typeof subject === "string" && decodeHeaderValue(headers["mcp-name"] ?? "") !== subject && "Mcp-Name");
  return wrong ? mismatch(exchange, wrong) : undefined;
}

/** So are the arguments that a tool marks with `x-mcp-header`. */
export function refuseParamMismatch(exchange: Exchange, inputSchema: unknown): Reply | undefined {
  const { headers, message } = exchange.request;
  const expected = Object.entries(paramHeaders(inputSchema, message?.params?.arguments));
  const [wrong] =
    expected.find(
      ([name, value]) => headers[name] === undefined || decodeHeaderValue(headers[name]) !== decodeHeaderValue(value),
    ) ?? [];
  return wrong === undefined ? undefined : mismatch(exchange, wrong);
}

function mismatch(exchange: Exchange, header: string): Reply {
  return errorReply(exchange, 400, { code: ERROR.headerMismatch, message: `${header} is missing or unlike the body` });
}
