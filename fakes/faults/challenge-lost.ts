import { z } from "zod";
import type { Headers } from "../../src/mcp/protocol/wire.js";
import { RESOURCE_METADATA_PATHS } from "../oauth/places.js";
import { emptyReply } from "../replies.js";
import { type Decision, defineShippedFault } from "./fault.js";

const WHAT_IS_LEFT = {
  missing: (): Headers => ({}),
  renamed: (challenge: string): Headers => ({ "x-remapped-www-authenticate": challenge }),
  bare: (): Headers => ({ "www-authenticate": "Bearer" }),
};

export const challengeLost = defineShippedFault({
  name: "challenge-lost",
  layer: "edge",
  needs: "oauth",
  everyPath: true,
  about: "A 401 no longer says where to get a token.",
  options: {
    header: z
      .enum(["missing", "renamed", "bare"])
      .default("missing")
      .describe("What happens to the WWW-Authenticate header. A `bare` header says only Bearer."),
    metadata: z.boolean().default(true).describe("Whether the well-known path still has the resource's metadata."),
  },
  arm({ header, metadata }) {
    const spoil: Decision = {
      reply(reply) {
        if (reply.status !== 401) return reply;
        const { "www-authenticate": challenge = "", ...rest } = reply.headers;
        return { ...reply, headers: { ...rest, ...WHAT_IS_LEFT[header](challenge) } };
      },
    };
    return ({ path }) => (!metadata && RESOURCE_METADATA_PATHS.includes(path) ? { answer: emptyReply(404) } : spoil);
  },
});
