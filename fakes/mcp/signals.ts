import { sseEvent } from "../../src/mcp/protocol/framing.js";
import { type Cancel, type Message, type Reply, replyOf } from "../../src/mcp/protocol/wire.js";
import { SSE_HEADERS } from "../replies.js";

export const LIST_CHANGED: Message = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };

interface Listener {
  deliver(message: Message): void;
  close(): void;
}

/** The open channels on which one replica can speak unasked. */
export class Signals {
  readonly #listeners = new Map<Listener, string | undefined>();

  get listeners(): number {
    return this.#listeners.size;
  }

  listen(listener: Listener, session?: string): Cancel {
    this.#listeners.set(listener, session);
    return () => this.#listeners.delete(listener);
  }

  /** An SSE reply that stays open. `shape` adapts each signal to this stream, or withholds it. */
  stream(opening: string, shape: (signal: Message) => Message | undefined, session?: string): Reply {
    return replyOf(200, SSE_HEADERS, undefined, (sink) => {
      sink.data(opening);
      const deliver = (signal: Message): void => {
        const message = shape(signal);
        if (message) sink.data(sseEvent(message));
      };
      return this.listen({ deliver, close: () => sink.end() }, session);
    });
  }

  /** Returns how many listeners there were. */
  emit(message: Message): number {
    for (const listener of this.#listeners.keys()) listener.deliver(message);
    return this.#listeners.size;
  }

  /** Ends one session's streams, or all. */
  close(only?: string): void {
    for (const [listener, session] of [...this.#listeners]) {
      if (only !== undefined && session !== only) continue;
      this.#listeners.delete(listener);
      listener.close();
    }
  }
}
