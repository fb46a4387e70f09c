import { defineShippedFault } from "./fault.js";

export const gatewayDown = defineShippedFault({
  name: "gateway-down",
  layer: "edge",
  about: "The gateway resets every connection, health checks included.",
  everyPath: true,
  stopsGateway: true,
  arm: () => () => ({ answer: { cut: "connection reset" } }),
});
