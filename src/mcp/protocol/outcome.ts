import { ERROR } from "./errors.js";
import type { Headers, Message } from "./wire.js";

/** A closed set, so that it is safe in a metric label. */
export const OUTCOMES = [
  "ok",
  "protocol_error",
  "unknown_tool",
  "auth_invalid_token",
  "auth_insufficient_scope",
  "forbidden",
  "rate_limited",
  "tool_error",
  "invalid_result",
  "wrong_answer",
  "timeout",
  "dependency_timeout",
  "transport_error",
  "bad_framing",
  "pagination_loop",
  "contract_mismatch",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The status that proxies log for a request whose sender gave up. */
export const CLIENT_CLOSED = 499;

/** What can be told without reading the body. */
export function classifyStatus(status: number, headers: Headers): Outcome {
  if (status >= 200 && status < 300) return "ok";
  if (status === 401) return "auth_invalid_token";
  if (status === 403) {
    return headers["www-authenticate"]?.includes("insufficient_scope") ? "auth_insufficient_scope" : "forbidden";
  }
  if (status === 429) return "rate_limited";
  if (status === 408 || status === 504) return "timeout";
  return status >= 400 && status < 500 && status !== 421 ? "protocol_error" : "transport_error";
}

/** Each captures the name that it gives, if any. */
const UNKNOWN_TOOL = /tool (\S+) not found|(?:unknown tool|tool not found|no such tool)[\s:]*(\S*)/i;

/** With `tool`, the words count only if they name that tool or none: a tool's own error may be about anything. */
function saysUnknown(text: string, tool: string | undefined): boolean {
  const found = UNKNOWN_TOOL.exec(text.slice(0, 300));
  if (!found || tool === undefined) return found !== null;
  const named = (found[1] ?? found[2]!).replace(/^['"`]|['"`]?[.,;!]?$/g, "");
  return named === tool || (named === "" && /^(MCP error -\d+: |Error: )*$/.test(text.slice(0, found.index)));
}

export function firstText(result: Message["result"]): string {
  const text: unknown = Array.isArray(result?.content) ? result.content[0]?.text : undefined;
  return typeof text === "string" ? text : "";
}

/** What the JSON-RPC response to `method` says. Servers report an unknown tool in three different ways. */
export function classifyResponse(method: string, { error, result }: Message, tool?: string): Outcome {
  const isCall = method === "tools/call";
  if (error) {
    // The protocol's own code for an unknown tool makes any of the words enough.
    const named = error.code === ERROR.invalidParams ? undefined : tool;
    const isUnknown = error.code === ERROR.methodNotFound || saysUnknown(String(error.message), named);
    return isCall && isUnknown ? "unknown_tool" : "protocol_error";
  }
  if (!isCall || result?.isError !== true) return "ok";
  return saysUnknown(firstText(result), tool) ? "unknown_tool" : "tool_error";
}
