import { z } from "zod";
import { jsonReply } from "../replies.js";
import { AT_AUTHORIZATION_SERVER, onTokenRequests } from "./at-authorization-server.js";
import { defineShippedFault } from "./fault.js";

export const refreshRefused = defineShippedFault({
  name: "refresh-refused",
  ...AT_AUTHORIZATION_SERVER,
  about:
    "Every refresh token is refused as already used, so users must sign in again whenever an access token expires.",
  options: {
    error: z.enum(["invalid_grant", "invalid_request"]).default("invalid_grant").describe("The OAuth error."),
  },
  arm: ({ error }) =>
    onTokenRequests((_, form) =>
      form.get("grant_type") === "refresh_token" ? { answer: jsonReply(400, { error }) } : undefined,
    ),
});
