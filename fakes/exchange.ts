import { NOTHING_TO_CANCEL } from "../src/mcp/protocol/framing.js";
import { readProtocolVersion, readToolName } from "../src/mcp/protocol/message-fields.js";
import type { Outcome } from "../src/mcp/protocol/outcome.js";
import type { Answer, Cancel, Request } from "../src/mcp/protocol/wire.js";
import type { Layer } from "../src/model/recording.js";

export interface Caller {
  actor: "agent" | "probe";
  /** An agent's name, or a probe's vantage. */
  name: string;
  transport: "http" | "stdio";
  client: string;
  workflow: string;
  /** How many real calls each of this caller's stands for. */
  weight: number;
  /** It is the light client that makes an agent's volume of calls. */
  isLoad?: boolean;
  /** It only looks on, so no metric counts its requests. */
  isUnrecorded?: boolean;
}

/** A request on its way through the layers, with what it is about. */
export interface Exchange {
  request: Request;
  caller: Caller;
  path: string;
  /** The JSON-RPC method, or "". */
  method: string;
  tool: string;
  protocol: string;
  replica: string;
  dependency: string;
  /** It is the first request that its stdio process has had. */
  isFirst?: boolean;
  /** What the server knows and its caller doesn't. Shared by every copy of the exchange. */
  inside: { outcome?: Outcome; errorCode?: number; isRaised?: boolean; isForwarded?: boolean; isCancelled?: boolean };
}

/** One layer and all that lies behind it. `respond` is called at most once, perhaps at once, and never after the cancel. */
export type Hop = (exchange: Exchange, respond: (answer: Answer) => void) => Cancel;

/** Puts faults, and whatever records, in front of a layer. */
export type Wrap = (layer: Layer, hop: Hop) => Hop;

export const MCP_PATH = "/mcp";
/** The same endpoint, by the HTTP+SSE transport. Faults and credentials know both as MCP_PATH. */
export const SSE_PATH = "/sse";

export function createExchange(request: Request, caller: Caller, path = MCP_PATH): Exchange {
  const method = request.message?.method;
  return {
    request,
    caller,
    path: path === SSE_PATH ? MCP_PATH : path,
    method: typeof method === "string" ? method : "",
    tool: readToolName(request.message),
    protocol: readProtocolVersion(request.message, request.headers["mcp-protocol-version"]),
    replica: "",
    dependency: "",
    isFirst: false,
    inside: { outcome: undefined, errorCode: undefined, isRaised: false, isForwarded: false, isCancelled: false },
  };
}

/** A copy for the next layer. Spreading would give each kind of copy a shape of its own, and slow all code that reads one. */
export function passedOn(
  exchange: Exchange,
  changes: Partial<Pick<Exchange, "request" | "protocol" | "replica" | "dependency">>,
): Exchange {
  return {
    request: changes.request ?? exchange.request,
    caller: exchange.caller,
    path: exchange.path,
    method: exchange.method,
    tool: exchange.tool,
    protocol: changes.protocol ?? exchange.protocol,
    replica: changes.replica ?? exchange.replica,
    dependency: changes.dependency ?? exchange.dependency,
    isFirst: exchange.isFirst,
    inside: exchange.inside,
  };
}

/** A caller of whom nothing is known but the wire. */
export function outsideCaller(transport: Caller["transport"]): Caller {
  return { actor: "agent", name: "", transport, client: "", workflow: "", weight: 1 };
}

/** Answers at once, which leaves nothing to cancel. */
export function answerNow(respond: (answer: Answer) => void, answer: Answer): Cancel {
  respond(answer);
  return NOTHING_TO_CANCEL;
}
