import { NOTHING_TO_CANCEL } from "./framing.js";
import { type Done, idText, NO_HEAD, type Response, responseTo } from "./response.js";
import type { TransportEvents } from "./transport.js";
import type { Cancel, Message } from "./wire.js";

/** Matches responses to requests, where all of them come down one stream. */
export class Inbox {
  /** Why the stream is of no more use. */
  broken: Response | undefined;
  /** By the id as text, so that an id which comes back as another type is noticed at once. */
  private readonly waiting = new Map<string, { request: Message; done: Done }>();
  private readonly abandoned = new Set<string>();

  constructor(private readonly events: TransportEvents) {}

  expect(request: Message, done: Done): Cancel {
    if (this.broken) {
      done(this.broken);
      return NOTHING_TO_CANCEL;
    }
    const key = idText(request.id);
    this.waiting.set(key, { request, done });
    return () => {
      if (this.waiting.delete(key)) this.abandoned.add(key);
    };
  }

  deliver(message: Message, bytes: number): void {
    if (typeof message.method === "string") return this.events.incoming(message);
    const id = idText(message.id);
    if (this.abandoned.has(id)) return;
    // An error with no id answers the oldest request. Any other stray is ignored, as clients ignore it.
    const [oldest] = this.waiting.keys();
    const key = message.error && (message.id ?? null) === null ? oldest : id;
    const waiter = key === undefined ? undefined : this.waiting.get(key);
    if (!waiter) return;
    this.waiting.delete(key!);
    waiter.done(responseTo(waiter.request, message, NO_HEAD, bytes));
  }

  break(why: Response): void {
    if (this.broken) return;
    this.broken = why;
    const waiters = [...this.waiting.values()];
    this.waiting.clear();
    for (const { done } of waiters) done(why);
  }
}
