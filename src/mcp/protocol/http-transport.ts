import { NOTHING_TO_CANCEL, type Resumption, readMessages, replyFraming } from "./framing.js";
import { bare, type Done, failedResponse, type Response, refusedResponse, responseTo, withHead } from "./response.js";
import { isRequest, type Transport, type TransportEvents } from "./transport.js";
import { isModern } from "./versions.js";
import type { Answer, Cancel, Clock, Headers, Message, Reply, Send } from "./wire.js";

const RESUME_AFTER_MS = 100;
/** The status says nearly all, so a body that hangs must not turn a refusal into a timeout. */
const REFUSAL_BODY_MS = 500;

export function unreachable(cause: string): Response {
  return failedResponse("transport_error", `no answer (${cause})`, "unreachable");
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** Streamable HTTP: one POST for each message. */
export class HttpTransport implements Transport {
  constructor(
    readonly url: string,
    readonly http: Send,
    readonly clock: Clock,
    readonly events: TransportEvents,
  ) {}

  send(message: Message, headers: Headers, done: Done): Cancel {
    const post = new Post(this, message, headers, done);
    post.hold(
      this.http({ verb: "POST", url: this.url, headers, message, body: undefined }, (answer) => post.answered(answer)),
    );
    return () => post.cancel();
  }

  close(): void {}
}

class Post {
  private isOver = false;
  private release = NOTHING_TO_CANCEL;

  constructor(
    private readonly transport: HttpTransport,
    private readonly request: Message,
    private headers: Headers,
    private readonly done: Done,
  ) {}

  /** Keeps something to let go of when the exchange is over, which it may be already. */
  hold(cancel: Cancel): void {
    const earlier = this.release;
    if (this.isOver) cancel();
    else if (earlier === NOTHING_TO_CANCEL) this.release = cancel;
    else {
      this.release = () => {
        cancel();
        earlier();
      };
    }
  }

  cancel(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.release();
  }

  answered(answer: Answer): void {
    if ("cut" in answer) return this.settle(unreachable(answer.cut));
    const { request, transport } = this;
    transport.events.heard();
    if (!isSuccess(answer)) return this.refused(answer);
    if (!isRequest(request)) return this.settle(acceptance(answer));
    const session = request.method === "initialize" && answer.headers["mcp-session-id"];
    if (session) {
      transport.events.session(session);
      this.headers = { ...this.headers, "mcp-session-id": session };
    }
    const { message } = answer;
    if (message && !answer.body && message.method === undefined && replyFraming(answer)) {
      // Nothing is left to release.
      this.isOver = true;
      return this.done(responseTo(request, message, answer, 0));
    }
    if (answer.status === 202)
      return this.settle(withHead(failedResponse("protocol_error", "HTTP 202, with no response"), answer));
    this.read(answer);
  }

  private read(reply: Reply): void {
    const reading = readMessages(reply, {
      message: (message, bytes) => {
        if (typeof message?.method === "string") this.transport.events.incoming(message);
        else this.settle(responseTo(this.request, message ?? {}, reply, bytes));
      },
      end: (resumption) => {
        if (resumption && !isModern(this.headers["mcp-protocol-version"] ?? "")) this.resume(resumption, reply);
        else this.truncated(reply);
      },
      fail: (outcome, detail, flaw) => this.settle(withHead(failedResponse(outcome, detail, flaw), reply)),
    });
    this.hold(reading);
  }

  /** A server of the handshake era may close a stream whose events have ids, and expect the client to come back. */
  private resume({ lastEventId, retryMs = RESUME_AFTER_MS }: Resumption, first: Reply): void {
    const { url, http, clock } = this.transport;
    const headers = { ...this.headers, accept: "text/event-stream", "last-event-id": lastEventId };
    const respond = (answer: Answer): void => {
      if ("cut" in answer || !isSuccess(answer)) this.truncated(first);
      else this.read(answer);
    };
    const get = (): void => this.hold(http({ verb: "GET", url, headers }, respond));
    if (!this.isOver) this.hold(clock.after(Math.max(retryMs, RESUME_AFTER_MS), get));
  }

  private truncated(reply: Reply): void {
    this.settle(
      withHead(failedResponse("transport_error", "the answer ended with no response", "stream_truncated"), reply),
    );
  }

  private refused(reply: Reply): void {
    const hadSession = "mcp-session-id" in this.headers;
    const settle = (message?: Message): void =>
      this.settle(refusedResponse(this.request, reply, hadSession, message?.error));
    this.hold(readMessages(reply, { message: settle, end: () => settle(), fail: () => settle() }));
    if (!this.isOver) this.hold(this.transport.clock.after(REFUSAL_BODY_MS, settle));
  }

  private settle(response: Response): void {
    if (this.isOver) return;
    this.cancel();
    this.done(response);
  }
}

function acceptance(reply: Reply): Response {
  if (reply.status === 202 || reply.status === 204) return bare("ok", reply);
  return withHead(
    failedResponse("protocol_error", `HTTP ${reply.status} instead of 202`, "notification_mishandled"),
    reply,
  );
}
