import { decodeBody } from "../../src/mcp/protocol/encode.js";
import { ERROR } from "../../src/mcp/protocol/errors.js";
import { NOTHING_TO_CANCEL, stdioLine } from "../../src/mcp/protocol/framing.js";
import type { Answer, Cancel, ProcessEvents } from "../../src/mcp/protocol/wire.js";
import { type Caller, createExchange, type Exchange, type Hop, passedOn } from "../exchange.js";
import type { FakeServer } from "../release.js";
import { errorReply } from "../replies.js";
import { answerBatch, batchIn } from "./batch.js";
import { agreedVersion, isStateless, refuseBadStateless, unsupportedVersion } from "./negotiate.js";
import type { Signals } from "./signals.js";
import { StdioOutput } from "./stdio-output.js";

/** What a connection needs of its replica. */
export interface ConnectionHost {
  name: string;
  handler: Hop;
  signals: Signals;
  connections: Set<{ exit(description: string): void }>;
}

/** One stdio connection to a replica's handlers, for both eras. A cut is the end of the process. */
export class StdioConnection {
  /** What `initialize` settled on. */
  #protocol: string | undefined;
  #stopListening: Cancel | undefined;
  #isFirst = true;
  #hasExited = false;
  readonly #output: StdioOutput;
  readonly #inFlight = new Map<unknown, Cancel>();

  constructor(
    private readonly server: FakeServer,
    private readonly replica: ConnectionHost,
    private readonly caller: Caller,
    private readonly process: ProcessEvents,
  ) {
    this.#output = new StdioOutput({ ...process, exit: (description) => this.exit(description) });
    replica.connections.add(this);
  }

  /** Calls that are still owed their response. Subscriptions never end, so they don't count. */
  owed = 0;

  receive(line: string): void {
    if (this.#hasExited) return;
    const request = { verb: "POST", url: "", headers: {}, ...decodeBody(line) };
    const exchange = passedOn(createExchange(request, this.caller), { replica: this.replica.name });
    exchange.isFirst = this.#isFirst;
    const { message } = request;
    if (!message && batchIn(exchange)) this.#dispatchBatch(exchange);
    else if (!message) this.#output.answer(errorReply(exchange, 400, { code: ERROR.parse, message: "Parse error" }));
    else if (message.method === "notifications/cancelled") this.#cancel(message.params?.requestId);
    else if (message.id !== undefined && exchange.method !== "") this.#dispatchOne(exchange, message.id);
  }

  /** Its stdin has ended. */
  close(): void {
    if (!this.#hasExited) this.#output.flush();
    this.exit("exit code 0");
  }

  exit(description: string): void {
    if (this.#hasExited) return;
    this.#hasExited = true;
    this.replica.connections.delete(this);
    this.#stopListening?.();
    for (const id of [...this.#inFlight.keys()]) this.#cancel(id);
    this.process.exit(description);
  }

  #dispatchOne(received: Exchange, id: unknown): void {
    const exchange = this.#negotiated(received);
    if ("request" in exchange) this.#dispatch(exchange, id, this.replica.handler);
    else this.#output.answer(exchange);
  }

  #dispatchBatch(batch: Exchange): void {
    const hop: Hop = (exchange, respond) => answerBatch(exchange, this.replica.handler, respond);
    this.#dispatch({ ...batch, protocol: this.#protocol ?? "" }, batch, hop);
  }

  #dispatch(exchange: Exchange, id: unknown, hop: Hop): void {
    let isOwed = true;
    let stopStreaming: Cancel | undefined;
    const settle = (): void => {
      if (isOwed) this.owed--;
      isOwed = false;
    };
    this.owed++;
    this.#isFirst = false;
    const cancel = hop(exchange, (answer) => {
      settle();
      stopStreaming = this.#output.answer(answer);
      if (!stopStreaming) this.#inFlight.delete(id);
    });
    if (!isOwed && !stopStreaming) return;
    this.#inFlight.set(id, () => {
      exchange.inside.isCancelled = true;
      (stopStreaming ?? cancel)();
      settle();
    });
  }

  /** The exchange under the version that applies to it, or the refusal. */
  #negotiated(exchange: Exchange): Exchange | Answer {
    if (isStateless(exchange, this.server)) return refuseBadStateless(exchange, this.server) ?? exchange;
    if (exchange.method === "initialize") {
      this.#protocol = agreedVersion(exchange, this.server);
      if (!this.#protocol) return unsupportedVersion(exchange, this.server);
      const deliver = (signal: unknown): void => this.#output.print(stdioLine(signal));
      this.#stopListening ??= this.replica.signals.listen({ deliver, close: NOTHING_TO_CANCEL });
    }
    if (this.#protocol) return passedOn(exchange, { protocol: this.#protocol });
    return errorReply(exchange, 400, { code: ERROR.invalidRequest, message: "Send initialize first" });
  }

  #cancel(id: unknown): void {
    this.#inFlight.get(id)?.();
    this.#inFlight.delete(id);
  }
}
