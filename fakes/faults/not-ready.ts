import { z } from "zod";
import { textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const notReady = defineShippedFault({
  name: "not-ready",
  layer: "http",
  about: "The process is running, but answers 503 to its readiness check and to every request.",
  options: { live: z.string().default("/healthz").describe("The path of the liveness check, which still passes.") },
  everyPath: true,
  arm:
    ({ live }) =>
    ({ path, inside }) => {
      if (path === live) return undefined;
      // A gateway that checks readiness stops forwarding, and then such a 503 is its own.
      inside.isForwarded = false;
      return { answer: textReply(503, "not ready") };
    },
});
