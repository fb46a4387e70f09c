import { stdioLine } from "../../mcp/protocol/framing.js";
import type { Pipe, Spawn } from "../../mcp/protocol/wire.js";

/** An SDK's own reader of stdout. */
interface ReadBuffer<Message> {
  append(chunk: Buffer): void;
  readMessage(): Message | null;
}

/** Stands in for an SDK's stdio transport, which can only start a real process. It drains stderr. */
export class PipeTransport<Message> {
  /** By these two, the v2 client knows that it is on stdio. */
  readonly pid = null;
  readonly stderr = null;
  onmessage?: (message: Message) => void;
  onerror?: (error: Error) => void;
  onclose?: () => void;
  #pipe: Pipe | undefined;

  constructor(
    private readonly spawn: Spawn,
    private readonly buffer: ReadBuffer<Message>,
  ) {}

  async start(): Promise<void> {
    this.#pipe = this.spawn({
      stdout: (chunk) => this.#pipe && this.#read(Buffer.from(chunk)),
      stderr: () => {},
      exit: () => this.#closed(),
    });
  }

  async send(message: Message): Promise<void> {
    if (!this.#pipe) throw new Error("Not connected");
    this.#pipe.write(stdioLine(message));
  }

  async close(): Promise<void> {
    this.#pipe?.close();
    this.#closed();
  }

  #closed(): void {
    if (!this.#pipe) return;
    this.#pipe = undefined;
    this.onclose?.();
  }

  #read(chunk: Buffer): void {
    this.buffer.append(chunk);
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (message === null) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(error as Error);
      }
    }
  }
}
