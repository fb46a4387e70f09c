// Whom a fault before a real server may hurt, whatever the scenario says.
import { type Caller, createExchange, type Exchange, MCP_PATH } from "../../../fakes/exchange.js";
import type { Decision, Fault } from "../../../fakes/faults/fault.js";
import { PROBE_NAME } from "../../mcp/probe/check.js";
import { META } from "../../mcp/protocol/versions.js";
import { isObject, type Request } from "../../mcp/protocol/wire.js";

export interface BlastRadius {
  share?: number | undefined;
  /** Text in a client's User-Agent or `clientInfo.name`. */
  clients?: string[] | undefined;
  tools?: string[] | undefined;
  /** The tools that are known to change nothing. */
  readOnly: ReadonlySet<string>;
  includeWrites: boolean;
}

/** The names under which a drill sends its own requests. */
export const OWN = { traffic: "mcp-firedrill-drill", probe: "mcp-firedrill-drill-probe" } as const;

const SAFE_VERBS = ["GET", "HEAD", "OPTIONS"];
/** Any other method may write, or be a step of a call that does, as those of tasks are. */
const SAFE_METHODS =
  /^(initialize|ping|server\/discover|[\w/]+\/list|resources\/(read|(un)?subscribe)|prompts\/get|completion\/complete|subscriptions\/listen|logging\/setLevel|notifications\/(?!cancelled).+)$/;
const MONITORS = new RegExp(`^${PROBE_NAME}|blackbox.exporter`, "i");

/** `client` is what it calls itself: on HTTP, its User-Agent. */
export function callerNamed(client: string, transport: Caller["transport"]): Caller {
  const isProbe = client.startsWith(OWN.probe) || MONITORS.test(client);
  return {
    actor: isProbe ? "probe" : "agent",
    name: isProbe ? "gateway" : "",
    transport,
    client,
    workflow: "",
    weight: 1,
  };
}

export function isOwn(client: string): boolean {
  return client.startsWith(OWN.traffic);
}

/** The name that a request gives its client: on each one from 2026-07-28 on, and before that only on `initialize`. */
export function clientNameIn({ message }: Request): string {
  const { _meta, clientInfo } = message?.params ?? {};
  const info = (isObject(_meta) && _meta[META.clientInfo]) || clientInfo;
  return isObject(info) && typeof info.name === "string" ? info.name : "";
}

export function isWithin({ clients, tools }: BlastRadius, fault: Fault, { caller, request, tool }: Exchange): boolean {
  if (tools && !tools.includes(tool)) return false;
  if (isOwn(caller.client)) return true;
  if (!clients) return !fault.exposes || caller.actor === "probe";
  const names = `${caller.client}\n${clientNameIn(request)}`.toLowerCase();
  return clients.some((client) => names.includes(client.toLowerCase()));
}

/**
 * A call that may change data can be refused, since it then never happens. Anything else could make its sender repeat
 * a write that went through, or trust one that didn't.
 */
export function isSpared(radius: BlastRadius, exchange: Exchange, { answer }: Decision): boolean {
  if (radius.includeWrites || !mayWrite(radius, exchange)) return false;
  if (!answer) return true;
  return !("cut" in answer || answer.status >= 400 || answer.message?.error || answer.message?.result?.isError);
}

/**
 * A write goes on as it was sent, or not at all, whatever the options: an altered one could be another write. Nor does
 * any other request become one. Unless writes are included, its refusal comes at once.
 */
export function keepingWrites(radius: BlastRadius, exchange: Exchange, decision: Decision): Decision | undefined {
  if (!mayWrite(radius, exchange)) {
    // The proxy keeps the sender's verb and path, whatever the fault says.
    const altered = decision.request && { ...decision.request, verb: exchange.request.verb };
    return altered && mayWrite(radius, createExchange(altered, exchange.caller, exchange.path)) ? undefined : decision;
  }
  const { request, spoil: _, ifWrite, ...rest } = decision;
  if (request) return ifWrite && { answer: ifWrite };
  return radius.includeWrites ? rest : { ...rest, delay: undefined };
}

function mayWrite({ readOnly }: BlastRadius, { request, path, method, tool, dependency }: Exchange): boolean {
  if (SAFE_VERBS.includes(request.verb)) return false;
  if (dependency !== "" || path !== MCP_PATH) return true;
  if (method === "tools/call") return !readOnly.has(tool);
  // A batch, or a body that we can't read, may hold any call. With none, it only ends a session.
  return (request.message ?? request.body) !== undefined && !SAFE_METHODS.test(method);
}
