import { parseMessages, splitLines, stdioLine } from "./framing.js";
import { Inbox } from "./inbox.js";
import { bare, type Done, failedResponse } from "./response.js";
import { isRequest, type Transport, type TransportEvents } from "./transport.js";
import type { Cancel, Chunk, Headers, Message, Pipe, Spawn } from "./wire.js";

const STDERR_KEPT = 4096;

export interface StdioCounts {
  starts: number;
  /** Only those that nobody asked for. */
  exits: number;
  stderrBytes: number;
}

/** One child process, from its start to its end. */
export class StdioTransport implements Transport {
  private readonly inbox: Inbox;
  private readonly pipe: Pipe;
  private lastWords: Chunk[] = [];
  private isClosed = false;

  constructor(spawn: Spawn, events: TransportEvents, counts: StdioCounts) {
    this.inbox = new Inbox(events);
    const split = splitLines({
      line: (text) => this.read(text),
      fail: (detail, flaw) => this.inbox.break(failedResponse("bad_framing", detail, flaw)),
    });
    counts.starts++;
    this.pipe = spawn({
      stdout: (chunk) => {
        events.heard();
        if (!this.inbox.broken) split(chunk);
      },
      stderr: (chunk) => {
        counts.stderrBytes += Buffer.byteLength(chunk);
        this.lastWords = [...this.lastWords.slice(-7), chunk];
      },
      exit: (description) => {
        if (!this.isClosed) counts.exits++;
        const stderr = Buffer.concat(this.lastWords.map((chunk) => Buffer.from(chunk))).toString();
        // From the start of a line, so that no secret is cut in two and slips past redaction.
        const said = stderr.length > STDERR_KEPT ? stderr.slice(-STDERR_KEPT).replace(/^.*/, "") : stderr;
        this.inbox.break(
          failedResponse("transport_error", `the process ended (${description})`, "process_exited", said),
        );
      },
    });
  }

  send(message: Message, _: Headers, done: Done): Cancel {
    const cancel = this.inbox.expect(message, done);
    if (!this.inbox.broken) this.pipe.write(stdioLine(message));
    if (!isRequest(message)) done(this.inbox.broken ?? bare("ok"));
    return cancel;
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.pipe.close();
  }

  private read(line: string): void {
    if (this.inbox.broken) return;
    const messages = parseMessages(line);
    if (!messages?.every(({ jsonrpc }) => jsonrpc === "2.0")) {
      const detail = "stdout holds a line that is not a JSON-RPC message";
      return this.inbox.break(failedResponse("bad_framing", detail, "stdout_polluted", line));
    }
    for (const message of messages) this.inbox.deliver(message, Buffer.byteLength(line));
  }
}
