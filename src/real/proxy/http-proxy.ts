import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createExchange, type Exchange, type Hop, MCP_PATH } from "../../../fakes/exchange.js";
import { writeAnswer } from "../../../fakes/http-server.js";
import { MINUTE } from "../../base/duration.js";
import { decodeBody } from "../../mcp/protocol/encode.js";
import type { Answer, Headers, Request } from "../../mcp/protocol/wire.js";
import { callerNamed, isOwn } from "./blast-radius.js";
import type { Chaos } from "./chaos.js";
import { offerStream } from "./listening.js";
import { type RealReply, readReply, readUpToLimit } from "./real-reply.js";
import { relayBody, relayHead, tie } from "./relay.js";
import { endToEnd, MAX_HEADER_BYTES, Upstream } from "./upstream.js";

interface HttpProxyOptions {
  /** Requests keep their own path. This one is the MCP endpoint's. */
  url: string;
  isDependency?: boolean | undefined;
  rewriteHost?: boolean | undefined;
}

/** Longer than a load balancer keeps a connection, so that it never sends on one that we are closing. */
const KEEP_ALIVE = 15 * MINUTE;

/** A reverse proxy that reads nothing while no fault is on. It has no path of its own, so it cannot be controlled. */
export class HttpProxy {
  readonly server: Server;
  /** How many requests others than the drill have sent. */
  requests = 0;
  readonly #upstream: Upstream;

  constructor(
    private readonly chaos: Chaos,
    private readonly options: HttpProxyOptions,
  ) {
    this.#upstream = new Upstream(new URL(options.url), options.rewriteHost ?? false);
    const settings = { requestTimeout: 0, keepAliveTimeout: KEEP_ALIVE, maxHeaderSize: MAX_HEADER_BYTES };
    this.server = createServer(settings, (incoming, outgoing) => {
      if (!isOwn(incoming.headers["user-agent"] ?? "")) this.requests++;
      if (!chaos.isOn) this.#pass(incoming, outgoing);
      else readUpToLimit(incoming, (body, isWhole) => this.#meet(incoming, outgoing, body, isWhole));
    });
    this.server.on("close", () => this.#upstream.close());
  }

  #pass(incoming: IncomingMessage, outgoing: ServerResponse, alreadyRead?: Buffer): void {
    const request = this.#upstream.request(incoming, endToEnd(incoming.rawHeaders));
    tie(request, outgoing, (reply) => {
      relayHead(reply, outgoing);
      relayBody(reply, outgoing);
      offerStream(this.chaos.signals, incoming, reply, outgoing);
    });
    if (alreadyRead) request.write(alreadyRead);
    incoming.pipe(request);
  }

  #meet(incoming: IncomingMessage, outgoing: ServerResponse, body: Buffer, isWhole: boolean): void {
    if (incoming.errored) return;
    if (!isWhole) return this.#pass(incoming, outgoing, body);
    const { chaos } = this;
    const exchange = this.#exchangeOf(incoming, body);
    let real: RealReply | undefined;
    let offer: (() => void) | undefined;

    const forward: Hop = ({ request: passed, method }, respond) => {
      const owesResponse = method !== "" && method !== "subscriptions/listen" && passed.message?.id !== undefined;
      const need = owesResponse ? chaos.needOf(exchange) : undefined;
      const [headers, bytes] = passed === exchange.request ? [incoming.rawHeaders, body] : encoded(passed);
      const request = this.#upstream.request(incoming, endToEnd(headers, ...(need ? ["accept-encoding"] : [])));
      tie(request, outgoing, (reply) =>
        readReply(reply, outgoing, need, (read) => {
          real = read;
          offer = () => offerStream(chaos.signals, incoming, reply, outgoing);
          respond(read.answer);
        }),
      );
      request.end(bytes);
      // The tie ends the request when the client leaves.
      return () => {};
    };
    const cancel = chaos.before(forward)(exchange, (answer) => {
      if (!real || !keepsHead(answer, real.answer)) return this.#answerInstead(answer, outgoing);
      real.relay(answer !== real.answer && "status" in answer ? answer.message : undefined);
      offer?.();
    });
    outgoing.on("close", cancel);
  }

  #answerInstead(answer: Answer, outgoing: ServerResponse): void {
    const stopStreaming = writeAnswer(answer, outgoing);
    if (outgoing.writableEnded || outgoing.destroyed) return;
    // A stream that a fault feeds would hang for good once the fault is gone.
    const forget = this.chaos.whenCalm(() => outgoing.destroy());
    outgoing.on("close", () => {
      forget();
      stopStreaming?.();
    });
    if (!this.chaos.isOn) outgoing.destroy();
  }

  #exchangeOf(incoming: IncomingMessage, body: Buffer): Exchange {
    const { method: verb = "", url = "" } = incoming;
    const headers = incoming.headers as Headers;
    const caller = callerNamed(headers["user-agent"] ?? "", "http");
    if (this.options.isDependency) return { ...createExchange({ verb, url, headers }, caller), dependency: "upstream" };
    const bare = (path: string): string => path.split("?", 1)[0]!.replace(/\/$/, "");
    const isEndpoint = bare(url) === bare(this.#upstream.url.pathname);
    const path = isEndpoint ? MCP_PATH : bare(url) === MCP_PATH ? "" : bare(url);
    return createExchange({ verb, url, headers, ...decodeBody(body.toString()) }, caller, path);
  }
}

/** It is the real reply, with at most another message in it. */
function keepsHead(answer: Answer, real: Answer): boolean {
  if (answer === real) return true;
  if ("cut" in answer || "cut" in real || answer.body || !answer.message || !real.message) return false;
  return answer.status === real.status && answer.headers === real.headers;
}

function encoded({ headers, message, body = "" }: Request): [string[], Buffer] {
  const bytes = Buffer.from(message ? JSON.stringify(message) : body);
  const { "transfer-encoding": _, ...rest } = headers;
  const given = Object.entries({ ...rest, "content-length": String(bytes.length) });
  return [given.filter(([, value]) => value !== undefined).flat(), bytes];
}
