import { defineShippedFault } from "./fault.js";

export const routingHeadersStripped = defineShippedFault({
  name: "routing-headers-stripped",
  layer: "edge",
  about: "The proxy doesn't pass on `Mcp-Method` and `Mcp-Name`, which 2026-07-28 requires.",
  arm:
    () =>
    ({ request }) => {
      const { "mcp-method": method, "mcp-name": _, ...headers } = request.headers;
      return method === undefined ? undefined : { request: { ...request, headers } };
    },
});
