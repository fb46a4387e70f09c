import { z } from "zod";
import { JSON_HEADERS, textReply } from "../replies.js";
import { defineShippedFault } from "./fault.js";

export const notificationAnswered = defineShippedFault({
  name: "notification-answered",
  layer: "http",
  about: "`notifications/initialized` gets a 200 with a body, instead of an empty 202.",
  options: { body: z.string().default("null").describe("The body. It may be empty.") },
  arm:
    ({ body }) =>
    ({ method }) =>
      method === "notifications/initialized" ? { reply: () => textReply(200, body, JSON_HEADERS) } : undefined,
});
