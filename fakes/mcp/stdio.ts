import { decodeBody } from "../../src/protocol/encode.js";
import { ERROR } from "../../src/protocol/errors.js";
import { NOTHING_TO_CANCEL, readMessages, stdioLine } from "../../src/protocol/framing.js";
import type { Answer, Cancel, ProcessEvents } from "../../src/protocol/wire.js";
import { type Caller, type Exchange, exchangeOf, type Hop } from "../exchange.js";
import type { FakeServer } from "../release.js";
import type { Replica } from "../replica.js";
import { errorReply } from "../replies.js";
import { answerBatch, batchIn } from "./batch.js";
import { agreedVersion, isStateless, refusalOfStateless, unsupportedVersion } from "./negotiate.js";

/** One stdio connection to a replica's handlers, for both eras. A cut is the end of the process. */
export class StdioConnection {
  /** What `initialize` settled on. */
  #protocol: string | undefined;
  #stopListening: Cancel | undefined;
  readonly #inFlight = new Map<unknown, Cancel>();

  constructor(
    private readonly server: FakeServer,
    private readonly replica: Replica,
    private readonly caller: Caller,
    private readonly process: ProcessEvents,
  ) {
    replica.connections.add(this);
  }

  /** Calls that are still owed their response. Subscriptions never end, so they don't count. */
  owed = 0;

  receive(line: string): void {
    const request = { verb: "POST", url: "", headers: {}, ...decodeBody(line) };
    const exchange = { ...exchangeOf(request, this.caller), replica: this.replica.name };
    const { message } = request;
    if (!message && batchIn(exchange)) this.#dispatchBatch(exchange);
    else if (!message) this.#write(errorReply(exchange, 400, { code: ERROR.parse, message: "Parse error" }));
    else if (message.method === "notifications/cancelled") this.#cancel(message.params?.requestId);
    else if (message.id !== undefined && exchange.method !== "") this.#dispatchOne(exchange, message.id);
  }

  /** Its replica has stopped. */
  end(): void {
    this.close();
    this.process.exit("SIGTERM");
  }

  close(): void {
    this.replica.connections.delete(this);
    this.#stopListening?.();
    for (const id of [...this.#inFlight.keys()]) this.#cancel(id);
  }

  #dispatchOne(received: Exchange, id: unknown): void {
    const exchange = this.#negotiated(received);
    if ("request" in exchange) this.#dispatch(exchange, id, this.replica.handler);
    else this.#write(exchange);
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
    const cancel = hop(exchange, (answer) => {
      settle();
      stopStreaming = this.#write(answer);
      if (!stopStreaming) this.#inFlight.delete(id);
    });
    if (!isOwed && !stopStreaming) return;
    this.#inFlight.set(id, () => {
      (stopStreaming ?? cancel)();
      settle();
    });
  }

  /** The exchange under the version that applies to it, or the refusal. */
  #negotiated(exchange: Exchange): Exchange | Answer {
    if (isStateless(exchange, this.server)) return refusalOfStateless(exchange, this.server) ?? exchange;
    if (exchange.method === "initialize") {
      this.#protocol = agreedVersion(exchange, this.server);
      if (!this.#protocol) return unsupportedVersion(exchange, this.server);
      const deliver = (signal: unknown): void => this.process.stdout(stdioLine(signal));
      this.#stopListening ??= this.replica.signals.listen({ deliver, close: NOTHING_TO_CANCEL });
    }
    if (this.#protocol) return { ...exchange, protocol: this.#protocol };
    return errorReply(exchange, 400, { code: ERROR.invalidRequest, message: "Send initialize first" });
  }

  #cancel(id: unknown): void {
    this.#inFlight.get(id)?.();
    this.#inFlight.delete(id);
  }

  #write(answer: Answer): Cancel | undefined {
    return writeToStdout(answer, this.process);
  }
}

/** Returns what stops a body that is still coming. */
export function writeToStdout(answer: Answer, process: Pick<ProcessEvents, "stdout" | "exit">): Cancel | undefined {
  if ("cut" in answer) return void process.exit(answer.cut);
  if (answer.message) return void process.stdout(stdioLine(answer.message));
  return readMessages(answer, {
    message: (message) => process.stdout(stdioLine(message)),
    end: NOTHING_TO_CANCEL,
    fail: NOTHING_TO_CANCEL,
  });
}
