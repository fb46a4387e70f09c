import type { Fetch } from "../../mcp/protocol/fetch.js";
import type { ClientTap } from "./client-tap.js";
import { safely } from "./safely.js";

/** Tells a tap what no transport shows: the challenge of a refusal, and the life of the notification stream. */
export function watchedFetch(fetch: Fetch, tapNow: () => ClientTap | undefined, onNoStream: () => void): Fetch {
  return async (url, init) => {
    const tap = tapNow();
    const response = await fetch(url, init);
    return (tap && safely(() => watch(response, init ?? {}, tap, onNoStream))) ?? response;
  };
}

function watch(response: Response, init: RequestInit, tap: ClientTap, onNoStream: () => void): Response {
  const { method = "GET", body } = init;
  const { status, headers } = response;
  if (method === "POST") {
    if (status === 403 && typeof body === "string" && body.startsWith("{"))
      tap.answered(JSON.parse(body).id, { status, headers: Object.fromEntries(headers) });
    return response;
  }
  const asked = new Headers(init.headers);
  if (method !== "GET" || !asked.get("accept")?.includes("text/event-stream")) return response;
  if (status !== 200 || !response.body || !headers.get("content-type")?.startsWith("text/event-stream")) {
    if (status === 405) onNoStream();
    return response;
  }
  const { readable, writable } = new TransformStream();
  const release = (): void => tap.release(readable);
  const copy = new Response(readable, response);
  Object.defineProperty(copy, "url", { value: response.url });
  tap.listen(readable);
  response.body.pipeTo(writable).then(release, release);
  return copy;
}
