// Each kind of request that an experiment sends.

import http from "node:http";
import https from "node:https";
import { packageVersion } from "../../base/package-root.js";
import { InputError } from "../../base/problem.js";
import type { Discovery } from "../../mcp/catalog/manifest.js";
import { fetchOnce } from "../../mcp/probe/fetch-once.js";
import type { SyntheticCall } from "../../mcp/probe/synthetic.js";
import { SECRET_NAME } from "../../mcp/probe/target.js";
import { Client, type McpClientOptions } from "../../mcp/protocol/client.js";
import type { Response } from "../../mcp/protocol/response.js";
import { isModern, type Protocol } from "../../mcp/protocol/versions.js";
import type { Cancel, Headers } from "../../mcp/protocol/wire.js";
import type { Connection } from "../drill/proxy.js";
import { Wire } from "./wire.js";

const WRONG = "firedrill-wrong-token";

export class Caller {
  readonly wire = new Wire();
  /** Requests take turns on these, so that a balancer which keeps a session on one replica still uses them all. */
  readonly #sessions: Client[] = [];
  readonly #unannounced: Client[] = [];
  readonly #options: McpClientOptions;
  #token: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly url: string,
    private readonly discovery: Discovery,
  ) {
    const { clock, timeout, headers } = connection;
    const info = { name: "mcp-firedrill-calibrate", version: packageVersion() };
    const endpoint = { url, send: this.wire.send };
    this.#options = {
      endpoint,
      clock,
      timeout,
      headers,
      info,
      protocol: discovery.protocol as Protocol,
      token: () => this.#token,
    };
  }

  get openingMethod(): string {
    return isModern(this.discovery.protocol) ? "server/discover" : "initialize";
  }

  get hasCredentials(): boolean {
    return this.#token !== undefined || this.#secretHeaders().length > 0;
  }

  async renewToken(): Promise<void> {
    this.#token = await this.connection.token?.();
  }

  async connect(): Promise<void> {
    // The server may just have closed the connections that have been idle since the plan.
    for (const { globalAgent } of [http, https])
      for (const socket of Object.values(globalAgent.freeSockets).flat()) socket?.destroy();
    const client = new Client(this.#options);
    this.#sessions.push(client);
    const { outcome, detail } = await client.connect();
    if (outcome !== "ok") throw new InputError({ message: `the server could not be opened: ${detail}` });
  }

  /** Only the first request of an opening. `announce` sends the rest. */
  async open(): Promise<Response> {
    const client = new Client(this.#options);
    const { protocol, info } = this.#options;
    if (isModern(protocol!)) return client.ask(this.openingMethod);
    const response = await client.ask("initialize", { protocolVersion: protocol, capabilities: {}, clientInfo: info });
    client.protocol = protocol!;
    if (response.outcome === "ok") this.#unannounced.push(client);
    return response;
  }

  async announce(): Promise<void> {
    const clients = this.#unannounced.splice(0);
    this.#sessions.push(...clients);
    await Promise.all(
      clients.map((one) => new Promise((done) => one.notify("notifications/initialized", undefined, done))),
    );
  }

  list(turn: number): Promise<Response> {
    return this.#session(turn).ask("tools/list");
  }

  call(turn: number, call: SyntheticCall, timeout?: number): Promise<Response> {
    return new Promise((done) => this.#request(this.#session(turn), call, done, timeout));
  }

  /** Gives the ways to leave a call: with a cancellation, where the protocol has one, or without a word. */
  start(turn: number, call: SyntheticCall, done: () => void): { cancel: Cancel; forget: Cancel } {
    const session = this.#session(turn);
    const client = this.#twinOf(session, {});
    const cancel = this.#request(client, call, done, undefined, session.takeId());
    const forget = (): void => {
      client.disconnect();
      cancel();
    };
    return { cancel, forget };
  }

  /** Servers ignore a cancellation of a request that they never had. */
  cancelNothing(turn: number): Promise<Response> {
    const session = this.#session(turn);
    return new Promise((done) => session.notify("notifications/cancelled", { requestId: session.takeId() }, done));
  }

  callWithWrongToken(turn: number, call: SyntheticCall): Promise<Response> {
    const session = this.#session(turn);
    const spoilt = this.#secretHeaders().map((name) => [name, name === "authorization" ? `Bearer ${WRONG}` : WRONG]);
    const headers = { ...this.#options.headers, ...Object.fromEntries(spoilt) };
    const client = this.#twinOf(session, { headers, token: () => this.#token && WRONG });
    return new Promise((done) => this.#request(client, call, done, undefined, session.takeId()));
  }

  sendMalformed(turn: number): Promise<Response> {
    return this.#fetch("POST", this.url, this.#headersOf(turn), '{"jsonrpc": "2.0", "id": ');
  }

  sendInvalid(turn: number): Promise<Response> {
    const message = { jsonrpc: "1.0", id: this.#session(turn).takeId(), method: "ping" };
    return this.#fetch("POST", this.url, this.#headersOf(turn), JSON.stringify(message));
  }

  /** Its body stays open until the wire hangs up. */
  openStream(turn: number): Promise<Response> {
    return this.#fetch("GET", this.url, { ...this.#headersOf(turn), accept: "text/event-stream" });
  }

  /** A health URL gets no credentials: it may be on another host. */
  askHealth(url: string): Promise<Response> {
    return this.#fetch("GET", url, {});
  }

  async close(): Promise<void> {
    this.wire.hangUp();
    const clients = [...this.#sessions, ...this.#unannounced];
    await Promise.all(clients.map((client) => new Promise<void>((done) => client.close(done))));
  }

  #session(turn: number): Client {
    return this.#sessions[turn % this.#sessions.length]!;
  }

  #twinOf({ protocol, session }: Client, changes: Partial<McpClientOptions>): Client {
    return Object.assign(new Client({ ...this.#options, ...changes }), { protocol, session });
  }

  #secretHeaders(): string[] {
    return Object.keys(this.#options.headers ?? {}).filter((name) => SECRET_NAME.test(name) || name === "cookie");
  }

  #headersOf(turn: number): Headers {
    return this.#session(turn).commonHeaders();
  }

  #request(
    client: Client,
    call: SyntheticCall,
    done: (response: Response) => void,
    timeout?: number,
    id?: number,
  ): Cancel {
    const inputSchema = this.discovery.tools.find(({ name }) => name === call.tool)?.inputSchema;
    const params = { name: call.tool, arguments: call.arguments ?? {} };
    return client.request("tools/call", params, done, { inputSchema, timeout, id });
  }

  #fetch(verb: string, url: string, headers: Headers, body?: string): Promise<Response> {
    const { clock, timeout } = this.#options;
    return fetchOnce({ verb, url, headers, body }, { send: this.wire.send, clock, timeout });
  }
}
