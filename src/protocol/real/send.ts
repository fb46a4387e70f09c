import { type ClientRequest, request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import type { Answer, Body, Headers, Send } from "../wire.js";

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
      answer({ status: reply.statusCode!, headers: headersOf(reply), body: bodyOf(reply, cancel) });
    });
    outgoing.on("error", cut).end(message === undefined ? body : JSON.stringify(message));
  } catch (error) {
    // Such as a session id that cannot go in a header.
    queueMicrotask(() => cut(error as Error));
  }
  return cancel;
};

function headersOf({ headers }: IncomingMessage): Headers {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]));
}

function bodyOf(reply: IncomingMessage, cancel: () => void): Body {
  return (sink) => {
    let isOver = false;
    const close = (): void => {
      if (isOver) return;
      isOver = true;
      if (reply.complete) sink.end();
      else sink.fail("connection closed");
    };
    reply.on("data", (chunk: Buffer) => isOver || sink.data(chunk));
    if (reply.closed) queueMicrotask(close);
    else reply.on("end", close).on("close", close);
    return () => {
      isOver = true;
      cancel();
    };
  };
}
