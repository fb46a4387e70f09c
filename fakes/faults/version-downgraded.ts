import { defineShippedFault, olderVersionOption } from "./fault.js";
import { withParams } from "./with-params.js";

export const versionDowngraded = defineShippedFault({
  name: "version-downgraded",
  layer: "http",
  about: "`initialize` settles on an old version, whichever was asked for.",
  options: { version: olderVersionOption("The version that the server answers with.") },
  arm:
    ({ version }) =>
    ({ method, request }) =>
      method === "initialize" ? { request: withParams(request, { protocolVersion: version }) } : undefined,
});
