import { AUTH_PATHS } from "../oauth/places.js";
import { AT_AUTHORIZATION_SERVER, onTokenRequests } from "./at-authorization-server.js";
import { defineShippedFault } from "./fault.js";

export const issuerWrong = defineShippedFault({
  name: "issuer-wrong",
  ...AT_AUTHORIZATION_SERVER,
  about: "A proxy hides the authorization server's public name from it, so new tokens name another issuer.",
  arm: () =>
    onTokenRequests((request) => ({ request: { ...request, url: `https://internal.example${AUTH_PATHS.token}` } })),
});
