import { defineFault } from "./fault.js";

export const gatewayDown = defineFault({
  name: "gateway-down",
  layer: "edge",
  about: "The gateway resets every connection, health checks included.",
  everyPath: true,
  arm: () => () => ({ answer: { cut: "connection reset" } }),
});
