import { z } from "zod";
import { textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const sessionsLeak = defineShippedFault({
  name: "sessions-leak",
  layer: "http",
  about: "No session is ever freed. Once they fill the memory, `initialize` gets a 503; open sessions still work.",
  options: { room: z.int().min(0).default(4).describe("How many more sessions fit.") },
  arm({ room }) {
    let held = 0;
    return ({ method }) =>
      method === "initialize" && ++held > room ? { answer: textReply(503, "too many sessions") } : undefined;
  },
});
