import { NOTHING_TO_CANCEL } from "./framing.js";
import { type Done, idText, NO_HEAD, type Response, responseTo } from "./response.js";
import { isRequest, type TransportEvents } from "./transport.js";
import type { Cancel, Message } from "./wire.js";

/** Matches responses to requests, where all of them come down one stream. */
export class Inbox {
  /** Why the stream is of no more use. */
  broken: Response | undefined;
  /** By the id as text, so that an id which comes back as another type is noticed at once. */
  private readonly waiting = new Map<string, { request: Message; done: Done }>();
  private highestId = 0;
  private hasNotified = false;

  constructor(private readonly events: TransportEvents) {}

  /** Call it for each message that is sent. Only for a request is `done` called. */
  expect(message: Message, done: Done): Cancel {
    if (!isRequest(message)) {
      this.hasNotified = true;
      return NOTHING_TO_CANCEL;
    }
    if (this.broken) {
      done(this.broken);
      return NOTHING_TO_CANCEL;
    }
    const key = idText(message.id);
    this.highestId = Math.max(this.highestId, Number(key) || 0);
    this.waiting.set(key, { request: message, done });
    return () => this.waiting.delete(key);
  }

  deliver(message: Message, bytes: number): void {
    if (typeof message.method === "string") return this.events.incoming(message);
    const key = this.keyOf(idText(message.id));
    const waiter = key === undefined ? undefined : this.waiting.get(key);
    if (!waiter) return;
    this.waiting.delete(key!);
    waiter.done(responseTo(waiter.request, message, NO_HEAD, bytes));
  }

  /** A response that matches nothing is meant for the oldest request, unless it is late or answers a notification. */
  private keyOf(id: string): string | undefined {
    if (this.waiting.has(id)) return id;
    const isHarmless = id === "" ? this.hasNotified : Number(id) <= this.highestId;
    return isHarmless ? undefined : this.waiting.keys().next().value;
  }

  break(why: Response): void {
    if (this.broken) return;
    this.broken = why;
    const waiters = [...this.waiting.values()];
    this.waiting.clear();
    for (const { done } of waiters) done(why);
  }
}
