import { decodeBody, encodeMessage } from "./encode.js";
import type { Body, Cancel, Reply, Send } from "./wire.js";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const NO_BODY = new Set([204, 205, 304]);

/** Calls `abort` when a request's signal says so, until the result is called. */
type OnAbort = (abort: () => void) => Cancel;

/**
 * A `fetch` over any Send, for clients that take one as an option. Redirects are not followed. `listening` holds, for each
 * request that is open, what makes it stop listening to its signal.
 */
export function fetchOver(send: Send, listening?: Set<Cancel>): Fetch {
  return (url, { method = "GET", headers, body, signal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const onAbort: OnAbort = (abort) => {
        const forget = (): void => {
          listening?.delete(forget);
          signal?.removeEventListener("abort", abort);
        };
        listening?.add(forget);
        signal?.addEventListener("abort", abort, { once: true });
        return forget;
      };
      const forget = onAbort(() => {
        forget();
        cancel();
        reject(signal?.reason);
      });
      const request = {
        verb: method,
        url: String(url),
        headers: Object.fromEntries(new Headers(headers)),
        ...decodeBody(String(body ?? "")),
      };
      const cancel = send(request, (answer) => {
        forget();
        if ("cut" in answer) reject(new TypeError("fetch failed", { cause: new Error(answer.cut) }));
        else resolve(responseOf(answer, onAbort, signal));
      });
    });
}

/** The same for a whole `Request`, with a body of any kind. */
export async function fetchRequest(send: Send, request: Request, signal = request.signal): Promise<Response> {
  const { url, method, headers } = request;
  return fetchOver(send)(url, { method, headers, signal, body: await request.text() });
}

function responseOf(reply: Reply, onAbort: OnAbort, signal?: AbortSignal | null): Response {
  const { status, headers, message, body } = reply;
  if (NO_BODY.has(status)) return new Response(null, { status, headers });
  return new Response(body ? streamOf(body, onAbort, signal) : message ? encodeMessage(reply) : null, {
    status,
    headers,
  });
}

function streamOf(body: Body, onAbort: OnAbort, signal: AbortSignal | null | undefined): ReadableStream<Uint8Array> {
  let stopReading: Cancel | undefined;
  let forget: Cancel;
  return new ReadableStream({
    start(controller) {
      forget = onAbort(() => {
        forget();
        stopReading?.();
        controller.error(signal?.reason);
      });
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
