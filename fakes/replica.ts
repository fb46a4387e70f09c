import type { Reply } from "../src/mcp/protocol/wire.js";
import { answerNow, type Exchange, type Hop, MCP_PATH, passedOn, SSE_PATH, type Wrap } from "./exchange.js";
import type { HandlerContext } from "./mcp/call-tool.js";
import { createHandler } from "./mcp/handler.js";
import { createSseEndpoint } from "./mcp/http-sse.js";
import { Sessions } from "./mcp/sessions.js";
import { Signals } from "./mcp/signals.js";
import { createEndpoint } from "./mcp/streamable-http.js";
import type { Release } from "./release.js";
import { emptyReply } from "./replies.js";

export const HEALTH_PATHS = { live: "/healthz", ready: "/readyz" } as const;

/** Answers a request that may not reach the MCP endpoint, or that asks how it could. */
export type Guard = (exchange: Exchange) => Reply | undefined;

/** One process of a fake server. */
export class Replica {
  up = true;
  /** While it is down: it has left service discovery too. */
  isRemoved = false;
  release: Release;
  readonly signals = new Signals();
  readonly sessions: Sessions;
  /** What ends with it: its stdio processes and HTTP+SSE connections. */
  readonly connections = new Set<{ exit(description: string): void }>();
  /** Where stdio enters. */
  readonly handler: Hop;
  readonly http: Hop;

  constructor(
    readonly name: string,
    context: HandlerContext,
    wrap: Wrap,
    guard: Guard | undefined,
  ) {
    this.release = context.server.release;
    this.sessions = new Sessions(name);
    this.handler = wrap(
      "handler",
      createHandler(context, this.signals, () => this.release),
    );
    const endpoint = createEndpoint(context.server, this.sessions, this.signals, this.handler);
    const sseEndpoint = createSseEndpoint(context.server, this);
    const routes = wrap("http", (exchange, respond) => {
      const refusal = guard?.(exchange);
      if (refusal) return answerNow(respond, refusal);
      if (exchange.path !== MCP_PATH) {
        const isHealth = exchange.path === HEALTH_PATHS.live || exchange.path === HEALTH_PATHS.ready;
        return answerNow(respond, emptyReply(isHealth ? 200 : 404));
      }
      return (exchange.request.url.startsWith(SSE_PATH) ? sseEndpoint : endpoint)(exchange, respond);
    });
    this.http = (exchange, respond) =>
      this.up
        ? routes(passedOn(exchange, { replica: name }), respond)
        : answerNow(respond, { cut: "connection refused" });
  }

  stop(): void {
    this.up = false;
    this.sessions.forgetAll();
    this.signals.close();
    for (const connection of this.connections) connection.exit("SIGTERM");
  }
}
