import { reusingLast } from "../../src/base/memo.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import type { Protocol } from "../../src/mcp/protocol/versions.js";
import { type Answer, type Cancel, type Headers, type Reply, replyOf } from "../../src/mcp/protocol/wire.js";
import { answerNow, type Exchange, type Hop, passedOn } from "../exchange.js";
import type { FakeServer } from "../release.js";
import { emptyReply, errorReply, SSE_HEADERS } from "../replies.js";
import { answerBatch, batchIn } from "./batch.js";
import { refuseHeaderMismatch } from "./headers.js";
import { agreedVersion, isStateless, refuseBadStateless, unsupportedVersion } from "./negotiate.js";
import type { Sessions } from "./sessions.js";
import type { Signals } from "./signals.js";

const ACCEPTED = emptyReply(202);

type Respond = (answer: Answer) => void;

function withHeaders({ status, headers, message, body }: Reply, more: Headers): Reply {
  return replyOf(status, Object.assign({}, headers, more), message, body);
}

/** Nearly every request has the same header as the one before. */
const acceptsBoth = reusingLast(
  (accept: string) => accept.includes("application/json") && accept.includes("text/event-stream"),
  Object.is,
);

/** The MCP endpoint, for both eras at once. */
export function createEndpoint(server: FakeServer, sessions: Sessions, signals: Signals, handler: Hop): Hop {
  const refuse = (exchange: Exchange, status: number, message: string, code: number = ERROR.server): Reply =>
    errorReply(exchange, status, { code, message });

  function handle(exchange: Exchange, respond: Respond): Cancel {
    if (exchange.request.message?.id === undefined || exchange.method === "") return answerNow(respond, ACCEPTED);
    if (server.reply === "json") return handler(exchange, respond);
    return handler(exchange, (answer) => {
      const isResponse = "status" in answer && answer.status === 200 && answer.message;
      respond(isResponse ? withHeaders(answer, SSE_HEADERS) : answer);
    });
  }

  function initialize(exchange: Exchange, respond: Respond): Cancel {
    const protocol = agreedVersion(exchange, server);
    if (!protocol) return answerNow(respond, unsupportedVersion(exchange, server));
    return handle(passedOn(exchange, { protocol }), (answer) => {
      if (!("status" in answer) || !answer.message?.result) return respond(answer);
      respond(withHeaders(answer, { "mcp-session-id": sessions.open(protocol) }));
    });
  }

  function inSession(exchange: Exchange, respond: Respond): Cancel {
    const { verb, headers } = exchange.request;
    const id = headers["mcp-session-id"];
    if (id === undefined) {
      const refusal =
        verb === "POST" ? refuse(exchange, 400, "Mcp-Session-Id is required") : emptyReply(405, { allow: "POST" });
      return answerNow(respond, refusal);
    }
    const protocol = sessions.protocolOf(id);
    if (!protocol) return answerNow(respond, refuse(exchange, 404, "Session not found"));
    const claimed = headers["mcp-protocol-version"];
    if (claimed !== undefined && !server.protocols.includes(claimed as Protocol)) {
      return answerNow(respond, refuse(exchange, 400, "Unsupported protocol version"));
    }
    if (verb === "POST" && !exchange.request.message)
      return answerBatch(passedOn(exchange, { protocol }), handler, respond);
    if (verb === "POST")
      return handle(exchange.protocol === protocol ? exchange : passedOn(exchange, { protocol }), respond);
    if (verb === "GET")
      return answerNow(
        respond,
        signals.stream(": open\n\n", (signal) => signal, id),
      );
    sessions.close(id);
    signals.close(id);
    return answerNow(respond, emptyReply(200));
  }

  function refusalOf(exchange: Exchange): Reply | undefined {
    const { verb, headers, message } = exchange.request;
    if (verb === "GET" || verb === "DELETE") return undefined;
    if (verb !== "POST") return emptyReply(405, { allow: "GET, POST, DELETE" });
    if (!acceptsBoth(headers.accept ?? "")) {
      return refuse(exchange, 406, "Accept must list application/json and text/event-stream");
    }
    if (!message)
      return batchIn(exchange) ? undefined : refuse(exchange, 400, "The body is not a JSON-RPC message", ERROR.parse);
    return message.jsonrpc === "2.0" ? undefined : refuse(exchange, 400, "Invalid request", ERROR.invalidRequest);
  }

  return (exchange, respond) => {
    const malformed = refusalOf(exchange);
    if (malformed) return answerNow(respond, malformed);
    const { verb, message } = exchange.request;
    if (verb === "POST" && isStateless(exchange, server)) {
      if (!message) return answerBatch(exchange, handler, respond);
      const refusal =
        message.id === undefined ? undefined : (refuseHeaderMismatch(exchange) ?? refuseBadStateless(exchange, server));
      return refusal ? answerNow(respond, refusal) : handle(exchange, respond);
    }
    return exchange.method === "initialize" ? initialize(exchange, respond) : inSession(exchange, respond);
  };
}
