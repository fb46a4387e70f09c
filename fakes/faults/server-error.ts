import { z } from "zod";
import { textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const serverError = defineShippedFault({
  name: "server-error",
  layer: "http",
  about: "The server answers with a 5xx before the handler is reached.",
  options: { status: z.int().min(500).max(599).default(500).describe("The HTTP status.") },
  arm:
    ({ status }) =>
    () => ({ answer: textReply(status, "internal error") }),
});
