import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { LIMITS } from "../src/input/limits.js";
import { decodeBody, encodeMessage } from "../src/protocol/encode.js";
import type { Answer, Cancel, Headers, Send } from "../src/protocol/wire.js";
import { textReply } from "./replies.js";

const LOOPBACK = /^(https?:\/\/)?(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

/** Puts a fake behind real sockets. It is meant for loopback, so it refuses a page that rebinds its own name there. */
export function createHttpServer(send: Send): Server {
  return createServer((incoming, outgoing) => {
    const { host = "", origin = host } = incoming.headers;
    if (!LOOPBACK.test(host) || !LOOPBACK.test(origin))
      return void writeAnswer(textReply(403, "foreign Host or Origin"), outgoing);
    readBody(incoming, outgoing, (text) => {
      let stopStreaming: Cancel | undefined;
      let isAnswered = false;
      const request = {
        verb: incoming.method!,
        url: incoming.url!,
        headers: incoming.headers as Headers,
        ...decodeBody(text),
      };
      const cancel = send(request, (answer) => {
        isAnswered = true;
        stopStreaming = writeAnswer(answer, outgoing);
      });
      if (!outgoing.writableEnded) outgoing.on("close", () => (isAnswered ? stopStreaming?.() : cancel()));
    });
  });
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
  incoming.on("end", () => bytes <= LIMITS.messageBytes && done(Buffer.concat(chunks).toString()));
}

/** A proxy may have sent the head already. Returns what stops a body that is still coming. */
export function writeAnswer(answer: Answer, outgoing: ServerResponse): Cancel | undefined {
  if ("cut" in answer) return void outgoing.destroy();
  if (!answer.body) {
    const text = answer.message ? encodeMessage(answer) : "";
    if (!outgoing.headersSent)
      outgoing.writeHead(answer.status, { ...answer.headers, "content-length": Buffer.byteLength(text) });
    return void outgoing.end(text);
  }
  if (!outgoing.headersSent) outgoing.writeHead(answer.status, answer.headers).flushHeaders();
  return answer.body({
    data: (chunk) => outgoing.write(chunk),
    end: () => outgoing.end(),
    fail: () => outgoing.destroy(),
  });
}
