import { type ClientRequest, request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { finished, pipeline, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Answer, Body, Cancel, Reply, Send } from "../wire.js";

const UNPACKERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** Cancel each exchange once it is of no more use: a body that nobody reads holds its connection until then. */
export const realSend: Send = ({ verb, url, headers, message, body }, respond) => {
  let outgoing: ClientRequest | undefined;
  let incoming: IncomingMessage | undefined;
  let isOver = false;
  const answer = (value: Answer): void => {
    if (isOver) return;
    isOver = true;
    respond(value);
  };
  const cancel = (): void => {
    isOver = true;
    // A reply that ends with the bytes at hand leaves its connection fit for the next request.
    setImmediate(() => (incoming?.complete ? incoming.resume() : outgoing?.destroy()));
  };
  const cut = (error: NodeJS.ErrnoException): void => answer({ cut: error.code ?? error.name });
  try {
    outgoing = (url.startsWith("https:") ? https : http)(url, { method: verb, headers }, (reply) => {
      incoming = reply.on("error", () => {});
      answer(toReply(reply, cancel));
    });
    outgoing.on("error", cut).end(message === undefined ? body : JSON.stringify(message));
  } catch (error) {
    // Such as a session id that cannot go in a header.
    queueMicrotask(() => cut(error as Error));
  }
  return cancel;
};

export function toReply(incoming: IncomingMessage, cancel: Cancel): Reply {
  const entries = Object.entries(incoming.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  const headers: Record<string, string> = Object.fromEntries(entries);
  const unpack = UNPACKERS.get(headers["content-encoding"] ?? "");
  if (unpack) for (const name of ["content-encoding", "content-length"]) delete headers[name];
  const body: Body = (sink) => {
    const bytes = unpack ? pipeline(incoming, unpack(), () => {}) : incoming;
    let isOver = false;
    bytes.on("data", (chunk: Buffer) => isOver || sink.data(chunk));
    finished(bytes, (error) => isOver || (error ? sink.fail(error.code ?? error.name) : sink.end()));
    return () => {
      isOver = true;
      if (unpack) bytes.destroy();
      cancel();
    };
  };
  return { status: incoming.statusCode!, headers, body };
}
