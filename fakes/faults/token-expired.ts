import { bearerChallenge } from "../replies.js";
import { defineShippedFault } from "./fault.js";
import { spoilCredentials } from "./spoil.js";

export const tokenExpired = defineShippedFault({
  name: "token-expired",
  layer: "http",
  about: "Every token is refused as expired, with a 401, while the health checks stay green.",
  spoils: "the token",
  arm() {
    const answer = bearerChallenge(401, { error: "invalid_token", error_description: "The access token expired" });
    return () => ({ answer, spoil: spoilCredentials });
  },
});
