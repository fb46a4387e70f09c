import { ERROR } from "./errors.js";
import { NOTHING_TO_CANCEL } from "./framing.js";
import { encodeHeaderValue, paramHeaders } from "./headers.js";
import { HttpTransport } from "./http-transport.js";
import { open, type ServerDescription } from "./opening.js";
import { bare, type Done, failedResponse, idText, type Response } from "./response.js";
import { resultShapes } from "./result-shapes.js";
import { describeShapeProblem } from "./shape.js";
import { SseTransport } from "./sse-transport.js";
import { type StdioCounts, StdioTransport } from "./stdio-transport.js";
import type { Transport, TransportEvents } from "./transport.js";
import { isModern, META, type Protocol } from "./versions.js";
import type { Cancel, Clock, Endpoint, Headers, JsonObject, Message } from "./wire.js";

export interface McpClientOptions {
  endpoint: Endpoint;
  clock: Clock;
  info: { name: string; version: string };
  /** The deadline of each request, and of the whole opening, in milliseconds. */
  timeout: number;
  /** The version to ask for. Without it, the newest that the server has. */
  protocol?: Protocol | undefined;
  /** Accept an older version than `protocol`. */
  fallback?: boolean | undefined;
  token?: (() => string | undefined) | undefined;
  headers?: Headers | undefined;
  onNotification?: ((message: Message) => void) | undefined;
}

export interface RequestOptions {
  timeout?: number | undefined;
  /** Added to `params._meta`. */
  meta?: JsonObject | undefined;
  /** The called tool's, which says what goes in `Mcp-Param-*` headers. */
  inputSchema?: unknown;
  id?: string | number | undefined;
}

/** A request's parameters and headers, kept for as long as all that they were made from stays the same. */
interface Prepared extends Pick<RequestOptions, "meta" | "inputSchema"> {
  method: string;
  common: Headers;
  params: JsonObject | undefined;
  headers: Headers;
  /** The last result of a call that was found well formed. A fake gives the same object again and again. */
  sound: JsonObject | undefined;
}

const NO_OPTIONS: RequestOptions = {};
/** For what nobody should wait long for: a cancellation, an answer to the server, the end of a session. */
const COURTESY_MS = 1000;
const MOST_ANSWERS_AT_ONCE = 16;

/** A small MCP client that repairs nothing and hides nothing. */
export class Client {
  /** The version in use. It is null until the server has agreed to one, unless a stateless one is pinned. */
  protocol: string | null;
  server: ServerDescription | undefined;
  session: string | undefined;
  /** Whether anything at all has come back. */
  heard = false;
  readonly stdio: StdioCounts = { starts: 0, exits: 0, stderrBytes: 0 };

  private transport: Transport | undefined;
  private nextId = 1;
  private answering = 0;
  private common:
    | { protocol: string | null; session?: string | undefined; token?: string | undefined; headers: Headers }
    | undefined;
  private readonly prepared = new WeakMap<JsonObject, Prepared>();
  private readonly events: TransportEvents = {
    heard: () => {
      this.heard = true;
    },
    session: (id) => {
      this.session = id;
    },
    incoming: (message) => this.receive(message),
  };

  constructor(readonly options: McpClientOptions) {
    const { protocol } = options;
    this.protocol = protocol && isModern(protocol) ? protocol : null;
  }

  /** Agrees on a version, and learns what the server offers. Call it again to replace a lost session or process. */
  open(done: Done): void {
    this.disconnect();
    open(this, done);
  }

  request(method: string, params: JsonObject | undefined, done: Done, options = NO_OPTIONS): Cancel {
    const prepared = this.prepare(method, params, options);
    const message: Message = { jsonrpc: "2.0", id: options.id ?? this.takeId(), method };
    if (prepared.params) message.params = prepared.params;
    return this.exchange(
      message,
      prepared.headers,
      options.timeout ?? this.options.timeout,
      done,
      method === "tools/call" ? prepared : undefined,
    );
  }

  /** A number that no request of this client has had. */
  takeId(): number {
    return this.nextId++;
  }

  notify(method: string, params: JsonObject | undefined, done: Done, timeout = COURTESY_MS): void {
    this.exchange({ jsonrpc: "2.0", method, ...(params && { params }) }, this.commonHeaders(), timeout, done);
  }

  /** Ends the session or the process. */
  close(done: () => void = () => {}): void {
    const { endpoint, clock } = this.options;
    const headers = this.session && this.commonHeaders();
    this.disconnect();
    if (!headers || !("url" in endpoint)) return done();
    let cancel = NOTHING_TO_CANCEL;
    const finish = (): void => {
      stopTimer();
      cancel();
      done();
    };
    const stopTimer = clock.after(COURTESY_MS, finish);
    cancel = endpoint.send({ verb: "DELETE", url: endpoint.url, headers }, finish);
  }

  connect(): Promise<Response> {
    return new Promise((resolve) => this.open(resolve));
  }

  ask(method: string, params?: JsonObject, options?: RequestOptions): Promise<Response> {
    return new Promise((resolve) => this.request(method, params, resolve, options));
  }

