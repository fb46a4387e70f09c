// Whether a failed tool call is its caller's mistake, which spends none of the server's error budget.
import { ERROR } from "../../mcp/protocol/errors.js";
import { firstText } from "../../mcp/protocol/outcome.js";
import type { Message } from "../../mcp/protocol/wire.js";
import { safely } from "./safely.js";

/** A call that was answered with an `isError` result or with a JSON-RPC error. */
export interface FailedCall {
  tool: string;
  result?: { content?: unknown; structuredContent?: unknown; _meta?: Record<string, unknown> } | undefined;
  error?: { code: number; message: string; data?: unknown } | undefined;
}

export interface MistakeOptions {
  /**
   * Return true to count a failed call as a `caller_error`, false to count it as a failure, or undefined for the default.
   * By default, only arguments that an `McpServer` refuses and the error -32602 are mistakes. A -32602 about a disabled
   * tool or about the tool's own result is not. Calls to unknown tools never reach this function.
   */
  isCallersMistake?: ((call: FailedCall) => boolean | undefined) | undefined;
}

/** The SDKs' servers use the code for invalid parameters also to refuse a tool's own result, or a tool that is disabled. */
const SERVERS_OWN_DOING =
  /^(MCP error -32602: )*((Invalid (tools\/call|task creation) result|Output validation error):|Tool \S+ disabled$)/;

export function isMistake(tool: string, { result, error }: Message, { isCallersMistake }: MistakeOptions): boolean {
  const said = safely(() => isCallersMistake?.({ tool, result, error }));
  if (typeof said === "boolean") return said;
  if (error) return error.code === ERROR.invalidParams && !SERVERS_OWN_DOING.test(error.message);
  // An `McpServer` gives no code when it refuses arguments: only these words, before any of the tool's own code has run.
  const text = firstText(result).replace(/^MCP error -32602: /, "");
  return text.startsWith(`Input validation error: Invalid arguments for tool ${tool}:`);
}
