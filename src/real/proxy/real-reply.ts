// A real server's reply, read only as far as the faults need it.
import type { IncomingMessage, ServerResponse } from "node:http";
import { LIMITS } from "../../base/limits.js";
import { decodeBody } from "../../mcp/protocol/encode.js";
import { replyFraming } from "../../mcp/protocol/framing.js";
import { toReply } from "../../mcp/protocol/real/send.js";
import type { Answer, Message, Reply } from "../../mcp/protocol/wire.js";
import type { Need } from "./chaos.js";
import { relayBody, relayHead } from "./relay.js";
import { eventLength, messageIn, withMessage } from "./sse-events.js";

export interface RealReply {
  /** What the faults see. */
  answer: Answer;
  /** Sends it on as it came, or with only its message replaced. */
  relay(message?: Message): void;
}

const OF_THE_BYTES = ["content-length", "transfer-encoding", "connection", "keep-alive"];

/** Reads a stream until it ends or passes the limit, and then leaves the rest of it paused. */
export function readUpToLimit(stream: IncomingMessage, done: (bytes: Buffer, isWhole: boolean) => void): void {
  const chunks: Buffer[] = [];
  let size = 0;
  const finish = (isWhole: boolean): void => {
    stream.off("data", take).off("end", end).off("error", fail);
    if (!isWhole) stream.pause();
    done(Buffer.concat(chunks), isWhole);
  };
  const take = (chunk: Buffer): void => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LIMITS.messageBytes) finish(false);
  };
  const [end, fail] = [(): void => finish(true), (): void => finish(false)];
  stream.on("data", take).on("end", end).on("error", fail);
}

/** `need` is absent where the reply owes no JSON-RPC response, or no fault would look at it. */
export function readReply(
  reply: IncomingMessage,
  outgoing: ServerResponse,
  need: Need | undefined,
  done: (real: RealReply) => void,
): void {
  const { status, headers: all, body } = toReply(reply, () => reply.destroy());
  const headers = Object.fromEntries(Object.entries(all).filter(([name]) => !OF_THE_BYTES.includes(name)));
  const head = { status, headers };
  const framing = need && !reply.headers["content-encoding"] ? replyFraming(head) : undefined;
  const relayRest = (before?: Buffer): void => {
    if (!outgoing.headersSent) relayHead(reply, outgoing, ...(framing === "sse" ? ["content-length"] : []));
    if (before?.length) outgoing.write(before);
    relayBody(reply, outgoing);
  };
  if (framing === "sse") readEvents(reply, outgoing, need!, head, relayRest, done);
  else if (framing === "json") readJson(reply, outgoing, head, relayRest, done);
  else done({ answer: { ...head, body }, relay: () => relayRest() });
}

function readJson(
  reply: IncomingMessage,
  outgoing: ServerResponse,
  head: Reply,
  relayRest: (before: Buffer) => void,
  done: (real: RealReply) => void,
): void {
  readUpToLimit(reply, (bytes, isWhole) => {
    const original = isWhole ? decodeBody(bytes.toString()).message : undefined;
    if (!original) return relayRest(bytes);
    const relay = (message?: Message): void => {
      if (!message) return relayRest(bytes);
      relayHead(reply, outgoing, "content-length");
      outgoing.end(JSON.stringify(message));
    };
    done({ answer: { ...head, message: original }, relay });
  });
}

/** All that comes before the response goes on at once: the server may be waiting for the client's answer to it. */
function readEvents(
  reply: IncomingMessage,
  outgoing: ServerResponse,
  need: Need,
  head: Reply,
  relayRest: (before: Buffer) => void,
  done: (real: RealReply) => void,
): void {
  let held = "";
  let partial = "";
  const flush = (): void => {
    if (!outgoing.headersSent) relayHead(reply, outgoing, "content-length");
    if (held !== "" && !outgoing.write(held, "latin1")) reply.pause();
    held = "";
  };
  const resume = (): void => void reply.resume();
  const stop = (): void => {
    reply.off("data", take).off("end", giveUp).off("error", giveUp).pause();
    outgoing.off("drain", resume);
  };
  const giveUp = (): void => {
    stop();
    relayRest(Buffer.from(held + partial, "latin1"));
  };
  const take = (chunk: Buffer): void => {
    const searched = Math.max(0, partial.length - 3);
    partial += chunk.toString("latin1");
    for (let length = eventLength(partial, searched); length > 0; length = eventLength(partial)) {
      const event = partial.slice(0, length);
      partial = partial.slice(length);
      const original = messageIn(event);
      if (original && original.method === undefined) {
        stop();
        const relay = (message?: Message): void =>
          relayRest(Buffer.from(held + (message ? withMessage(event, message) : event) + partial, "latin1"));
        done({ answer: { ...head, message: original }, relay });
        return;
      }
      held += event;
      if (original || outgoing.headersSent) flush();
    }
    if (held.length + partial.length > LIMITS.messageBytes) giveUp();
  };
  if (need === "result") flush();
  outgoing.on("drain", resume);
  reply.on("data", take).on("end", giveUp).on("error", giveUp);
}
