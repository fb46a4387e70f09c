// Bytes from one side to the other, untouched.
import type { ClientRequest, IncomingMessage, ServerResponse } from "node:http";
import { endToEnd } from "./upstream.js";

/** Ties the fates of a client's exchange and the upstream's: when one side leaves, the other finds out. */
export function tie(request: ClientRequest, outgoing: ServerResponse, onReply: (reply: IncomingMessage) => void): void {
  let reply: IncomingMessage | undefined;
  request.on("response", (given) => {
    reply = given;
    try {
      onReply(reply);
    } catch {
      // Node reads some status lines that it refuses to write.
      outgoing.destroy();
    }
  });
  request.on("error", (error: NodeJS.ErrnoException) => {
    if (reply || outgoing.headersSent) return;
    if (error.code === "ECONNRESET") outgoing.destroy();
    else outgoing.writeHead(502, { "content-type": "text/plain" }).end(`no answer from the upstream (${error.code})`);
  });
  outgoing.on("close", () => {
    if (reply?.complete && request.writableEnded) reply.resume();
    else request.destroy();
  });
}

export function relayHead(reply: IncomingMessage, outgoing: ServerResponse, ...without: string[]): void {
  outgoing.sendDate = false;
  outgoing.writeHead(
    reply.statusCode!,
    reply.statusMessage,
    endToEnd(reply.rawHeaders, "transfer-encoding", ...without),
  );
  // A stream may stay silent for long, and its client waits for the head.
  if (reply.headers["content-length"] === undefined) outgoing.flushHeaders();
}

/** The rest of a reply. One that breaks off breaks off for the client too, after all that came before. */
export function relayBody(reply: IncomingMessage, outgoing: ServerResponse): void {
  const breakOff = (): void => outgoing.socket?.destroySoon();
  if (reply.errored) breakOff();
  else reply.on("error", breakOff).pipe(outgoing);
}
