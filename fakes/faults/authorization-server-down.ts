import { isAuthPath } from "../oauth/places.js";
import { textReply } from "../replies.js";
import { AT_AUTHORIZATION_SERVER } from "./at-authorization-server.js";
import { defineShippedFault } from "./fault.js";

export const authorizationServerDown = defineShippedFault({
  name: "authorization-server-down",
  ...AT_AUTHORIZATION_SERVER,
  about: "The authorization server answers 503. Tokens that it has issued work until they expire.",
  arm:
    () =>
    ({ path }) =>
      isAuthPath(path) ? { answer: textReply(503, "service unavailable") } : undefined,
});
