// Reads the errors of both SDKs' clients, where the wire has not told the cause.

import type { Outcome } from "../../mcp/protocol/outcome.js";
import type { Answer } from "../../mcp/protocol/wire.js";
import { rejectionCause } from "../../model/agent/outcome.js";

/** The codes of v1 and of v2. They stand for the caller's own abort too. */
const GAVE_UP: unknown[] = [-32001, "REQUEST_TIMEOUT"];

/** What the server must have answered for a transport to throw this. */
export function inferAnswer(error: unknown): Answer {
  const { name, code, status = code, message, constructor: type } = Object(error);
  const names = `${name} ${type?.name}`;
  if (/InsufficientScope/.test(names)) return { status: 403, headers: { "www-authenticate": "insufficient_scope" } };
  if (/Unauthorized/.test(names)) return { status: 401, headers: {} };
  if (Number.isInteger(status) && status >= 300 && status < 600) return { status, headers: {} };
  const isGarbage = /SyntaxError|ZodError/.test(names) || /content type/i.test(message);
  return isGarbage ? { status: 200, headers: {} } : { cut: "not sent" };
}

export function classifyRejection(method: string, error: unknown, answer: Answer | undefined, tool?: string): Outcome {
  const { name, code } = Object(error);
  const hasMessage = answer !== undefined && "status" in answer && answer.message !== undefined;
  if (!hasMessage && (GAVE_UP.includes(code) || name === "AbortError" || name === "TimeoutError")) return "timeout";
  return rejectionCause(method, answer ?? inferAnswer(error), tool);
}
