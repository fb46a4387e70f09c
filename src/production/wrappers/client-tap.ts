import type { EvidenceRecorder } from "../../mcp/convergence/collect.js";
import { readClientInfo, readMeta, readProtocolVersion } from "../../mcp/protocol/message-fields.js";
import { META } from "../../mcp/protocol/versions.js";
import type { Answer, JsonObject, Message } from "../../mcp/protocol/wire.js";
import { inferAnswer } from "./rejection.js";
import { safely } from "./safely.js";
import { CANCELLED, isResponse, type SdkTransport, type SendOptions } from "./transport.js";

/** What the wire has shown of one request so far. */
export interface RequestAttempt {
  id?: Message["id"];
  answer?: Answer | undefined;
}

interface Pending {
  attempt: RequestAttempt | undefined;
  settle(result?: JsonObject): void;
}

/** Shows a recorder what passes through one client transport, and keeps each answer for the attempt that asked. */
export class ClientTap {
  readonly transport: "http" | "stdio";
  /** The client's name and version, as it told the server. */
  client = "";
  /** The attempt to which a request belongs if it is sent now. */
  current: RequestAttempt | undefined;
  readonly #pending = new Map<unknown, Pending>();
  readonly #streams = new Map<unknown, () => void>();

  constructor(
    transport: SdkTransport,
    readonly recorder: EvidenceRecorder,
    private readonly onListening: () => void,
  ) {
    this.transport = "finishAuth" in transport ? "http" : "stdio";
    // Both SDKs go on calling the callbacks that a transport had before they connected.
    const { send, onmessage, onclose } = transport;
    transport.onmessage = (message, extra) => {
      safely(() => this.#received(message));
      onmessage?.(message, extra);
    };
    transport.onclose = () => {
      safely(() => this.#closed());
      onclose?.();
    };
    transport.send = (message, options) => {
      const watched = safely(() => this.#sent(message, options)) ?? options;
      const sending = send.call(transport, message, watched);
      if (message.method !== undefined) sending.catch((error) => safely(() => this.#failed(message.id, error)));
      return sending;
    };
  }

  /** Notes that signals can arrive, until `release` is called with the same key. */
  listen(key: unknown): void {
    if (!this.#streams.has(key)) this.#streams.set(key, this.recorder.subscribed());
    this.onListening();
  }

  /** Nothing more will come of this request or stream. */
  release(key: unknown, result?: JsonObject): void {
    this.#pending.get(key)?.settle(result);
    this.#pending.delete(key);
    this.#streams.get(key)?.();
    this.#streams.delete(key);
  }

  answered(id: unknown, answer: Answer): void {
    const attempt = this.#pending.get(id)?.attempt;
    if (attempt) attempt.answer = answer;
  }

  #sent(message: Message, options: SendOptions | undefined): SendOptions | undefined {
    const { id, method, params } = message;
    if (method === CANCELLED) this.release(params?.requestId);
    if (method === undefined || id === undefined) return options;
    const info = readClientInfo(message);
    if (info) this.client = `${info.name}/${info.version}`;
    if (method === "initialize" || method === "server/discover") this.recorder.protocol = readProtocolVersion(message);
    if (this.current) Object.assign(this.current, { id, answer: undefined });
    this.#pending.set(id, { attempt: this.current, settle: this.recorder.requested(message) });
    const release = (): void => void safely(() => this.release(id));
    options?.requestSignal?.addEventListener("abort", release, { once: true });
    if (method !== "subscriptions/listen") return options;
    return {
      ...options,
      onRequestStreamEnd: () => {
        release();
        options?.onRequestStreamEnd?.();
      },
    };
  }

  #received(message: Message): void {
    const { id, method, params, result } = message;
    if (method === CANCELLED && this.#streams.has(params?.requestId)) this.release(params?.requestId);
    if (this.recorder.heard(message)) this.listen(readMeta(message)?.[META.subscriptionId]);
    if (!isResponse(message)) return;
    // The SDKs take "7" for the answer to 7.
    const key = this.#pending.has(id) ? id : Number(id);
    this.answered(key, { status: 200, headers: {}, message });
    this.release(key, result);
  }

  #failed(id: unknown, error: unknown): void {
    const attempt = this.#pending.get(id)?.attempt;
    if (attempt) attempt.answer ??= inferAnswer(error);
    this.release(id);
  }

  #closed(): void {
    for (const { attempt } of this.#pending.values()) if (attempt) attempt.answer ??= { cut: "closed" };
    for (const key of [...this.#pending.keys(), ...this.#streams.keys()]) this.release(key);
  }
}
