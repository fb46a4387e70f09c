import { ERROR } from "./errors.js";
import { classifyResponse, classifyStatus, type Outcome } from "./outcome.js";
import { type Headers, isObject, type JsonObject, type Message, type RpcError } from "./wire.js";

/** What went wrong on the wire, more finely than the outcome says. A closed set, so that it is safe in a label. */
export type WireFlaw =
  | "unreachable"
  | "redirected"
  | "host_refused"
  | "blocked"
  | "not_mcp"
  | "malformed"
  | "oversized"
  | "stream_truncated"
  | "id_mismatch"
  | "notification_mishandled"
  | "session_lost"
  | "headers_rejected"
  | "version_unsupported"
  | "stdout_polluted"
  | "process_exited";

/** How one request ended. */
export interface Response {
  outcome: Outcome;
  result: JsonObject | undefined;
  error: RpcError | undefined;
  /** The HTTP status, or 0 where there was none. */
  status: number;
  headers: Headers;
  /** The size of the response, or 0 for one that was never turned into bytes. */
  bytes: number;
  /** Why it failed, in our own words. */
  detail: string | undefined;
  flaw: WireFlaw | undefined;
  /** The server's own words, which may hold anything. */
  said: string | undefined;
}

export type Done = (response: Response) => void;

interface Head {
  status: number;
  headers: Headers;
}

export const NO_HEAD: Head = { status: 0, headers: {} };

export function bare(outcome: Outcome, { status, headers }: Head = NO_HEAD): Response {
  return {
    outcome,
    result: undefined,
    error: undefined,
    status,
    headers,
    bytes: 0,
    detail: undefined,
    flaw: undefined,
    said: undefined,
  };
}

export function failedResponse(outcome: Outcome, detail: string, flaw?: WireFlaw, said?: string): Response {
  // A spread would give it a shape of its own, and slow all code that reads a response.
  return Object.assign(bare(outcome), { detail, flaw, said });
}

/** Judges a message that is no request or notification, as the answer to `request`. */
export function responseTo(request: Message, message: Message, head: Head, bytes: number): Response {
  const { error, result, id } = message;
  const isWellFormed = error ? result === undefined && isError(error) : isObject(result);
  if (message.jsonrpc !== "2.0" || !isWellFormed) {
    return withHead(failedResponse("bad_framing", "the answer is not a JSON-RPC response", "malformed"), head);
  }
  if (!error && hasStrayMember(message)) {
    const detail = 'the answer has a member beside "jsonrpc", "id" and "result", such as "error": null';
    return withHead(failedResponse("bad_framing", detail, "malformed"), head);
  }
  // An error has no id when the server could not read the request.
  if (id !== request.id && !(error && (id ?? null) === null)) {
    const how = idText(id) === idText(request.id) ? `came back as a ${typeof id}` : "is not the one in the answer";
    return withHead(failedResponse("protocol_error", `the request's id ${how}`, "id_mismatch"), head);
  }
  const response = bare(classifyResponse(request.method!, message), head);
  response.result = result;
  response.bytes = bytes;
  if (error) return withError(response, error);
  if (response.outcome !== "ok") response.detail = "the tool reported an error";
  return response;
}

/** Judges an HTTP status other than 2xx, with the JSON-RPC error that came with it, if any. */
export function refusedResponse(request: Message, head: Head, hadSession: boolean, error?: RpcError): Response {
  const response = bare(classifyStatus(head.status, head.headers), head);
  if (error && isError(error)) {
    withError(response, error);
    if (response.outcome === "protocol_error") response.outcome = classifyResponse(request.method ?? "", { error });
  }
  const [flaw, meaning] = explainStatus(response, hadSession) ?? [];
  response.flaw ??= flaw;
  if (flaw === "redirected") response.said = head.headers.location;
  response.detail = [`HTTP ${head.status}`, response.detail, meaning].filter(Boolean).join(", ");
  return response;
}

export function withHead(response: Response, { status, headers }: Head): Response {
  return Object.assign(bare(response.outcome), response, { status, headers });
}

/** The same for `7` and `"7"`. It is "" for what cannot be an id. */
export function idText(id: unknown): string {
  return typeof id === "string" || typeof id === "number" ? String(id) : "";
}

/** The official clients don't take such a message for a response. */
function hasStrayMember(message: Message): boolean {
  for (const key in message) {
    if (key !== "jsonrpc" && key !== "id" && key !== "result" && (message as JsonObject)[key] !== undefined)
      return true;
  }
  return false;
}

function isError({ code, message }: RpcError): boolean {
  return typeof code === "number" && typeof message === "string";
}

function withError(response: Response, error: RpcError): Response {
  response.error = error;
  response.detail = `JSON-RPC error ${error.code}`;
  response.said = error.message;
  if (error.code === ERROR.headerMismatch) response.flaw = "headers_rejected";
  if (error.code === ERROR.unsupportedVersion) response.flaw = "version_unsupported";
  return response;
}

function explainStatus(response: Response, hadSession: boolean): [WireFlaw | undefined, string] | undefined {
  const { status, headers, outcome, said = "" } = response;
  if (status >= 300 && status < 400) return ["redirected", "a redirect, which is never followed"];
  if (status === 421 || (status === 403 && /\bhost\b/i.test(said))) return ["host_refused", "the Host was refused"];
  if (outcome === "forbidden" && !headers["www-authenticate"]) return ["blocked", "with no authorization challenge"];
  if (outcome === "auth_invalid_token") return [undefined, "the token is missing or was refused"];
  if (outcome === "auth_insufficient_scope") return [undefined, "the token lacks a scope"];
  if (response.flaw === "headers_rejected") return [undefined, "the Mcp-* headers did not arrive as they were sent"];
  const isAboutSession = status === 404 ? response.error?.code !== ERROR.methodNotFound : /session/i.test(said);
  return hadSession && isAboutSession ? ["session_lost", "the server does not know its session"] : undefined;
}
