import { AUTH_PATHS } from "../oauth/places.js";
import { AT_AUTHORIZATION_SERVER, onTokenRequests } from "./at-authorization-server.js";
import { defineShippedFault } from "./fault.js";

export const issuerWrong = defineShippedFault({
  name: "issuer-wrong",
  ...AT_AUTHORIZATION_SERVER,
  about: "The authorization server doesn't know its public name behind a proxy, so new tokens name the wrong issuer.",
  arm: () =>
    onTokenRequests((request) => ({ request: { ...request, url: `https://internal.example${AUTH_PATHS.token}` } })),
});