  /** Forgets the connection and its session. The next request makes a new one. */
  disconnect(): void {
    this.transport?.close();
    this.transport = undefined;
    this.session = undefined;
  }

  /** Changes to the HTTP+SSE transport of 2024-11-05. */
  useEventStream(timeout: number, done: Done): void {
    const { endpoint, clock } = this.options;
    if (!("url" in endpoint)) return done(bare("transport_error"));
    const transport = new SseTransport(endpoint.url, endpoint.send, this.events);
    this.transport = transport;
    const stopTimer = clock.after(timeout, () => {
      transport.close();
      done(bare("timeout"));
    });
    transport.connect(this.commonHeaders(), (response) => {
      stopTimer();
      done(response);
    });
  }

  private exchange(message: Message, headers: Headers, timeout: number, done: Done, call?: Prepared): Cancel {
    let isOver = false;
    let cancel = NOTHING_TO_CANCEL;
    const abandon = (): void => {
      if (isOver) return;
      isOver = true;
      stopTimer();
      cancel();
      this.tellCancelled(message);
    };
    const stopTimer = this.options.clock.after(timeout, () => {
      abandon();
      done(failedResponse("timeout", "no response before the deadline"));
    });
    this.transport ??= this.newTransport();
    cancel = this.transport.send(message, headers, (response) => {
      isOver = true;
      stopTimer();
      done(call ? this.judgeCall(response, call) : response);
    });
    return abandon;
  }

  /** A result for which the official clients throw is no success, though it stays in the response. */
  private judgeCall(response: Response, call: Prepared): Response {
    if (response.outcome !== "ok" || (call.sound && response.result === call.sound)) return response;
    const protocol = this.protocol ?? "";
    if (response.result?.resultType === "input_required" && isModern(protocol)) return response;
    const problem = resultShapes(protocol).call(response.result);
    if (!problem) call.sound = response.result;
    return problem ? { ...response, outcome: "invalid_result", detail: describeShapeProblem(problem) } : response;
  }

  private newTransport(): Transport {
    const { endpoint, clock } = this.options;
    return "url" in endpoint
      ? new HttpTransport(endpoint.url, endpoint.send, clock, this.events)
      : new StdioTransport(endpoint.spawn, this.events, this.stdio);
  }

  /** An opening is never cancelled, and over stateless HTTP closing the stream says it all. */
  private tellCancelled({ id, method }: Message): void {
    if (id === undefined || !method || method === "initialize" || method === "server/discover") return;
    if (!this.transport || (isModern(this.protocol ?? "") && "url" in this.options.endpoint)) return;
    this.notify("notifications/cancelled", { requestId: id }, () => {});
  }

  private receive(message: Message): void {
    const { id, method } = message;
    if (id === undefined) return this.options.onNotification?.(message);
    if (!this.transport || idText(id) === "" || this.answering >= MOST_ANSWERS_AT_ONCE) return;
    const answer =
      method === "ping" ? { result: {} } : { error: { code: ERROR.methodNotFound, message: "Method not found" } };
    this.answering++;
    this.exchange({ jsonrpc: "2.0", id, ...answer }, this.commonHeaders(), COURTESY_MS, () => this.answering--);
  }

  private prepare(method: string, given: JsonObject | undefined, { meta, inputSchema }: RequestOptions): Prepared {
    const common = this.commonHeaders();
    const last = given && this.prepared.get(given);
    if (last?.common === common && last.method === method && last.meta === meta && last.inputSchema === inputSchema) {
      return last;
    }
    const prepared: Prepared = { method, common, meta, inputSchema, params: given, headers: common, sound: undefined };
    if (isModern(this.protocol ?? "")) {
      const _meta = {
        [META.protocolVersion]: this.protocol,
        [META.clientCapabilities]: {},
        [META.clientInfo]: this.options.info,
      };
      prepared.params = { ...given, _meta: Object.assign(_meta, given?._meta, meta) };
      prepared.headers = routingHeaders(common, method, given, inputSchema);
    } else if (meta) {
      prepared.params = { ...given, _meta: Object.assign({}, given?._meta, meta) };
    }
    if (given) this.prepared.set(given, prepared);
    return prepared;
  }

  commonHeaders(): Headers {
    const { protocol, session, common, options } = this;
    const token = options.token?.();
    if (common && common.protocol === protocol && common.session === session && common.token === token)
      return common.headers;
    const headers: Record<string, string> = {
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      "user-agent": `${options.info.name}/${options.info.version}`,
    };
    Object.assign(headers, options.headers);
    if (token) headers.authorization = `Bearer ${token}`;
    if (protocol) headers["mcp-protocol-version"] = protocol;
    if (session) headers["mcp-session-id"] = session;
    this.common = { protocol, session, token, headers };
    return headers;
  }
}

function routingHeaders(
  common: Headers,
  method: string,
  params: JsonObject | undefined,
  inputSchema: unknown,
): Headers {
  const headers: Record<string, string> = Object.assign({}, common);
  headers["mcp-method"] = method;
  const name = params?.name ?? params?.uri;
  if (typeof name === "string") headers["mcp-name"] = encodeHeaderValue(name);
  return inputSchema ? Object.assign(headers, paramHeaders(inputSchema, params?.arguments)) : headers;
}
