import { createParser } from "eventsource-parser";
import { jsonOrNothing } from "../../base/json.js";
import { LIMITS } from "../../base/limits.js";
import type { Outcome } from "./outcome.js";
import type { WireFlaw } from "./response.js";
import { type Body, type Cancel, type Chunk, isObject, type Message, type Reply } from "./wire.js";

type Fail = (outcome: Outcome, detail: string, flaw: WireFlaw) => void;

/** Where a stream that ended can be taken up again. */
export interface Resumption {
  lastEventId: string;
  retryMs: number | undefined;
}

/** Exactly one of `end` and `fail` is called, unless the reading is cancelled first. */
interface MessageSink {
  message(message: Message, bytes: number): void;
  /** An SSE event of any type but `message`. */
  event?(type: string, data: string): void;
  end(resumption?: Resumption): void;
  fail: Fail;
}

export const NOTHING_TO_CANCEL: Cancel = () => {};

const TOO_BIG = `a message is larger than the limit of ${LIMITS.messageBytes / 2 ** 20} MiB`;

const TOO_INTRICATE = `a message has more than the limit of ${LIMITS.messageBrackets} objects and arrays`;

export function sseEvent(message: unknown): string {
  return `event: message\ndata: ${JSON.stringify(message)}\n\n`;
}

export function stdioLine(message: unknown): string {
  return `${JSON.stringify(message)}\n`;
}

export function replyFraming({ headers }: Pick<Reply, "headers">): "json" | "sse" | undefined {
  const type = headers["content-type"] ?? "";
  if (type === "application/json" || /^application\/json\s*(;|,|$)/i.test(type)) return "json";
  return /^text\/event-stream\s*(;|,|$)/i.test(type) ? "sse" : undefined;
}

/** The messages in a JSON text: one, or a batch. Undefined if it holds anything else. */
export function parseMessages(text: string): Message[] | undefined {
  const value = jsonOrNothing(text);
  const messages: unknown[] = Array.isArray(value) ? value : [value];
  return messages.length > 0 && messages.every(isObject) ? messages : undefined;
}

export function readMessages(reply: Reply, sink: MessageSink): Cancel {
  const framing = replyFraming(reply);
  if (!framing) {
    const what = /html/i.test(reply.headers["content-type"] ?? "") ? "an HTML page" : "neither JSON nor SSE";
    reply.body?.({ data() {}, end() {}, fail() {} })();
    sink.fail("bad_framing", `the answer is ${what}`, "not_mcp");
  } else if (reply.body) {
    return framing === "json" ? readJson(reply.body, sink) : readEvents(reply.body, sink);
  } else {
    if (reply.message !== undefined) sink.message(reply.message, 0);
    sink.end();
  }
  return NOTHING_TO_CANCEL;
}

/** A whole body. It is undefined if it was cut short, is too big or is not UTF-8. */
export function readText(body: Body, done: (text: string | undefined) => void): Cancel {
  return readWhole(body, done, () => done(undefined));
}

/** Splits what a stdio server writes. After a failure it takes nothing more. */
export function splitLines(sink: {
  line(text: string): void;
  fail(detail: string, flaw: WireFlaw): void;
}): (chunk: Chunk) => void {
  const decode = utf8();
  let partial = "";
  let failed = false;
  const fail = (detail: string, flaw: WireFlaw): void => {
    failed = true;
    partial = "";
    sink.fail(detail, flaw);
  };
  return (chunk) => {
    if (failed) return;
    const pieces = decode(chunk)?.split("\n");
    if (!pieces) return fail("the output is not UTF-8", "malformed");
    for (const [i, piece] of pieces.entries()) {
      partial += piece;
      if (partial.length > LIMITS.messageBytes) return fail(TOO_BIG, "oversized");
      if (i === pieces.length - 1) return;
      const line = partial.trim();
      partial = "";
      if (isTooIntricate(line)) return fail(TOO_INTRICATE, "oversized");
      if (line !== "") sink.line(line);
    }
  };
}

