import { reusingLast } from "../../src/base/memo.js";
import { isObject } from "../../src/mcp/catalog/tool.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { sseEvent } from "../../src/mcp/protocol/framing.js";
import { isModern, META } from "../../src/mcp/protocol/versions.js";
import type { Message, Reply } from "../../src/mcp/protocol/wire.js";
import { answerNow, type Exchange, type Hop } from "../exchange.js";
import type { FakeServer, Release } from "../release.js";
import { errorReply, resultReply } from "../replies.js";
import { callTool, type HandlerContext } from "./call-tool.js";
import { refuseMissingCapability } from "./negotiate.js";
import { replyAboutOffers } from "./offers.js";
import { type ServedRelease, serveRelease } from "./served-release.js";
import { LIST_CHANGED, type Signals } from "./signals.js";

/** Answers MCP requests, whatever carried them. `exchange.protocol` is one that the server speaks. */
export function createHandler(context: HandlerContext, signals: Signals, release: () => Release): Hop {
  const { server } = context;
  const serve = reusingLast(
    (asked: { release: Release; protocol: string }) => serveRelease(server, asked.release, asked.protocol),
    (a, b) => a.release === b.release && a.protocol === b.protocol,
  );
  return (exchange, respond) => {
    const served = serve({ release: release(), protocol: exchange.protocol });
    if (exchange.method !== "tools/call") return answerNow(respond, replyTo(exchange, served, server, signals));
    const tool = served.calls.get(exchange.tool)?.tool.source;
    const refusal = tool?.needs && refuseMissingCapability(exchange, tool.needs);
    if (refusal) return answerNow(respond, refusal);
    if (tool?.signals && server.listChanged) signals.emit(LIST_CHANGED);
    return callTool(context, served, exchange, respond);
  };
}

function replyTo(exchange: Exchange, served: ServedRelease, server: FakeServer, signals: Signals): Reply {
  const { method, request } = exchange;
  const modern = isModern(exchange.protocol);
  if (method === (modern ? "server/discover" : "initialize")) return resultReply(exchange, served.opening);
  if (method === "ping" && !modern) return resultReply(exchange, {});
  if (method === "subscriptions/listen" && modern) return subscribe(request.message!, server, signals);
  if (method === "tools/list") {
    const page = served.pages.get(request.message?.params?.cursor);
    if (page) return resultReply(exchange, page);
    return errorReply(exchange, 200, { code: ERROR.invalidParams, message: "Invalid cursor" });
  }
  return (
    replyAboutOffers(exchange, server.offers, served) ??
    errorReply(exchange, modern ? 404 : 200, { code: ERROR.methodNotFound, message: "Method not found" })
  );
}

function subscribe({ id, params }: Message, server: FakeServer, signals: Signals): Reply {
  const wanted = params?.notifications;
  const honoured = server.listChanged && isObject(wanted) && wanted.toolsListChanged === true;
  const _meta = { [META.subscriptionId]: id };
  const acknowledgement = sseEvent({
    jsonrpc: "2.0",
    method: "notifications/subscriptions/acknowledged",
    params: { notifications: honoured ? { toolsListChanged: true } : {}, _meta },
  });
  return signals.stream(acknowledgement, (signal) =>
    honoured ? { ...signal, params: { ...signal.params, _meta } } : undefined,
  );
}
