// The HTTP+SSE transport of 2024-11-05: a GET carries all that the server says, and names the URL to POST to.
import { NOTHING_TO_CANCEL } from "../../src/mcp/protocol/framing.js";
import type { Reply, Request } from "../../src/mcp/protocol/wire.js";
import { answerNow, type Exchange, type Hop, SSE_PATH } from "../exchange.js";
import type { FakeServer } from "../release.js";
import { emptyReply, SSE_HEADERS, textReply } from "../replies.js";
import { batchIn } from "./batch.js";
import { type ConnectionHost, StdioConnection } from "./stdio.js";

const POST_TO = `${SSE_PATH}?session=`;

export function sseSessionId({ url }: Request): string | undefined {
  return url.startsWith(POST_TO) ? url.slice(POST_TO.length) : undefined;
}

/** Like stdio, it is one channel each way, so the same connection serves both. */
export function createSseEndpoint(server: FakeServer, replica: ConnectionHost): Hop {
  const open = new Map<string | undefined, StdioConnection>();
  let opened = 0;

  const stream = ({ caller }: Exchange): Reply => ({
    status: 200,
    headers: SSE_HEADERS,
    body: (sink) => {
      const session = `${replica.name}.${++opened}`;
      const connection = new StdioConnection(server, replica, caller, {
        stdout: (line) => sink.data(`event: message\ndata: ${line}\n`),
        stderr: NOTHING_TO_CANCEL,
        exit: (cause) => {
          if (open.delete(session)) sink.fail(cause);
        },
      });
      open.set(session, connection);
      sink.data(`event: endpoint\ndata: ${POST_TO}${session}\n\n`);
      return () => {
        open.delete(session);
        connection.close();
      };
    },
  });

  function post(exchange: Exchange): Reply {
    const { request } = exchange;
    const session = sseSessionId(request);
    if (session === undefined) return emptyReply(405, { allow: "GET" });
    const connection = open.get(session);
    if (!connection) return textReply(404, "Session not found");
    if (!request.message && !batchIn(exchange)) return textReply(400, "The body is not a JSON-RPC message");
    connection.receive(request.body ?? JSON.stringify(request.message));
    return emptyReply(202);
  }

  return (exchange, respond) => {
    const { verb } = exchange.request;
    if (!server.protocols.includes("2024-11-05")) return answerNow(respond, emptyReply(404));
    if (verb === "POST") return answerNow(respond, post(exchange));
    return answerNow(respond, verb === "GET" ? stream(exchange) : emptyReply(405, { allow: "GET, POST" }));
  };
}
