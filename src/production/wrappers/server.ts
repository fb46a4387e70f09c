// The entry point mcp-firedrill/server.
import { AsyncLocalStorage } from "node:async_hooks";
import type { IncomingMessage, ServerResponse } from "node:http";
import { context } from "@opentelemetry/api";
import { CLIENT_CLOSED, classifyStatus, type Outcome } from "../../mcp/protocol/outcome.js";
import { Spans } from "../../model/trace/spans.js";
import {
  demandName,
  type MetricsOptions,
  type OptionalMeter,
  type RegistryOf,
  sharedSink,
  withKindDefaults,
} from "./feed.js";
import { HandlerTap, identifyActor, type PendingRequest } from "./handler-tap.js";
import type { FailedCall, MistakeOptions } from "./mistake.js";
import { safely } from "./safely.js";
import { isTimeout } from "./timeouts.js";
import type { Connectable, SdkTransport } from "./transport.js";

export type { FailedCall, MetricsOptions };

export interface ServerOptions<M extends OptionalMeter = undefined> extends MetricsOptions<M>, MistakeOptions {}

export interface DependencyOptions {
  /**
   * Says what an error means, or returns undefined for the default. An `answer`, such as "no such row", is not a failure
   * of the dependency: it counts as a `protocol_error`, as a 404 does.
   *
   * The default recognises the timeouts of fetch, undici, got, axios, sockets, the AWS SDK, MongoDB, node-redis, Knex,
   * mysql2, PostgreSQL's `statement_timeout`, grpc-js and the MCP SDKs, also as an error's `cause`.
   */
  classify?: ((error: unknown) => keyof typeof OUTCOME_OF_CLASS | undefined) | undefined;
}

const OUTCOME_OF_CLASS = {
  answer: "protocol_error",
  timeout: "dependency_timeout",
  failure: "transport_error",
} as const;

/** Its functions can be passed around on their own. */
export interface ServerMetrics<M extends OptionalMeter = undefined> {
  registry: RegistryOf<M>;
  /** Takes an `McpServer` or a `Server` of either SDK, before it connects, and gives it back. */
  instrument<S extends Connectable>(server: S): S;
  /** Middleware for node:http, Express and the like. Put it before authentication. */
  http(request: IncomingMessage, response: ServerResponse, next?: () => void): void;
  /** The same, around a handler from `Request` to `Response`. */
  fetch<Rest extends unknown[]>(
    handler: (request: Request, ...rest: Rest) => Response | Promise<Response>,
  ): (request: Request, ...rest: Rest) => Promise<Response>;
  /**
   * Returns a function that times each call to this dependency, under the running tool's name. A `Response` is judged by
   * its status. After a timeout, a tool call that fails also counts as a `dependency_timeout`.
   */
  dependency(name: string, options?: DependencyOptions): <T>(call: () => T | PromiseLike<T>) => Promise<T>;
}

const instrumented = new WeakSet<object>();
const running = new AsyncLocalStorage<PendingRequest>();
/** Following requests across awaits has a cost for every promise, so it starts with the first dependency. */
let hasDependencies = false;

/** The server's families of the `reference` profile, and its spans. */
export function serverMetrics<M extends OptionalMeter = undefined>(options: ServerOptions<M>): ServerMetrics<M> {
  demandName("server", options.server);
  const sink = sharedSink("server", options.server, options);
  sink.announce();
  const { registry, feed, names } = sink;
  const spans = new Spans().about(options.server);

  function answered(header: (name: string) => unknown, httpStatus: number, challenge: string): void {
    const actor = identifyActor(header("user-agent"));
    const outcome = classifyStatus(httpStatus, { "www-authenticate": challenge });
    feed.finished(withKindDefaults({ layer: "http", actor, httpStatus, outcome }), 0, 0);
    // The SDK serves a subscription itself, and no server's transport sees it.
    const method = header("mcp-method");
    if (method !== "subscriptions/listen" || httpStatus !== 200) return;
    const protocol = String(header("mcp-protocol-version") ?? "");
    const kind = names.bounded(withKindDefaults({ layer: "handler", actor, method, protocol }));
    feed.started(kind)();
    feed.finished(kind, 0, 0);
  }

  return {
    registry: registry as RegistryOf<M>,
    instrument(given) {
      const server = ("server" in given ? given.server : given) as { connect(transport: SdkTransport): Promise<void> };
      if (instrumented.has(server)) return given;
      instrumented.add(server);
      const { connect } = server;
      server.connect = (transport) => {
        safely(() => new HandlerTap(sink, spans, options).attach(transport, enter));
        return connect.call(server, transport);
      };
      return given;
    },

    http(request, response, next) {
      let isCounted = false;
      const count = (status: number, given?: unknown): void => {
        if (isCounted) return;
        isCounted = true;
        safely(() => {
          const challenge = status === 403 ? JSON.stringify([response.getHeader("www-authenticate"), given]) : "";
          answered((name) => request.headers[name], status, challenge);
        });
      };
      // A stream may stay open for hours, so an answer counts when its head is written.
      const { writeHead } = response;
      response.writeHead = ((...head: Parameters<typeof writeHead>) => {
        const written = writeHead.apply(response, head);
        count(response.statusCode, head);
        return written;
      }) as typeof writeHead;
      response.once("close", () => count(CLIENT_CLOSED));
      next?.();
    },

    fetch:
      (handler) =>
      async (request, ...rest) => {
        let response: Response | undefined;
        try {
          response = await handler(request, ...rest);
          return response;
        } finally {
          safely(() => {
            const challenge = response?.headers.get("www-authenticate") ?? "";
            answered((name) => request.headers.get(name), response?.status ?? 500, challenge);
          });
        }
      },

    dependency(dependency, { classify } = {}) {
      demandName("dependency", dependency);
      hasDependencies = true;
      return async (call) => {
        const handling = running.getStore();
        const span = safely(() => spans.dependency(dependency, handling?.span.context ?? context.active()));
        const startedAt = performance.now();
        const finish = (outcome: Outcome): void => {
          if (handling && outcome === "dependency_timeout") handling.cause = outcome;
          if (handling && outcome !== "ok" && outcome !== OUTCOME_OF_CLASS.answer) handling.hasFailedDependency = true;
          const { actor = "agent", tool = "" } = handling?.kind ?? {};
          const kind = withKindDefaults({
            layer: "dependency",
            actor,
            dependency,
            method: names.tools.labelOf(tool),
            outcome,
          });
          feed.finished(kind, performance.now() - startedAt, 0);
          span?.end(kind);
        };
        try {
          const value = await context.with(span?.context ?? context.active(), call);
          safely(() => finish(value instanceof Response ? classifyStatus(value.status, {}) : "ok"));
          return value;
        } catch (error) {
          safely(() => finish(outcomeOfThrown(error, classify)));
          throw error;
        }
      };
    },
  };
}

function enter(handling: PendingRequest, dispatch: () => void): void {
  context.with(handling.span.context, hasDependencies ? () => running.run(handling, dispatch) : dispatch);
}

function outcomeOfThrown(error: unknown, classify: DependencyOptions["classify"]): Outcome {
  const said = safely(() => classify?.(error));
  if (said && Object.hasOwn(OUTCOME_OF_CLASS, said)) return OUTCOME_OF_CLASS[said];
  if (isTimeout(error)) return "dependency_timeout";
  return Object(error).name === "AbortError" ? "timeout" : "transport_error";
}
