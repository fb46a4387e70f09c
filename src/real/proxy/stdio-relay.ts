// One stdio connection between a client and a real server. Lines that no fault alters keep their bytes.
import { createExchange, type Hop } from "../../../fakes/exchange.js";
import { writeToStdout } from "../../../fakes/mcp/stdio-output.js";
import { JSON_HEADERS } from "../../../fakes/replies.js";
import { LIMITS } from "../../base/limits.js";
import { decodeBody } from "../../mcp/protocol/encode.js";
import { stdioLine } from "../../mcp/protocol/framing.js";
import { META } from "../../mcp/protocol/versions.js";
import { type Answer, type Cancel, type Chunk, isObject, type Message } from "../../mcp/protocol/wire.js";
import { callerNamed, clientNameIn } from "./blast-radius.js";
import type { Chaos } from "./chaos.js";
import { subscribed } from "./listening.js";

interface StdioEnds {
  toServer(chunk: Chunk): void;
  toClient(chunk: Chunk): void;
  /** A fault has cut the connection. */
  cut(cause: string): void;
}

const NEWLINE = 0x0a;

export class StdioRelay {
  readonly fromClient = new Lines((line) => this.#request(line));
  readonly fromServer = new Lines((line) => this.#response(line));
  #client = "";
  #hasHandshake = false;
  /** By request id. */
  readonly #subscriptions = new Map<unknown, Message | undefined>();
  readonly #awaited = new Map<unknown, (message: Message, line: Buffer) => void>();
  readonly #inFaults = new Map<unknown, Cancel>();
  readonly #stopListening: Cancel;

  constructor(
    private readonly chaos: Chaos,
    private readonly ends: StdioEnds,
  ) {
    this.#stopListening = chaos.signals.listen({ deliver: (signal) => this.#signal(signal), close() {} });
  }

  close(): void {
    this.#stopListening();
    for (const cancel of this.#inFaults.values()) cancel();
  }

  #request(line: Buffer): void {
    const request = { verb: "POST", url: "", headers: {}, ...decodeBody(line.toString()) };
    const { id, method, params } = request.message ?? {};
    this.#client = clientNameIn(request) || this.#client;
    if (method === "notifications/initialized") this.#hasHandshake = true;
    if (method === "subscriptions/listen") this.#subscriptions.set(id, undefined);
    if (method === "notifications/cancelled") {
      this.#inFaults.get(params?.requestId)?.();
      this.#inFaults.delete(params?.requestId);
      this.#subscriptions.delete(params?.requestId);
    }
    if (!this.chaos.isOn || id === undefined || method === undefined) return this.ends.toServer(line);

    let real: { message: Message; line: Buffer } | undefined;
    let isAnswered = false;
    const forward: Hop = ({ request: passed }, respond) => {
      this.#awaited.set(id, (message, bytes) => {
        real = { message, line: bytes };
        respond({ status: 200, headers: JSON_HEADERS, message });
      });
      this.ends.toServer(passed === request ? line : passed.message ? stdioLine(passed.message) : `${passed.body}\n`);
      return () => this.#awaited.delete(id);
    };
    const exchange = createExchange(request, callerNamed(this.#client, "stdio"));
    const cancel = this.chaos.wrap("handler", forward)(exchange, (answer) => {
      isAnswered = true;
      this.#inFaults.delete(id);
      if (real && "status" in answer && answer.message === real.message) this.ends.toClient(real.line);
      else this.#answerInstead(answer, id);
    });
    if (!isAnswered) this.#inFaults.set(id, cancel);
  }

  #answerInstead(answer: Answer, id: unknown): void {
    const stop = writeToStdout(answer, { stdout: this.ends.toClient, exit: this.ends.cut });
    if (stop) this.#inFaults.set(id, stop);
  }

  #response(line: Buffer): void {
    const isOfInterest = this.#awaited.size > 0 || this.#subscriptions.size > 0;
    const message = isOfInterest ? decodeBody(line.toString()).message : undefined;
    const meta = message?.params?._meta;
    if (message?.method === "notifications/subscriptions/acknowledged" && isObject(meta))
      this.#subscriptions.set(meta[META.subscriptionId], message);
    const awaiting = message && message.method === undefined && this.#awaited.get(message.id);
    if (!awaiting) return this.ends.toClient(line);
    this.#awaited.delete(message.id);
    awaiting(message, line);
  }

  #signal(signal: Message): void {
    const copies = [...this.#subscriptions.values()].flatMap((opening) => subscribed(signal, opening) ?? []);
    for (const message of this.#hasHandshake ? [signal] : copies) this.ends.toClient(stdioLine(message));
  }
}

/** Splits bytes into lines, each with its newline. One that passes the limit comes in pieces. */
class Lines {
  #partial: Buffer[] = [];
  #size = 0;

  constructor(private readonly onLine: (line: Buffer) => void) {}

  write(chunk: Chunk): void {
    for (let rest = Buffer.from(chunk); rest.length > 0; ) {
      const end = rest.indexOf(NEWLINE) + 1;
      const piece = rest.subarray(0, end || undefined);
      this.#partial.push(piece);
      this.#size += piece.length;
      rest = rest.subarray(piece.length);
      if (end > 0 || this.#size > LIMITS.messageBytes) this.flush();
    }
  }

  flush(): void {
    const pieces = this.#partial;
    this.#partial = [];
    this.#size = 0;
    if (pieces.length > 0) this.onLine(Buffer.concat(pieces));
  }
}
