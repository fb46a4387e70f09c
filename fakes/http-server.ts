import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { setImmediate } from "node:timers";
import { LIMITS } from "../src/base/limits.js";
import { decodeBody } from "../src/mcp/protocol/encode.js";
import type { Answer, Cancel, Headers, Send } from "../src/mcp/protocol/wire.js";
import { textReply } from "./replies.js";
import { messageBytes } from "./reply-bytes.js";

const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Puts a fake behind real sockets. It is meant for loopback, so it refuses a page that rebinds its own name there. */
export function createHttpServer(send: Send): Server {
  // Requests that came in together are answered together, which takes less CPU than answering each as it is read.
  let waiting: (() => void)[] = [];
  const answerAll = (): void => {
    const batch = waiting;
    waiting = [];
    for (const answer of batch) answer();
  };
  return createServer((incoming, outgoing) => {
    const { host = "", origin } = incoming.headers;
    if (!LOOPBACK.test(host) || (origin !== undefined && !LOOPBACK.test(origin)))
      return void writeAnswer(textReply(403, "foreign Host or Origin"), outgoing);
    readBody(incoming, outgoing, (text) => {
      if (waiting.push(() => exchange(send, incoming, text, outgoing)) === 1) setImmediate(answerAll);
    });
  });
}

function exchange(send: Send, incoming: IncomingMessage, text: string, outgoing: ServerResponse): void {
  let stopStreaming: Cancel | undefined;
  let isAnswered = false;
  const { message, body } = decodeBody(text);
  const request = { verb: incoming.method!, url: incoming.url!, headers: incoming.headers as Headers, message, body };
  const cancel = send(request, (answer) => {
    isAnswered = true;
    stopStreaming = writeAnswer(answer, outgoing);
  });
  if (outgoing.writableEnded) return;
  const leave = (): void => (isAnswered ? stopStreaming?.() : cancel());
  if (outgoing.destroyed) leave();
  else outgoing.on("close", leave);
}

function readBody(incoming: IncomingMessage, outgoing: ServerResponse, done: (text: string) => void): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  incoming.on("data", (chunk: Buffer) => {
    bytes += chunk.length;
    if (bytes <= LIMITS.messageBytes) chunks.push(chunk);
    else if (!outgoing.headersSent)
      writeAnswer(textReply(413, "the request is too large", { connection: "close" }), outgoing);
  });
  incoming.on(
    "end",
    () => bytes <= LIMITS.messageBytes && done((chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)).toString()),
  );
}

/** A proxy may have sent the head already. Returns what stops a body that is still coming. */
export function writeAnswer(answer: Answer, outgoing: ServerResponse): Cancel | undefined {
  if ("cut" in answer) return void outgoing.destroy();
  if (!answer.body) {
    const bytes = messageBytes(answer);
    const headers = ["content-length", `${bytes.length}`];
    for (const name in answer.headers) if (name !== "content-length") headers.push(name, answer.headers[name]!);
    if (!outgoing.headersSent) outgoing.writeHead(answer.status, headers);
    return void outgoing.end(bytes, "latin1");
  }
  if (!outgoing.headersSent) outgoing.writeHead(answer.status, answer.headers).flushHeaders();
  return answer.body({
    data: (chunk) => outgoing.write(chunk),
    end: () => outgoing.end(),
    fail: () => outgoing.destroy(),
  });
}
