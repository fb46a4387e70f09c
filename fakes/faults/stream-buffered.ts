import type { Body, Chunk } from "../../src/mcp/protocol/wire.js";
import { defineShippedFault } from "./fault.js";

export const streamBuffered = defineShippedFault({
  name: "stream-buffered",
  layer: "edge",
  about: "The proxy holds back every byte of a stream until the server ends it.",
  arm: () => () => ({ reply: (reply) => (reply.body ? { ...reply, body: buffered(reply.body) } : reply) }),
});

function buffered(body: Body): Body {
  return (sink) => {
    const held: Chunk[] = [];
    return body({
      data: (chunk) => held.push(chunk),
      end() {
        for (const chunk of held) sink.data(chunk);
        sink.end();
      },
      fail: (cause) => sink.fail(cause),
    });
  };
}
