import { requestOrigin } from "../oauth/places.js";
import { AT_AUTHORIZATION_SERVER, onTokenRequests } from "./at-authorization-server.js";
import { defineShippedFault } from "./fault.js";

export const audienceWrong = defineShippedFault({
  name: "audience-wrong",
  ...AT_AUTHORIZATION_SERVER,
  about: "New tokens name the server's origin as their audience, without the path that the server expects.",
  arm: () =>
    onTokenRequests((request, form) => {
      form.set("resource", requestOrigin(request));
      return { request: { ...request, body: form.toString() } };
    }),
});
