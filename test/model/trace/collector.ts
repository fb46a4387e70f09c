import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { listenOnLoopback } from "../../../src/real/stack/loopback.js";

/** Takes OTLP JSON on loopback, and keeps the spans. */
export async function collector(status = 200) {
  const spans = [];
  const server = createServer(async (request, response) => {
    const { resourceSpans } = await json(request);
    if (request.url === "/v1/traces")
      spans.push(...resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans)));
    response.writeHead(status).end("{}");
  });
  const { url, close } = await listenOnLoopback(server);
  onTestFinished(close);
  return { url, spans };
}
