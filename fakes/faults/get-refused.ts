import { z } from "zod";
import { emptyReply, htmlReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const getRefused = defineShippedFault({
  name: "get-refused",
  layer: "http",
  about: "A GET opens no notification stream. POST works.",
  options: {
    how: z.enum(["not-allowed", "html"]).default("not-allowed").describe("Whether a GET gets a 405 or an HTML page."),
  },
  arm({ how }) {
    const answer =
      how === "html" ? htmlReply(200, "This is an MCP server") : emptyReply(405, { allow: "POST, DELETE" });
    return ({ request }) => (request.verb === "GET" ? { answer } : undefined);
  },
});