/** Parsed, each bracket takes some fifty bytes, so a limit on size alone would allow most of a gigabyte. */
function isTooIntricate(text: string): boolean {
  if (text.length <= LIMITS.messageBrackets) return false;
  const bracket = /[[{]/g;
  let count = 0;
  while (count <= LIMITS.messageBrackets && bracket.test(text)) count++;
  return count > LIMITS.messageBrackets;
}

/** Decodes a stream, piece by piece; call it with nothing at the end. Undefined means that it is not UTF-8. */
function utf8(): (chunk?: Chunk) => string | undefined {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  return (chunk) => {
    if (typeof chunk === "string") return chunk;
    try {
      if (!chunk) return decoder?.decode() ?? "";
      decoder ??= new TextDecoder("utf-8", { fatal: true });
      return decoder.decode(chunk, { stream: true });
    } catch {
      return undefined;
    }
  };
}

/** Lets a reader stop its body, even one that delivers before it has returned its cancel. */
class Reading {
  stopped = false;
  private cancel = NOTHING_TO_CANCEL;

  constructor(private readonly onFail: Fail) {}

  start(body: Body, take: (text: string) => void, end: () => void, cut: Fail = this.onFail): Cancel {
    const decode = utf8();
    const data = (chunk?: Chunk): void => {
      if (this.stopped) return;
      const text = decode(chunk);
      if (text === undefined) this.fail("the answer is not UTF-8", "malformed");
      else take(text);
    };
    this.cancel = body({
      data,
      end: () => {
        data();
        if (!this.stopped) end();
      },
      fail: (cause) => {
        if (!this.stopped) cut("transport_error", `the answer was cut short (${cause})`, "stream_truncated");
      },
    });
    if (this.stopped) this.cancel();
    return () => this.stop();
  }

  fail(detail: string, flaw: WireFlaw): void {
    if (this.stopped) return;
    this.stop();
    this.onFail("bad_framing", detail, flaw);
  }

  private stop(): void {
    this.stopped = true;
    this.cancel();
  }
}

function readWhole(body: Body, done: (text: string) => void, fail: Fail): Cancel {
  const reading = new Reading(fail);
  let whole = "";
  const take = (text: string): void => {
    whole += text;
    if (whole.length > LIMITS.messageBytes) reading.fail(TOO_BIG, "oversized");
  };
  return reading.start(body, take, () => done(whole));
}

function readJson(body: Body, sink: MessageSink): Cancel {
  const done = (text: string): void => {
    if (isTooIntricate(text)) return sink.fail("bad_framing", TOO_INTRICATE, "oversized");
    const messages = parseMessages(text);
    if (!messages) return sink.fail("bad_framing", "the answer is not a JSON-RPC message", "malformed");
    const bytes = Buffer.byteLength(text);
    for (const message of messages) sink.message(message, bytes);
    sink.end();
  };
  return readWhole(body, done, (...why) => sink.fail(...why));
}

function readEvents(body: Body, sink: MessageSink): Cancel {
  const reading = new Reading((...why) => sink.fail(...why));
  let lastEventId = "";
  let retryMs: number | undefined;
  let endsInReturn = false;
  const parser = createParser({
    maxBufferSize: LIMITS.messageBytes,
    onRetry: (ms) => {
      retryMs = ms;
    },
    onError: ({ type }) => {
      if (type === "max-buffer-size-exceeded") reading.fail(TOO_BIG, "oversized");
    },
    onEvent: ({ id, event = "message", data }) => {
      lastEventId = id ?? lastEventId;
      if (reading.stopped || data.trim() === "") return;
      if (event !== "message") return sink.event?.(event, data);
      if (isTooIntricate(data)) return reading.fail(TOO_INTRICATE, "oversized");
      const messages = parseMessages(data);
      if (!messages) return reading.fail("an SSE event is not a JSON-RPC message", "malformed");
      const bytes = Buffer.byteLength(data);
      for (const message of messages) if (!reading.stopped) sink.message(message, bytes);
    },
  });
  const take = (text: string): void => {
    if (text === "") return;
    endsInReturn = text.endsWith("\r");
    parser.feed(text);
  };
  const end = (): void => {
    // The parser holds a last CR back, in case an LF follows.
    if (endsInReturn) parser.feed("\n");
    if (!reading.stopped) sink.end(lastEventId ? { lastEventId, retryMs } : undefined);
  };
  return reading.start(body, take, end, (...why) => (lastEventId ? end() : sink.fail(...why)));
}
