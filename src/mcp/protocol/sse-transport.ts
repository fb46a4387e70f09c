import { readMessages } from "./framing.js";
import { isSuccess, unreachable } from "./http-transport.js";
import { Inbox } from "./inbox.js";
import { bare, type Done, failedResponse, refusedResponse } from "./response.js";
import { isRequest, type Transport, type TransportEvents } from "./transport.js";
import type { Answer, Cancel, Headers, Message, Send } from "./wire.js";

/** The HTTP+SSE transport of 2024-11-05: one GET carries all that the server says, and names the URL to POST to. */
export class SseTransport implements Transport {
  private readonly inbox: Inbox;
  private readonly cancels: Cancel[] = [];
  private postUrl = "";

  constructor(
    private readonly url: string,
    private readonly http: Send,
    events: TransportEvents,
  ) {
    this.inbox = new Inbox(events);
  }

  /** `done` is called once. */
  connect(headers: Headers, done: Done): Cancel {
    const end: Done = (why) => {
      if (!this.postUrl && !this.inbox.broken) done(why);
      this.inbox.break(why);
    };
    const event = (type: string, data: string): void => {
      if (type !== "endpoint" || this.postUrl || this.inbox.broken) return;
      const target = URL.canParse(data, this.url) ? new URL(data, this.url) : undefined;
      // The token goes to no origin but the one that the user named.
      if (target?.origin !== new URL(this.url).origin) {
        return end(failedResponse("transport_error", "the stream names an endpoint at another origin", "redirected"));
      }
      this.postUrl = target.href;
      done(bare("ok"));
    };
    const respond = (answer: Answer): void => {
      if ("cut" in answer) return end(unreachable(answer.cut));
      if (!isSuccess(answer)) return end(refusedResponse({}, answer, false));
      const reading = readMessages(answer, {
        event,
        message: (message, bytes) => this.inbox.deliver(message, bytes),
        end: () => end(failedResponse("transport_error", "the event stream ended", "stream_truncated")),
        fail: (outcome, detail, flaw) => end(failedResponse(outcome, detail, flaw)),
      });
      this.cancels.push(reading);
    };
    const request = { verb: "GET", url: this.url, headers: { ...headers, accept: "text/event-stream" } };
    this.cancels.push(this.http(request, respond));
    return () => this.close();
  }

  send(message: Message, headers: Headers, done: Done): Cancel {
    let isOver = false;
    const settle: Done = (response) => {
      if (isOver) return;
      isOver = true;
      done(response);
    };
    const forget = this.inbox.expect(message, settle);
    const cancel = this.http({ verb: "POST", url: this.postUrl, headers, message }, (answer) => {
      if ("cut" in answer) settle(unreachable(answer.cut));
      else if (!isSuccess(answer)) settle(refusedResponse(message, answer, true));
      else if (!isRequest(message)) settle(bare("ok", answer));
    });
    this.cancels.push(cancel);
    return () => {
      forget();
      cancel();
    };
  }

  close(): void {
    for (const cancel of this.cancels.splice(0)) cancel();
  }
}
