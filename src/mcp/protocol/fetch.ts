import { decodeBody, encodeMessage } from "./encode.js";
import type { Body, Cancel, Reply, Send } from "./wire.js";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const NO_BODY = new Set([204, 205, 304]);

/** A `fetch` over any Send, for clients that take one as an option. Redirects are not followed. */
export function fetchOver(send: Send): Fetch {
  return (url, { method = "GET", headers, body, signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = (): void => {
        cancel();
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", abort, { once: true });
      const request = {
        verb: method,
        url: String(url),
        headers: Object.fromEntries(new Headers(headers)),
        ...decodeBody(String(body ?? "")),
      };
      const cancel = send(request, (answer) => {
        signal?.removeEventListener("abort", abort);
        if ("cut" in answer) reject(new TypeError("fetch failed", { cause: new Error(answer.cut) }));
        else resolve(responseOf(answer, signal));
      });
    });
}

/** The same for a whole `Request`, with a body of any kind. */
export async function fetchRequest(send: Send, request: Request, signal = request.signal): Promise<Response> {
  const { url, method, headers } = request;
  return fetchOver(send)(url, { method, headers, signal, body: await request.text() });
}

function responseOf(reply: Reply, signal?: AbortSignal | null): Response {
  const { status, headers, message, body } = reply;
  if (NO_BODY.has(status)) return new Response(null, { status, headers });
  return new Response(body ? streamOf(body, signal) : message ? encodeMessage(reply) : null, { status, headers });
}

function streamOf(body: Body, signal: AbortSignal | null | undefined): ReadableStream<Uint8Array> {
  let stopReading: Cancel | undefined;
  let abort: () => void;
  const forget = (): void => signal?.removeEventListener("abort", abort);
  return new ReadableStream({
    start(controller) {
      abort = () => {
        stopReading?.();
        controller.error(signal?.reason);
      };
      signal?.addEventListener("abort", abort, { once: true });
      stopReading = body({
        data: (chunk) => controller.enqueue(typeof chunk === "string" ? Buffer.from(chunk) : chunk),
        end: () => {
          forget();
          controller.close();
        },
        fail: (cause) => {
          forget();
          controller.error(new TypeError("terminated", { cause: new Error(cause) }));
        },
      });
    },
    cancel() {
      forget();
      stopReading?.();
    },
  });
}
